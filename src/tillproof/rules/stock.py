"""Stock and coupon uses match the live orders."""

from collections.abc import Iterable
from decimal import Decimal

from tillproof.core.history import (
    History,
    Order,
    Payment,
    PaymentStatus,
    Standing,
    Step,
    StockCount,
)
from tillproof.core.pricing import Basket, basket_of, describe_basket
from tillproof.core.results import Violation
from tillproof.rules.causes import Cause
from tillproof.rules.matching import given_back

SHOPPING = ("add", "change", "remove", "checkout")
"""The steps that may reserve goods."""


def stock(history: History) -> list[Violation]:
    return [*_miscounted(history), *_never_paid_for(history), *_coupons_overused(history)]


def stock_taken(history: History) -> dict[str, tuple[int, int]]:
    """For each counted product, how many there were to begin with and how many went."""
    return _difference(_counts_since(history, ("restock",)))


def _counts_since(history: History, actions: tuple[str, ...]) -> list[dict[str, int]]:
    counts: list[dict[str, int]] = []
    for event in history.events:
        if isinstance(event, StockCount):
            counts.append(event.levels)
        elif isinstance(event, Step) and event.action in actions:
            counts.clear()
    return counts


def _difference(counts: list[dict[str, int]]) -> dict[str, tuple[int, int]]:
    first, last = (counts[0], counts[-1]) if counts else ({}, {})
    return {sku: (first[sku], first[sku] - last[sku]) for sku in first if sku in last}


def held_by_unpaid_orders(history: History) -> dict[str, int]:
    """What is missing beyond the needs of every order that is not plainly unpaid."""
    counts = stock_taken(history)
    live = _live(history) if counts else []
    beyond = {sku: taken - _most(history, live, sku) for sku, (_, taken) in counts.items()}
    return {sku: count for sku, count in beyond.items() if count > 0}


def bought_with_a_discount(history: History) -> list[Order]:
    pricing = history.pricing
    return [
        order
        for order in history.end.orders
        if order.standing is Standing.PAID
        and order.total.currency == pricing.currency
        and any(step.coupon for step in history.all(Step) if step.actor == order.buyer)
        and all(order.total.amount < pricing.least(b) for b in _wanted(history, order)[-1:])
    ]


def _live(history: History) -> list[Order]:
    """Goods that were sold need not come back with the money."""
    undone = [order for order, _ in given_back(history)]
    return [o for o in history.end.orders if o.standing is not Standing.UNPAID or o in undone]


def _holding(history: History) -> list[Order]:
    """The orders that may have goods."""
    live, held_by = _live(history), history.expects.stock_held_by
    return [o for o in history.end.orders if o in live or held_by is None or o.status in held_by]


def _miscounted(history: History) -> list[Violation]:
    if not history.all(StockCount):
        return []
    orders, held_by = history.end.orders, history.expects.stock_held_by
    # Goods come back on the shelf with some refunds, and not with others.
    returned = any(payment.refunded or payment.refunding for payment in history.end.payments)
    sold = [order for order in orders if order.standing is Standing.PAID]
    kept = [o for o in sold if not (returned and (o.refunded is None or o.refunded))]
    holding = _holding(history)
    # An order that is made only on payment may have a reservation in its place.
    waiting = _reserved_without_an_order(history) if held_by is None else {}
    restocked = any(step.action == "restock" for step in history.all(Step))
    violations = []
    for sku, (had, taken) in stock_taken(history).items():
        least = _least(history, kept, sku)
        most = _most(history, holding, sku) + waiting.get(sku, 0)
        if restocked and least > had:
            cause, off = Cause.OVERSOLD, least - had
            message = f"The shop had {had} × {sku}, and {least} are paid for."
        elif taken > most or taken < (least if sku in history.expects.counted else 0):
            doubled = taken > most and any((order.effects or 0) > 1 for order in orders)
            cause = Cause.FULFILLED_TWICE if doubled else Cause.STOCK_DRIFT
            due = most if taken > most else least
            off = abs(taken - due)
            change = f"fell by {taken}" if taken >= 0 else f"rose by {-taken}"
            message = f"The stock of {sku} {change}, and the live orders hold {due}."
        else:
            continue
        worth = history.pricing.money(history.pricing.prices[sku] * off)
        mendable = cause is Cause.STOCK_DRIFT
        violations.append(
            cause.violates("stock", history, message, worth, orders=orders, mendable=mendable)
        )
    return violations


def _never_paid_for(history: History) -> list[Violation]:
    """Goods of a larger basket that left with the payment for a smaller one."""
    if not (gone := _gone_after_shopping(history)):
        return []
    pricing, holding = history.pricing, _holding(history)
    settled = [p for p in history.end.payments if p.status is PaymentStatus.SETTLED]
    if not _is_one_sale(history, holding, settled):
        return []
    order, payment = holding[0], settled[0]
    paid = max(order.total.amount, payment.amount.amount)
    due = {basket: pricing.least(basket) for basket in _held(history, order)}
    # What the shop had before it as it set the sum may have a discount that the file leaves out.
    checkouts = (s for s in history.all(Step) if s.action == "checkout" and s.handed == payment.id)
    priced = {basket for step in checkouts for basket in step.baskets}
    covered = [dict(b) for b in due if b in priced or 2 * paid >= due[b] + min(due.values())]
    if not covered:
        return []
    beyond = basket_of(
        {
            sku: min(count, _most(history, holding, sku)) - max(b.get(sku, 0) for b in covered)
            for sku, count in gone.items()
        }
    )
    if not beyond:
        return []
    message = (
        f"The buyer paid {pricing.money(paid)} for a smaller basket, "
        f"and {describe_basket(beyond)} left the stock with it."
    )
    worth = pricing.money(pricing.listed(beyond))
    return [Cause.STALE_TOTAL.violates("stock", history, message, worth, orders=holding)]


def _is_one_sale(history: History, holding: list[Order], settled: list[Payment]) -> bool:
    """To one buyer, at the listed prices."""
    steps = history.all(Step)
    return (
        [order.standing for order in holding] == [Standing.PAID]
        and [p.amount.currency for p in settled] == [history.pricing.currency]
        and holding[0].total.currency == history.pricing.currency
        and len({step.actor for step in steps if step.action in SHOPPING}) == 1
        and not any(step.coupon or step.action in ("mix", "restock") for step in steps)
    )


def _gone_after_shopping(history: History) -> dict[str, int]:
    """What went earlier may only be reserved for a cart or a checkout."""
    counts = _counts_since(history, SHOPPING)
    return {sku: gone for sku, (_, gone) in _difference(counts).items() if gone > 0}


def _reserved_without_an_order(history: History) -> dict[str, int]:
    checkouts = [step for step in history.all(Step) if step.action == "checkout"]
    reserved: dict[str, int] = {}
    for buyer in {step.actor for step in checkouts}:
        own = [dict(step.wanted) for step in checkouts if step.actor == buyer]
        spare = len(own) - sum(order.buyer == buyer for order in history.end.orders)
        for sku in {sku for basket in own for sku in basket} if spare > 0 else ():
            reserved[sku] = reserved.get(sku, 0) + spare * max(b.get(sku, 0) for b in own)
    return reserved


def _most(history: History, orders: Iterable[Order], sku: str) -> int:
    """A row lists no goods, so an order counts as the largest basket that its buyer held."""
    return sum(
        max((dict(basket).get(sku, 0) for basket in _held(history, order)), default=0)
        for order in orders
    )


def _least(history: History, orders: Iterable[Order], sku: str) -> int:
    def likely(order: Order) -> list[Basket]:
        if len(held := _held(history, order)) == 1:
            return held
        priced = [basket for basket in held if order.total.amount in history.pricing.totals(basket)]
        # Where the basket changed, goods and total may have drifted apart, which `exact` judges.
        return priced if priced and len(set(_wanted(history, order))) == 1 else held

    return sum(
        min((dict(basket).get(sku, 0) for basket in likely(order)), default=0) for order in orders
    )


def _held(history: History, order: Order) -> list[Basket]:
    steps = (step for step in history.all(Step) if step.actor == order.buyer)
    return list({basket for step in steps for basket in step.baskets if basket})


def _wanted(history: History, order: Order) -> list[Basket]:
    steps = (step for step in history.all(Step) if step.actor == order.buyer)
    return [step.wanted for step in steps if step.wanted]


def _coupons_overused(history: History) -> list[Violation]:
    violations = []
    for code in history.expects.single_use:
        users = {step.actor for step in history.all(Step) if step.coupon == code}
        orders = [order for order in bought_with_a_discount(history) if order.buyer in users]
        if len(orders) > 1:
            share = history.pricing.coupons[code] / (100 - history.pricing.coupons[code])
            lost = sum((order.total.amount * share for order in orders[1:]), Decimal(0))
            message = f"The single-use coupon {code} is on {len(orders)} paid orders."
            money = history.pricing.money(lost)
            violations.append(
                Cause.COUPON_REUSED.violates("stock", history, message, money, orders=orders)
            )
    return violations
