"""The purchases from which the actions are learned, each of which also tries what went before."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from decimal import Decimal

from tillproof.core.faults import Effect, Fault, Operation, Outcome
from tillproof.core.history import Call, OtherHost, PaymentStatus
from tillproof.core.money import Money
from tillproof.engine.events import Emit, Working
from tillproof.engine.stage import Stage
from tillproof.learn.drafting.buying import goods
from tillproof.learn.drafting.buying.customer import Customer, Product, Stuck, deliver_events
from tillproof.learn.drafting.buying.lessons import Lessons
from tillproof.learn.drafting.buying.paying import learn_checkout, learn_finish
from tillproof.learn.drafting.buying.removing import confirmation, ways_to_remove
from tillproof.learn.drafting.reading.tables import Ending, Purchase
from tillproof.learn.path import CheckoutPath
from tillproof.learn.totals import prices_in
from tillproof.shop.file.schema import Step
from tillproof.wire.switchboard import Watch

_ADDRESS = ("address", "city", "state", "postcode", "country", "phone")
_PENDING = Fault(operation=Operation.CAPTURE, effect=Effect.OUTCOME, outcome=Outcome.PENDING)
_CHARGING_S = 6
_MOST_WAYS_TO_REMOVE = 4


class Purchases:
    def __init__(
        self, stage: Stage, lessons: Lessons, paths: Sequence[CheckoutPath], emit: Emit
    ) -> None:
        self._stage, self._lessons, self._paths, self._emit = stage, lessons, paths, emit
        self._actions = lessons.actions
        self._calls: list[Call | OtherHost] = []
        self._costs: dict[str, Money] = {}
        self.made: list[Purchase] = []
        self.learning = "add"
        self.events_are_taken = False
        lessons.buyer = {key: value for key in _ADDRESS if (value := getattr(paths[0].buyer, key))}
        lessons.products = goods.products_of(paths)
        ways = [goods.with_quantity(goods.without_the_detour(path.steps.add)) for path in paths]
        self._actions["add"] = goods.one_for_all(ways, lessons.products)

    def make_the_first(self) -> None:
        path, product = self._paths[0], self._lessons.products[0]
        with self._customer("Paying for the first time", product) as customer:
            self.learning, self._actions["checkout"] = "checkout", list(path.steps.checkout)
            try:
                steps = learn_checkout(customer, path.steps.checkout, path.expect.order_button)
                self._lessons.shop["currency"] = customer.payment.amount.currency
                self.learning, self._actions["checkout"] = "finish", steps
                customer.approve()
                if finish := learn_finish(customer):
                    self._actions["finish"] = finish
            except Stuck as stuck:
                raise Stuck(f"{stuck}{self._refusals()}") from None
            if customer.payment.status is PaymentStatus.AUTHORIZED:
                why = "The shop only authorizes. Give the request with which a merchant captures."
                self._lessons.gaps["actions", "capture"] = why
            self._note(customer, "paid", product)
        self.learning = "checkout"

    def make_the_others(self) -> None:
        first, *others = products = self._lessons.products
        plan: list[tuple[Product, Ending]] = [(each, "paid") for each in others[:1] or [first]]
        for product, ending in [*plan, (products[-1], "abandoned")]:
            try:
                self._buy(product, ending)
            except Stuck as stuck:
                if product is first:
                    raise
                self._leave_out(product, str(stuck))
                self._buy(first, ending)
        self._check_prices()
        self._try_a_quantity()
        self._try_again_with_less()

    @contextmanager
    def _customer(
        self, doing: str, *products: Product, quantity: int = 1, faults: Sequence[Fault] = ()
    ) -> Iterator[Customer]:
        self._emit(Working(doing))
        if self._stage.shop.outage(ask=False):
            self._stage.shop.start()
        self._stage.switchboard.watch = Watch(self._calls.append, faults)
        person = {f"buyer.{key}": value for key, value in self._lessons.buyer.items()}
        with Customer(self._stage, person) as customer:
            for product in products:
                customer.hold(product, quantity)
                customer.take(self._actions["add"])
            yield customer

    def _buy(self, product: Product, ending: Ending) -> None:
        doing = "Leaving a purchase unpaid" if ending == "abandoned" else "Paying once more"
        with self._customer(doing, product) as customer:
            customer.check_out(self._actions["checkout"])
            if ending != "abandoned":
                self._pay(customer)
            self._note(customer, ending, product)

    def _pay(self, customer: Customer) -> None:
        customer.approve()
        customer.take(self._actions.get("finish", ()))
        if not customer.is_charged(_CHARGING_S):
            raise Stuck("The buyer approved, and was not charged.")

    def _note(self, customer: Customer, ending: Ending, alone: Product | None = None) -> None:
        answers = deliver_events(self._stage)
        self.events_are_taken |= any(status and status < 300 for status in answers)
        self.made.append(customer.purchase(ending))
        if alone:
            self._costs[alone["sku"]] = customer.payment.amount

    def _leave_out(self, product: Product, why: str) -> None:
        if product in self._lessons.products:
            self._lessons.products.remove(product)
            self._lessons.notes.append(f"{product['sku']} is left out. {why}")

    def _check_prices(self) -> None:
        """A price that is too high would make every purchase look underpaid."""
        for product in list(self._lessons.products):
            cost = self._costs[product["sku"]]
            if product["price"] and 0 < Decimal(product["price"]) <= cost.amount:
                continue
            why = f"Its page shows {product['price'] or 'no price'}, and the buyer paid {cost}."
            if len(self._lessons.products) > 1:
                self._leave_out(product, why)
            else:
                product["price"] = str(cost.amount)
                self._lessons.gaps["", "products"] = f"{why} Give its price without shipping."

    def _try_a_quantity(self) -> None:
        """The same purchase shows what the shop calls money that is on its way."""
        product, add = self._lessons.products[0], self._actions["add"]
        counts = any(each.value == "{quantity}" for each in add)
        with (
            suppress(Stuck),
            self._customer(
                "Paying with money that is pending", product, quantity=1 + counts, faults=[_PENDING]
            ) as customer,
        ):
            customer.check_out(self._actions["checkout"])
            if counts and customer.payment.amount == self._costs[product["sku"]]:
                self._actions["add"] = [_for_one(each) for each in add]
                self._lessons.notes.append("Two of a product cost what one does, so add takes one.")
            self._pay(customer)
            self._note(customer, "pending")

    def _try_again_with_less(self) -> None:
        """Learns `remove`, and which steps of the checkout a buyer who comes back is spared."""
        kept, *others = self._lessons.products
        tried: list[list[Step]] = []
        for _ in range(_MOST_WAYS_TO_REMOVE if others else 0):
            with suppress(Stuck), self._customer("Removing a product", kept, others[0]) as customer:
                if (steps := self._remove(customer, others[0], kept, tried)) is None:
                    break
                customer.check_out(self._actions["checkout"])
                if customer.payment.amount == self._costs[kept["sku"]]:
                    self._actions["remove"] = steps
                    self._come_back(customer)
                    return
        self._lessons.notes.append("No way to remove a product was found. Add one as remove.")
        with suppress(Stuck), self._customer("Cancelling, and paying after all", kept) as customer:
            customer.check_out(self._actions["checkout"])
            self._come_back(customer)

    def _remove(
        self, customer: Customer, product: Product, kept: Product, tried: list[list[Step]]
    ) -> list[Step] | None:
        opening = list(self._paths[0].steps.remove[:1] or self._actions["checkout"][:1])

        def sums() -> list[Decimal]:
            customer.take(opening)
            return prices_in(customer.look().text)

        before = sums()
        for way in list(ways_to_remove(customer, product, kept)):
            if way not in tried:
                tried.append(way)
                if customer.attempt(way).setback is None:
                    customer.take(sure := confirmation(customer))
                    if sums() != before:
                        return [*opening, *way, *sure]
        return None

    def _come_back(self, customer: Customer) -> None:
        customer.cancel()
        steps = list(self._actions["checkout"])
        for number, each in enumerate(steps):
            if customer.attempt([each]).setback:
                steps[number] = each.model_copy(update={"optional": True})
        if not steps[-1].optional and customer.is_at_the_provider():
            self._actions["checkout"] = steps
            self._pay(customer)
            self._note(customer, "retried")

    def _refusals(self) -> str:
        calls = [call for call in self._calls if isinstance(call, Call)]
        if missing := next((call.missing_api for call in calls if call.missing_api), None):
            return f" The shop calls {missing}, which cannot be proved."
        if call := next((call for call in reversed(calls) if call.code), None):
            return f" PayPal refused {call.method} {call.path} with {call.code}: {call.detail}"
        return ""


def _for_one(each: Step) -> Step:
    return each.model_copy(update={"value": "1"}) if each.value == "{quantity}" else each
