"""One buyer: an address, a cookie jar and a cart of their own, and the things that they do."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from urllib.parse import urlsplit

from tillproof.core.history import Order, Standing, Step
from tillproof.core.pricing import basket_of
from tillproof.engine.cart import Cart
from tillproof.engine.handoffs import Handoffs
from tillproof.engine.recorder import Recorder
from tillproof.engine.stage import Stage
from tillproof.engine.windows import Windows
from tillproof.providers.base import APPROVE_BUTTON, CANCEL_LINK
from tillproof.shop.actions import Performance, Setback, Visitor
from tillproof.shop.processes import wait_until
from tillproof.shop.session import Outgoing
from tillproof.shop.templates import Values
from tillproof.wire.courier import Courier


@dataclass(frozen=True)
class Tab:
    """A payment that the buyer has open, with what the shop's pages held at that moment."""

    payment: str
    saved: Values = field(default_factory=dict)
    order: str | None = None


class Buyer:
    def __init__(
        self, name: str, stage: Stage, recorder: Recorder, courier: Courier, cart: Cart
    ) -> None:
        self.name = name
        self.cart = cart
        self.tab: Tab | None = None
        self.last = Performance()
        """The latest thing that the buyer did at the shop."""
        self.invited: Tab | None = None
        """The payment that the shop's latest answer links to."""
        self.setbacks: list[Setback] = []
        self.has_checked_out = False
        self.finished: list[Tab] = []
        self.needed_events = False
        self.lag_s = 0.0
        """How long after the shop's last answer the buyer's order still changed."""
        self._stage = stage
        self._recorder = recorder
        self._courier = courier
        self._handoffs = Handoffs(stage.twin, recorder)
        self._file = stage.shop.file
        self._actions = self._file.spec.actions
        self._identity = _identity(stage)
        self._saved: dict[str, object] = {}
        self._saved_by_sku: dict[str, dict[str, object]] = {}
        self._line: Values = {}
        self._approved: set[str] = set()
        """Payments that the buyer has approved and not yet come back from."""
        self.windows = Windows(stage)
        self._visitor = self.windows.new_visitor()

    @property
    def orders(self) -> list[Order]:
        return [order for order in self._recorder.latest.orders if order.buyer == self.name]

    @property
    def has_paid_order(self) -> bool:
        return any(order.standing is Standing.PAID for order in self.orders)

    def read_orders(self) -> list[Order]:
        return self._stage.reader.read(self.name, self._visitor, self._values())

    def read_a_strangers_orders(self) -> list[Order]:
        values = {**self._values(), **_identity(self._stage)}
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
                self._put_in_cart(sku, quantity, "put back")

    def change(self, sku: str, quantity: int) -> None:
        """A quantity of 0 takes the product out."""
        action = "change" if quantity else "remove"
        text = f"set {sku} to {quantity}" if quantity else f"removed {sku}"

        def act() -> Performance:
            line = self._file.product_values(sku, quantity or self.cart.wanted.get(sku, 1))
            done = self._perform(action, {**self._saved_by_sku.get(sku, {}), **line})
            self.cart.changed(sku, quantity, refused=done.may_be_refused)
            return done

        self._do(action, text, act)
        self.cart.wanted[sku] = quantity

    def checkout(self) -> Tab | None:
        """Opens a tab at the provider, if the shop sends the buyer there."""
        start, before = self._recorder.position, {order.id for order in self.orders}

        def so_far() -> Values:
            created = self._handoffs.created_since(start)
            return self._payment_values(Tab(created)) if created else {}

        self.has_checked_out = True
        done = self._perform("checkout", so_far)
        ends_in_browser = self._actions.checkout[-1].in_browser
        if ends_in_browser and not (done.setback or self._handoffs.linked(done)):
            done.pages.append(self.windows.wait_for_the_provider(self._visitor))
        payment = self._handoffs.of_checkout(done, start)
        provider = self._stage.provider.name
        text = f"checked out and went to {provider}" if payment else "tried to check out"
        self._record("checkout", text, done, start, payment)
        self.cart.may_be_emptied()
        if payment is None:
            return None
        self.windows.leave_open(self._visitor, payment)
        self.cart.locked = True
        ids = [order.id for order in self.orders]
        order = next((new for new in ids if new not in before), ids[-1] if ids else None)
        self.tab = Tab(payment, dict(self._saved), order)
        return self.tab

    def approve(self, tab: Tab) -> None:
        twin, provider = self._stage.twin, self._stage.provider.name
        approved = twin.approve(tab.payment, str(self._identity["buyer.email"]))
        self._approved.add(tab.payment)
        amount = next(p.amount for p in twin.payments() if p.id == tab.payment)
        text = f"approved {amount} at {provider}" if approved else f"found {amount} closed"
        self.note("approve", text)

    def cancel(self, tab: Tab) -> None:
        address = self._stage.twin.way_back(tab.payment).cancel_url
        text = f"cancelled at {self._stage.provider.name}"
        press = CANCEL_LINK if self.windows.is_open(self._visitor, tab.payment) else None
        if self._actions.cancel is None and not (address or press):
            self.note("cancel", text)
            return
        self._do(
            "cancel", text, lambda: self._come_back("cancel", address, tab, self._visitor, press)
        )
        self.cart.locked = self._actions.cancel is not None and self.last.setback is not None

    def finish(
        self,
        tab: Tab,
        text: str = "returned to the shop",
        *,
        presenting: Tab | None = None,
        at_once: int = 1,
        cookies: bool = True,
    ) -> None:
        address = self._stage.twin.way_back(tab.payment, (presenting or tab).payment)
        visitor = self._visitor if cookies else self.windows.new_visitor()
        shown = self._swapped(tab, presenting) if presenting else tab

        # In a browser, the provider's button both approves and returns.
        plain_return = cookies and presenting is None and tab.payment in self._approved
        press = plain_return and at_once == 1 and self.windows.is_open(visitor, tab.payment)
        self._approved.discard(tab.payment)
        if at_once > 1:
            visitor = replace(visitor, browser=None)

        def act(_number: int = 0) -> Performance:
            button = APPROVE_BUTTON if press else None
            return self._come_back("finish", address.return_url, shown, visitor, button)

        def together() -> Performance:
            pool = ThreadPoolExecutor(at_once)
            results = list(pool.map(act, range(at_once)))
            pool.shutdown()
            return replace(results[0], pages=[page for done in results for page in done.pages])

        self._do("finish", text, together if at_once > 1 else act, tab)
        self.finished.append(tab)
        self.cart.may_be_emptied()
        self._let_the_shop_work()

    def watch_the_page(self, tab: Tab) -> None:
        def act() -> Performance:
            return Performance([self.windows.wait_for_the_provider(self._visitor)])

        self._do("wait", "waited on the shop's page", act, tab)

    def click(self, request: Outgoing, tab: Tab) -> None:
        def act() -> Performance:
            return self._visitor.open(("actions", "finish"), request, self._values())

        self._do("click", f"tried {urlsplit(request.url).path} on the shop's page", act, tab)

    def note(self, action: str, text: str) -> None:
        """Records something that the buyer did away from the shop."""
        self._recorder.add(Step(actor=self.name, action=action, text=text))

    def _put_in_cart(self, sku: str, quantity: int, verb: str) -> None:
        def act() -> Performance:
            self._line = self._file.product_values(sku, quantity)
            done = self._perform("add")
            self._saved_by_sku[sku] = done.saved
            self.cart.added(sku, quantity, refused=done.may_be_refused)
            return done

        self._do("add", f"{verb} {quantity} × {sku}", act)

    def _do(
        self, action: str, text: str, act: Callable[[], Performance], tab: Tab | None = None
    ) -> None:
        start = self._recorder.position
        done = act()
        linked = self._handoffs.linked(done) if tab else None
        self.invited = replace(tab, payment=linked) if tab and linked else None
        self._record(action, text, done, start, linked)

    def _record(
        self, action: str, text: str, done: Performance, start: int, handed: str | None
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
            return {**self._values(), **(extra() if callable(extra) else extra or {})}

        wanted = self.cart.wanted.items()
        lines = [self._file.product_values(sku, count) for sku, count in wanted if count]
        steps = self._actions.named(action) or ()
        done = (visitor or self._visitor).perform(("actions", action), steps, values, lines)
        if visitor in (None, self._visitor):
            self._saved |= done.saved
        return done

    def _come_back(
        self, action: str, address: str | None, tab: Tab, visitor: Visitor, press: str | None
    ) -> Performance:
        key, steps = ("actions", action), self._actions.named(action)

        def own_steps() -> Performance:
            return self._perform(action, {**tab.saved, **self._payment_values(tab)}, visitor)

        if self._actions.are_plain(action):
            return own_steps()
        if visitor.browser is not None:
            arrived = self.windows.come_back(visitor, key, tab.payment, address, press)
            # Browser steps go on from the page that the buyer has come back to.
            if steps and not arrived.setback and not self._handoffs.linked(arrived):
                further = own_steps()
                return replace(further, pages=[*arrived.pages, *further.pages])
            return arrived
        if address is None:
            return Performance(setback=Setback(key, "The payment has no return address."))
        values = self._values() if visitor.session is self._visitor.session else {}
        return visitor.open(key, Outgoing("GET", address), values)

    def _let_the_shop_work(self) -> None:
        """A shop may answer at once, and capture or fulfil in the background."""
        habits, start = self._stage.habits, time.monotonic()

        def look_again() -> bool:
            before = self.orders
            self._recorder.look()
            if not self.has_paid_order and (habits is None or habits.waits_for_events):
                self.needed_events |= bool(self._courier.release(wait=True))
            if self.orders != before:
                self.lag_s = time.monotonic() - start
            return is_done()

        def is_done() -> bool:
            # Only the first purchase waits for the fulfilment, to learn how long it takes.
            paid = [order for order in self.orders if order.standing is Standing.PAID]
            return any(habits or order.effects != 0 for order in paid)

        patience_s = habits.patience_s if habits else self._file.spec.shop.settle_s
        if not is_done() and (patience_s or habits is None):
            wait_until(look_again, patience_s)

    def _payment_values(self, tab: Tab) -> Values:
        ids = self._stage.twin.way_back(tab.payment).values
        order = tab.order or next((order.id for order in reversed(self.orders)), None)
        values = {f"payment.{name}": value for name, value in ids.items()}
        return values | ({"order.id": order} if order else {})

    def _swapped(self, tab: Tab, other: Tab) -> Tab:
        """The tab with another's payment, also where the shop file saved the id by itself."""
        own, theirs = (self._stage.twin.way_back(t.payment).values for t in (tab, other))
        swaps = {own[name]: theirs[name] for name in own}
        saved = {name: swaps.get(str(value), value) for name, value in tab.saved.items()}
        return Tab(other.payment, saved, tab.order)

    def _values(self) -> Values:
        return {**self._stage.shop.values, **self._identity, **self._line, **self._saved}


def _identity(stage: Stage) -> Values:
    person = stage.shop.file.spec.buyer
    username, password = f"buyer{stage.ids.hex(12)}", f"Tp7-{stage.ids.mixed(16)}!"
    stage.shop.commands.redact.add([password])
    details = {
        **person.model_dump(exclude={"headers", "email_domain"}),
        "name": f"{person.first_name} {person.last_name}",
        "username": username,
        "email": f"{username}@{person.email_domain}",
        "password": password,
    }
    return {f"buyer.{name}": value for name, value in details.items()}
