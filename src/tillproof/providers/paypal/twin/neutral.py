"""A checkout in the neutral form that histories hold."""

from decimal import Decimal

from tillproof.core.history import Payment, PaymentStatus
from tillproof.core.money import Money
from tillproof.providers.paypal.twin.state import CaptureStatus, Checkout, HoldStatus, total_of

_BY_CAPTURES = (
    (CaptureStatus.COMPLETED, PaymentStatus.SETTLED),
    (CaptureStatus.PENDING, PaymentStatus.PENDING),
)
_BY_HOLD = {
    HoldStatus.CREATED: PaymentStatus.AUTHORIZED,
    HoldStatus.PENDING: PaymentStatus.PENDING,
    HoldStatus.DENIED: PaymentStatus.DECLINED,
    HoldStatus.VOIDED: PaymentStatus.VOIDED,
    HoldStatus.EXPIRED: PaymentStatus.VOIDED,
}


def as_payment(checkout: Checkout) -> Payment:
    status, amount = _standing(checkout)
    captures = checkout.captures
    refunded = sum((capture.refunded for capture in captures if capture.refunds), Decimal(0))
    promised = sum((c.amount.amount - c.refundable for c in captures), Decimal(0))
    return Payment(
        id=checkout.id,
        api=checkout.api,
        status=status,
        amount=amount,
        refunded=refunded,
        token=checkout.token,
        charges=(*(c.id for c in captures), *(a.id for a in checkout.units[0].authorizations)),
        invoice=checkout.units[0].invoice,
        planted=checkout.planted,
        self_captured=checkout.self_captured,
        refunding=promised - refunded,
        disputed=any(capture.open_dispute for capture in captures),
    )


def _standing(checkout: Checkout) -> tuple[PaymentStatus, Money]:
    for wanted, status in _BY_CAPTURES:
        if captures := [capture for capture in checkout.captures if capture.status is wanted]:
            return status, captures[0].amount.with_amount(total_of(captures))
    if checkout.hold:
        return _BY_HOLD[checkout.hold.status], checkout.hold.authorizations[-1].amount
    if checkout.completed:
        return PaymentStatus.DECLINED, checkout.total
    return PaymentStatus.APPROVED if checkout.approved else PaymentStatus.CREATED, checkout.total
