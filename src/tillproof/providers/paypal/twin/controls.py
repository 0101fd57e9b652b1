"""What happens at PayPal without the shop asking.

Each function takes any id of a payment. Where the payment has several things that it could act
on, an id of one of them picks that one.
"""

from decimal import Decimal

from tillproof.core.money import Money
from tillproof.providers.paypal.currencies import smallest_amount
from tillproof.providers.paypal.twin import refunds
from tillproof.providers.paypal.twin.errors import Refused
from tillproof.providers.paypal.twin.ledger import Ledger
from tillproof.providers.paypal.twin.state import (
    Capture,
    CaptureStatus,
    Checkout,
    HoldStatus,
    Refund,
    RefundStatus,
)


def checkout_named(ledger: Ledger, name: str) -> Checkout:
    checkout = ledger.named(name)
    if checkout is None:
        raise LookupError(f"The twin has no payment {name}.")
    return checkout


def resolve(ledger: Ledger, name: str, *, succeeds: bool) -> None:
    checkout = checkout_named(ledger, name)
    pending: list[Capture | Refund] = [
        *(c for c in checkout.captures if c.status is CaptureStatus.PENDING),
        *(r for c in checkout.captures for r in c.refunds if r.status is RefundStatus.PENDING),
    ]
    chosen = [thing for thing in pending if thing.id == name]
    if not chosen and checkout.hold and checkout.hold.status is HoldStatus.PENDING:
        ledger.move_hold(checkout.hold, HoldStatus.CREATED if succeeds else HoldStatus.DENIED)
    elif not pending:
        raise ValueError(f"Payment {checkout.id} has nothing pending.")
    for thing in chosen or pending:
        if isinstance(thing, Capture):
            ledger.resolve_capture(thing, succeeds=succeeds)
        else:
            refunds.resolve(ledger, thing, succeeds=succeeds)


def refund(ledger: Ledger, name: str, amount: Decimal | None) -> None:
    shares = _shares(ledger, name, amount, "refund")
    try:
        for capture, share in shares:
            refunds.allowed_refund(ledger, capture, share)
    except Refused as refusal:
        raise ValueError(f"Cannot refund {name}. {refusal.description}") from None
    for capture, share in shares:
        refunds.refund(ledger, capture, share, {})


def reverse(ledger: Ledger, name: str, amount: Decimal | None) -> None:
    for capture, share in _shares(ledger, name, amount, "reverse"):
        refunds.reverse(ledger, capture, share)


def open_dispute(ledger: Ledger, name: str) -> str:
    for capture in _with_money(ledger, name, "dispute"):
        if not capture.open_dispute:
            return refunds.open_dispute(ledger, capture).id
    raise ValueError(f"Payment {checkout_named(ledger, name).id} has an open dispute already.")


def resolve_dispute(ledger: Ledger, name: str, *, buyer_wins: bool) -> None:
    checkout = checkout_named(ledger, name)
    disputes = [capture.open_dispute for capture in checkout.captures if capture.open_dispute]
    if not disputes:
        raise ValueError(f"Payment {checkout.id} has no open dispute.")
    for dispute in [d for d in disputes if name in (d.id, d.capture.id)] or disputes:
        refunds.resolve_dispute(ledger, dispute, buyer_wins=buyer_wins)


def _with_money(ledger: Ledger, name: str, verb: str) -> list[Capture]:
    checkout = checkout_named(ledger, name)
    named = [capture for capture in checkout.captures if capture.id == name] or checkout.captures
    captures = [c for c in named if c.status is CaptureStatus.COMPLETED and c.refundable]
    if not captures:
        raise ValueError(f"Payment {checkout.id} has no settled money left to {verb}.")
    return captures


def _shares(
    ledger: Ledger, name: str, amount: Decimal | None, verb: str
) -> list[tuple[Capture, Money]]:
    """How much of `amount` comes out of each capture, oldest first."""
    captures = _with_money(ledger, name, verb)
    most = captures[0].amount.with_amount(sum((c.refundable for c in captures), Decimal(0)))
    left, step = most.amount if amount is None else amount, smallest_amount(most.currency)
    if not (left.is_finite() and 0 < left <= most.amount) or left % step:
        raise ValueError(
            f"Cannot {verb} {amount}: give an amount from {step} to {most}, in steps of {step}."
        )
    shares = []
    for capture in captures:
        if share := min(left, capture.refundable):
            shares.append((capture, most.with_amount(share.quantize(step))))
            left -= share
    return shares
