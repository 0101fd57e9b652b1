"""One purchase makes one charge, one order and one set of effects."""

from collections import Counter
from decimal import Decimal

from tillproof.core.history import Giveback, History, Payment, Snapshot, Standing, Step
from tillproof.core.results import Violation
from tillproof.rules.accounted import answer_was_lost
from tillproof.rules.causes import Cause
from tillproof.rules.matching import loose_money, match


def once(history: History) -> list[Violation]:
    checks = (_extra_charges, _extra_orders, _extra_effects, _extra_mail)
    return [violation for check in checks for violation in check(history)]


def _extra_charges(history: History) -> list[Violation]:
    owners, loose = history.owners, loose_money(history)
    violations = []
    for buyer in dict.fromkeys(owners.values()):
        charges = [p for p in history.end.payments if owners.get(p.id) == buyer and p.kept.amount]
        # Two approvals that end as two paid orders are two purchases.
        surplus = [payment for payment in charges if payment in loose][: len(charges) - 1]
        if surplus:
            violations.append(_charged_again(history, buyer, charges, surplus))
    return violations


def _charged_again(
    history: History, buyer: str, charges: list[Payment], surplus: list[Payment]
) -> Violation:
    orders = [order for order in history.end.orders if order.buyer == buyer]
    times = "twice" if len(charges) == 2 else f"{len(charges)} times"
    amounts = " and ".join(str(payment.kept) for payment in charges)
    return (Cause.LOST_ANSWER if answer_was_lost(history) else Cause.CHARGED_TWICE).violates(
        "once",
        history,
        f"The buyer was charged {times} for one purchase: {amounts}.",
        surplus[0].kept.with_amount(sum((p.kept.amount for p in surplus), Decimal(0))),
        orders=orders,
        payments=charges,
        # While each charge has, or can still get, an order of its own, all can yet end as paid.
        mendable=len(orders) >= len(charges) or not _orders_come_first(history),
    )


def _orders_come_first(history: History) -> bool:
    """Whether this shop records an order at checkout, before the buyer has approved."""
    return any(snapshot.orders and snapshot.before_approval for snapshot in history.all(Snapshot))


def _extra_orders(history: History) -> list[Violation]:
    end = history.end
    matching = match(end, history.owners)
    paid = [order for order in end.orders if order.standing is Standing.PAID]
    checkouts = sum(step.action == "checkout" for step in history.all(Step))
    if not (matching.paid and matching.unbacked and len(paid) > checkouts):
        return []
    payment = matching.paid[0][1]
    copies = sum((order.total.amount for order in matching.unbacked), Decimal(0))
    violation = Cause.PAYMENT_REUSED.violates(
        "once",
        history,
        f"One payment of {payment.amount} became {len(paid)} paid orders.",
        matching.unbacked[0].total.with_amount(copies),
        orders=paid,
        payments=[payment],
    )
    return [violation]


def _extra_effects(history: History) -> list[Violation]:
    return [
        Cause.FULFILLED_TWICE.violates(
            "once",
            history,
            f"The shop fulfilled one order of {order.total} {order.effects} times.",
            order.total.with_amount(order.total.amount * (order.effects - 1)),
            orders=[order],
        )
        for order in history.end.orders
        if order.effects and order.effects > 1
    ]


def _extra_mail(history: History) -> list[Violation]:
    """Only the mails of a plain purchase are counted, since others may rightly repeat."""
    # A note about a refund may differ from one of those in its sum alone.
    if history.all(Giveback):
        return []
    mails, violations = history.mail_after_approval, []
    for (buyer, likeness), count in Counter((m.buyer, m.likeness) for m in mails).items():
        orders = [order for order in history.end.orders if order.buyer == buyer]
        checkouts = sum(s.actor == buyer and s.action == "checkout" for s in history.all(Step))
        usual = history.expects.mail.get(likeness, 0)
        if usual and count > usual * max(len(orders), checkouts):
            subject = next(mail.subject for mail in mails if mail.likeness == likeness)
            message = f"The shop sent the buyer “{subject}” {count} times."
            nothing = history.pricing.money(Decimal(0))
            violations.append(
                Cause.FULFILLED_TWICE.violates("once", history, message, nothing, orders=orders)
            )
    return violations
