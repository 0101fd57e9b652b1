"""The purchases from which the actions are learned, each of which also tries what went before."""

from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal

from tillproof.core.faults import Effect, Fault, Operation, Outcome
from tillproof.core.history import PaymentStatus
from tillproof.learn.drafting.buying import goods
from tillproof.learn.drafting.buying.counter import Counter
from tillproof.learn.drafting.buying.customer import Customer, Product, Stuck
from tillproof.learn.drafting.buying.lessons import Lessons
from tillproof.learn.drafting.buying.paying import learn_checkout, learn_finish
from tillproof.learn.drafting.buying.removing import Removal
from tillproof.learn.drafting.reading.tables import Ending
from tillproof.learn.path import CheckoutPath
from tillproof.shop.file.schema import Step

_ADDRESS = ("address", "city", "state", "postcode", "country", "phone")
_PENDING = Fault(operation=Operation.CAPTURE, effect=Effect.OUTCOME, outcome=Outcome.PENDING)
_MOST_BASKETS = 3


class Purchases:
    def __init__(self, counter: Counter, lessons: Lessons, paths: Sequence[CheckoutPath]) -> None:
        self._counter, self._lessons, self._path = counter, lessons, paths[0]
        self._actions, self._costs = lessons.actions, counter.evidence.costs
        self.learning = "add"
        lessons.buyer = {key: value for key in _ADDRESS if (value := getattr(paths[0].buyer, key))}
        lessons.products = goods.products_of(paths)
        ways = [goods.with_quantity(goods.without_the_detour(path.steps.add)) for path in paths]
        self._actions["add"] = goods.one_for_all(ways, lessons.products)

    def make_the_first(self) -> None:
        counter, path = self._counter, self._path
        with counter.customer("Paying for the first time", self._lessons.products[0]) as customer:
            self.learning, self._actions["checkout"] = "checkout", list(path.steps.checkout)
            try:
                steps = learn_checkout(customer, path.steps.checkout, path.expect.order_button)
                customer.keep("checkout")
                self._lessons.shop["currency"] = customer.payment.amount.currency
                self.learning, self._actions["checkout"] = "finish", steps
                customer.approve()
                self._actions["finish"] = learn_finish(customer)
                customer.keep("finish", after="checkout")
            except Stuck as stuck:
                raise Stuck(f"{stuck}{counter.refusals()}") from None
            if customer.payment.status is PaymentStatus.AUTHORIZED:
                why = "The shop only authorizes. Give the request with which a merchant captures."
                self._lessons.gaps["actions", "capture"] = why
            counter.price(customer)
            counter.note(customer, "paid")
            counter.file(customer, "add", "finish")
        self.learning = "checkout"

    def make_the_others(self) -> None:
        first, *others = self._lessons.products
        second, third, *_ = *others, first, first
        plan: tuple[tuple[Product, Ending], ...] = ((second, "paid"), (third, "abandoned"))
        for product, ending in plan:
            try:
                self._buy(product, ending)
            except Stuck as stuck:
                if product is first:
                    raise
                self._leave_out(product, str(stuck))
                self._buy(first, ending)
        self._check_prices()
        with suppress(Stuck):
            self._try_a_quantity()
        if not self._learn_to_remove():
            self._lessons.notes.append("No way to remove a product was found. Add one as remove.")
            doing, kept = "Cancelling, and paying after all", self._lessons.products[0]
            with suppress(Stuck), self._counter.customer(doing, kept) as customer:
                self._counter.check_out(customer)
                self._come_back(customer, kept)

    def _buy(self, product: Product, ending: Ending) -> None:
        counter, pays = self._counter, ending == "paid"
        doing = "Paying once more" if pays else "Leaving a purchase unpaid"
        with counter.customer(doing, product) as customer:
            counter.check_out(customer)
            if pays:
                counter.pay(customer)
            counter.price(customer)
            counter.note(customer, ending)
            counter.file(customer, "add", "checkout", *["finish"] * pays)

    def _leave_out(self, product: Product, why: str) -> None:
        self._lessons.products.remove(product)
        self._lessons.notes.append(f"{product['sku']} is left out. {why}")

    def _check_prices(self) -> None:
        """A price that is too high would make every purchase look underpaid."""
        for product in list(self._lessons.products):
            cost = self._costs[product["sku"], 1]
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
        counter, product, add = self._counter, self._lessons.products[0], self._actions["add"]
        quantity = 2 if any(each.value == "{quantity}" for each in add) else 1
        doing = "Paying with money that is pending"
        with counter.customer(doing, product, quantity=quantity, faults=[_PENDING]) as customer:
            counter.check_out(customer)
            if quantity > 1 and customer.payment.amount == self._costs[product["sku"], 1]:
                self._actions["add"] = [_for_one(each) for each in add]
                self._lessons.notes.append("Two of a product cost what one does, so add takes one.")
            else:
                counter.price(customer)
                counter.file(customer, "add", "checkout")
            counter.pay(customer)
            counter.note(customer, "pending")

    def _learn_to_remove(self) -> bool:
        counter, (kept, *others) = self._counter, self._lessons.products
        opening = self._path.steps.remove[:1] or self._actions["checkout"][:1]
        removal = Removal(list(opening), self._lessons.products)
        for _ in range(_MOST_BASKETS if others else 0):
            doing = "Removing a product"
            with suppress(Stuck), counter.customer(doing, kept, others[0]) as customer:
                if (steps := removal.next_way(customer, others[0], kept)) is None:
                    break
                customer.keep("remove", after="add")
                counter.check_out(customer)
                if customer.payment.amount == self._costs[kept["sku"], 1]:
                    self._actions["remove"] = steps
                    counter.file(customer, "remove")
                    with suppress(Stuck):
                        self._come_back(customer, kept)
                    return True
        return False

    def _come_back(self, customer: Customer, product: Product) -> None:
        """A buyer who has cancelled may be spared steps, such as a gate or the signing up."""
        customer.cancel()
        customer.keep("cancel", after="checkout")
        self._counter.file(customer, "cancel")
        customer.hold(product)
        customer.take(self._actions["add"])  # The checkout may have emptied the basket.
        steps = list(self._actions["checkout"])
        for number, each in enumerate(steps):
            if customer.attempt([each]).setback:
                steps[number] = each.model_copy(update={"optional": True})
        if not steps[-1].optional and customer.is_at_the_provider():
            self._actions["checkout"], self._counter.evidence.takes_buyers_back = steps, True
            self._counter.pay(customer)
            self._counter.note(customer, "retried")


def _for_one(each: Step) -> Step:
    return each.model_copy(update={"value": "1"}) if each.value == "{quantity}" else each
