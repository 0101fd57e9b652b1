"""A person at the shop: an address, a cookie jar and a cart of their own."""

from collections.abc import Callable
from dataclasses import replace

from tillproof.core.history import Order, Standing, Step
from tillproof.core.pricing import basket_of
from tillproof.engine.cart import Cart
from tillproof.engine.haggling import lowered, sums_sent_back
from tillproof.engine.people import Person, identity, speaking
from tillproof.engine.recorder import Recorder
from tillproof.engine.stage import Stage
from tillproof.engine.windows import Windows
from tillproof.shop.actions import Performance, Setback, Visitor
from tillproof.shop.templates import Values


class Shopper:
    def __init__(
        self, name: str, stage: Stage, recorder: Recorder, cart: Cart, person: Person = "usual"
    ) -> None:
        self.name = name
        self.cart = cart
        self.last = Performance()
        """The latest thing that they did at the shop."""
        self.setbacks: list[Setback] = []
        self.has_checked_out = False
        self._stage = stage
        self._recorder = recorder
        self._file = stage.shop.file
        self._actions = self._file.spec.actions
        self._identity = identity(stage, person)
        self._saved: dict[str, object] = {}
        self._saved_by_sku: dict[str, dict[str, object]] = {}
        self._line: Values = {}
        self._coupon: str | None = None
        self.windows = Windows(stage)
        self._visitor = speaking(self.windows.new_visitor(), person)
        if person == "haggler":
            self._visitor = replace(self._visitor, alters=self._lower)

    @property
    def email(self) -> str:
        return str(self._identity["buyer.email"])

    @property
    def values(self) -> Values:
        own = {**self._identity, **self._line, **self._saved, "coupon.code": self._coupon or ""}
        return {**self._stage.shop.values, **own}

    @property
    def orders(self) -> list[Order]:
        return [order for order in self._recorder.latest.orders if order.buyer == self.name]

    @property
    def has_paid_order(self) -> bool:
        return any(order.standing is Standing.PAID for order in self.orders)

    def read_orders(self) -> list[Order]:
        return self._stage.reader.read(self.name, self._visitor, self.values)

    def read_a_strangers_orders(self) -> list[Order]:
        values = {**self.values, **identity(self._stage)}
        return self._stage.reader.read("stranger", self._visitor, values)

    def register(self) -> None:
        if self._actions.sign_up is not None:
            self._do("register", "registered", lambda: self._perform("register"))
        self.log_in()

    def log_in(self) -> None:
        if self._actions.login is not None:
            self._do("login", "logged in", lambda: self._perform("login"))

    def add(self, sku: str, quantity: int) -> None:
        self.cart.wanted[sku] = self.cart.wanted.get(sku, 0) + quantity
        self._put_in_cart(sku, quantity, "added")

    def refill_cart(self) -> None:
        for sku, quantity in self.cart.wanted.items():
            if quantity > 0:
                self._put_in_cart(sku, quantity, "once more added")

    def change(self, sku: str, quantity: int) -> None:
        """A quantity of 0 takes the product out."""
        action = "change" if quantity else "remove"
        text = f"set {sku} to {quantity}" if quantity else f"removed {sku}"

        def act() -> Performance:
            line = self._line_values(sku, quantity or self.cart.wanted.get(sku, 1))
            done = self._perform(action, line)
            self.cart.changed(sku, quantity, refused=done.may_be_refused)
            return done

        self._do(action, text, act)
        self.cart.wanted[sku] = quantity

    def change_as_another(self, sku: str, other: str, which: int) -> None:
        """Sets one product's line to 1, with one of the values in the request from another's."""

        def act() -> Performance:
            own, theirs = (self._line_values(each, 1) for each in (sku, other))
            name = self._actions.line_names()[which - 1]
            done = self._perform("change", {**own, name: theirs.get(name, "")})
            self.cart.mixed(sku, other)
            return done

        self._do("mix", f"changed the line of {sku}, naming {other} in part of the request", act)

    def use_coupon(self, code: str) -> None:
        self._coupon = code
        if self._actions.coupon is not None:
            self._do("coupon", f"entered the coupon {code}", lambda: self._perform("coupon"))

    def write_to_support(self, text: str, values: Values) -> Performance:
        self._do("support", text, lambda: self._perform("support", values))
        return self.last

    def note(self, action: str, text: str) -> None:
        """Records something that the buyer did away from the shop."""
        self._recorder.add(Step(actor=self.name, action=action, text=text))

    def _lower(self, name: str, value: object) -> object:
        if name not in sums_sent_back(self._actions):
            return value
        pricing = self._file.pricing
        listed = pricing.money(pricing.listed(basket_of(self.cart.wanted)))
        if (less := lowered(value, listed)) != value:
            self.note("lower", f"had changed the page's {name} from {value} to {less}")
        return less

    def _put_in_cart(self, sku: str, quantity: int, verb: str) -> None:
        def act() -> Performance:
            self._line = self._file.product_values(sku, quantity)
            done = self._perform("add")
            self._saved_by_sku[sku] = done.saved
            self.cart.added(sku, quantity, refused=done.may_be_refused)
            return done

        self._do("add", f"{verb} {quantity} × {sku}", act)

    def _line_values(self, sku: str, quantity: int) -> Values:
        return {**self._saved_by_sku.get(sku, {}), **self._file.product_values(sku, quantity)}

    def _do(self, action: str, text: str, act: Callable[[], Performance]) -> None:
        start = self._recorder.position
        self._record(action, text, act(), start)

    def _record(
        self, action: str, text: str, done: Performance, start: int, handed: str | None = None
    ) -> None:
        redact = self._stage.shop.commands.redact
        step = Step(
            actor=self.name,
            action=action,
            text=text,
            exchanges=tuple(e.model_copy(update={"path": redact(e.path)}) for e in done.exchanges),
            baskets=self.cart.possible,
            wanted=basket_of(self.cart.wanted),
            handed=handed,
            coupon=self._coupon,
        )
        self._recorder.add(step, at=start)
        self.windows.photograph(self._visitor)
        self.last = done
        self.setbacks += [done.setback] if done.setback else []
        self._recorder.revive_shop(ask=done.unanswered)
        if self.has_checked_out:
            self._recorder.look()

    def _perform(
        self,
        action: str,
        extra: Values | Callable[[], Values] | None = None,
        visitor: Visitor | None = None,
    ) -> Performance:
        def values() -> Values:
            return {**self.values, **(extra() if callable(extra) else extra or {})}

        wanted = self.cart.wanted.items()
        lines = [self._file.product_values(sku, count) for sku, count in wanted if count]
        steps = self._actions.named(action) or ()
        done = (visitor or self._visitor).perform(("actions", action), steps, values, lines)
        if visitor in (None, self._visitor):
            self._saved |= done.saved
        return done
