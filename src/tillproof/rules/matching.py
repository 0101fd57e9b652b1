"""Pairs the orders that the shop treats as paid with settled payments, one to one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from tillproof.core.faults import Forgery
from tillproof.core.history import History, Order, Payment, PaymentStatus, Snapshot, Standing


@dataclass(frozen=True)
class Matching:
    pairs: list[tuple[Order, Payment]]
    unbacked: list[Order]

    @property
    def paid(self) -> list[tuple[Order, Payment]]:
        return [pair for pair in self.pairs if pair[0].standing is Standing.PAID]


def treated_as_paid(order: Order) -> bool:
    """Shipping the goods says as much as the status does."""
    fulfilled = bool(order.effects) and order.standing is not Standing.AUTHORIZED
    return order.standing is Standing.PAID or fulfilled


def match(snapshot: Snapshot, owners: Mapping[str, str]) -> Matching:
    def own(order: Order, payment: Payment) -> bool:
        return owners.get(payment.id) == order.buyer

    def equal(order: Order, payment: Payment) -> bool:
        return order.total.agrees_with(payment.amount)

    tests: tuple[Callable[[Order, Payment], bool], ...] = (
        lambda order, payment: payment.is_named(order.payment) and equal(order, payment),
        lambda order, payment: payment.is_named(order.payment),
        lambda order, payment: own(order, payment) and equal(order, payment),
        equal,
        own,
    )
    orders = sorted(
        filter(treated_as_paid, snapshot.orders), key=lambda o: o.standing is not Standing.PAID
    )
    # Of a payment and its refunded duplicate, the one that was kept is the order's.
    payments = sorted(
        (p for p in snapshot.payments if p.status is PaymentStatus.SETTLED and not p.planted),
        key=lambda payment: payment.refunded,
    )
    pairs = []
    for fits in tests:
        for order in list(orders):
            if payment := next((p for p in payments if fits(order, p)), None):
                pairs.append((order, payment))
                orders.remove(order)
                payments.remove(payment)
    return Matching(pairs, orders)


def loose_money(history: History) -> list[Payment]:
    """The merchant's money at the end that is on no paid order and is not flagged for review."""
    end, owners = history.end, history.owners
    matching = match(end, owners)
    placed = [payment for _, payment in matching.paid]
    loose = [
        payment
        for payment in end.payments
        if payment.kept.amount
        and payment not in placed
        and payment.planted is not Forgery.OTHER_PAYEE
        # A planted payment that the shop took for an order's is a matter for `backed`.
        and not (payment.planted and matching.unbacked)
    ]
    for order in (order for order in end.orders if order.standing is Standing.REVIEW):
        own = [payment for payment in loose if owners.get(payment.id) == order.buyer]
        # A flag covers one payment, or all of a buyer's when they can be for no other order.
        only_order = sum(other.buyer == order.buyer for other in end.orders) == 1
        covered = own if own and only_order else (own or loose)[:1]
        loose = [payment for payment in loose if payment not in covered]
    return loose
