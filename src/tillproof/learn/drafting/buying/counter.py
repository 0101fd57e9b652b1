"""Sends buyers through the steps that are known so far, and keeps what came of each."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from tillproof.core.faults import Fault
from tillproof.core.history import Call, OtherHost
from tillproof.engine.events import Emit, Working
from tillproof.engine.stage import Stage
from tillproof.learn.drafting.buying.customer import Customer, Product, Stuck, deliver_events
from tillproof.learn.drafting.buying.lessons import Lessons
from tillproof.learn.drafting.plain.tape import Evidence
from tillproof.learn.drafting.reading.tables import Ending, Purchase
from tillproof.wire.switchboard import Watch

_CHARGING_S = 6


class Counter:
    def __init__(self, stage: Stage, lessons: Lessons, emit: Emit) -> None:
        self._stage, self._lessons, self._emit = stage, lessons, emit
        self._calls: list[Call | OtherHost] = []
        self.purchases: list[Purchase] = []
        self.evidence = Evidence()
        self.events_are_taken = False

    @contextmanager
    def customer(
        self, doing: str, *products: Product, quantity: int = 1, faults: Sequence[Fault] = ()
    ) -> Iterator[Customer]:
        """A new one, with these in the basket."""
        self._emit(Working(doing))
        if self._stage.shop.outage(ask=False):
            self._stage.shop.start()
        self._stage.switchboard.watch = Watch(self._calls.append, faults)
        try:
            with Customer(self._stage, self._lessons.person) as customer:
                for product in products:
                    customer.hold(product, quantity)
                    customer.take(self._lessons.actions["add"])
                    customer.keep("add")
                yield customer
        finally:
            self._stage.switchboard.watch = Watch(self._calls.append)

    def check_out(self, customer: Customer) -> None:
        customer.check_out(self._lessons.actions["checkout"])
        customer.keep("checkout")

    def pay(self, customer: Customer) -> None:
        customer.approve()
        customer.take(self._lessons.actions.get("finish", ()))
        if not customer.is_charged(_CHARGING_S):
            raise Stuck("The buyer approved, and was not charged.")
        customer.keep("finish", after="checkout")

    def note(self, customer: Customer, ending: Ending) -> None:
        answers = deliver_events(self._stage)
        self.events_are_taken |= any(status and status < 300 for status in answers)
        self.purchases.append(customer.purchase(ending))

    def file(self, customer: Customer, *actions: str) -> None:
        """Takes the customer's latest recording of each action as typical."""
        self.evidence.in_a_popup |= customer.saw_a_popup
        for action in actions:
            self.evidence.tapes.setdefault(action, []).append(customer.tapes[action])

    def price(self, customer: Customer) -> None:
        """For a customer who has one product, and is at the provider."""
        sku, quantity = customer.values["product.sku"], customer.values["quantity"]
        self.evidence.costs[str(sku), int(str(quantity))] = customer.payment.amount

    def refusals(self) -> str:
        calls = [call for call in self._calls if isinstance(call, Call)]
        if missing := next((call.missing_api for call in calls if call.missing_api), None):
            return f" The shop calls {missing}, which cannot be proved."
        if call := next((call for call in reversed(calls) if call.code), None):
            return f" PayPal refused {call.method} {call.path} with {call.code}: {call.detail}"
        return ""
