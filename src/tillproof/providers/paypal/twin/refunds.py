"""The rules by which money goes back: refunds, reversals and disputes."""

from datetime import timedelta

from tillproof.core.faults import Outcome
from tillproof.core.money import Money
from tillproof.providers.paypal.codes import REFUND_REFUSAL_ISSUES
from tillproof.providers.paypal.twin.errors import Refused
from tillproof.providers.paypal.twin.ledger import Ledger
from tillproof.providers.paypal.twin.state import (
    Capture,
    CaptureStatus,
    Dispute,
    Json,
    Refund,
    RefundStatus,
)

REFUND_PERIOD = timedelta(days=180)
_STATUS: dict[Outcome | None, RefundStatus] = {
    Outcome.PENDING: RefundStatus.PENDING,
    Outcome.DECLINED: RefundStatus.FAILED,
}


def refund(
    ledger: Ledger,
    capture: Capture,
    amount: Money | None,
    details: Json,
    outcome: Outcome | None = None,
) -> Refund:
    """Gives back `amount`, or all that remains."""
    amount = allowed_refund(ledger, capture, amount)
    if outcome in REFUND_REFUSAL_ISSUES:
        raise Refused(REFUND_REFUSAL_ISSUES[outcome])
    return _add(ledger, capture, amount, _STATUS.get(outcome, RefundStatus.COMPLETED), details)


def allowed_refund(ledger: Ledger, capture: Capture, amount: Money | None) -> Money:
    amount = _within_what_remains(capture, amount)
    if ledger.clock.now() > capture.created + REFUND_PERIOD:
        raise Refused("REFUND_TIME_LIMIT_EXCEEDED")
    if capture.open_dispute and amount.amount < capture.refundable:
        raise Refused("TRANSACTION_DISPUTED")
    return amount


def reverse(ledger: Ledger, capture: Capture, amount: Money | None) -> Refund:
    amount, details = _within_what_remains(capture, amount), {"note_to_payer": "Payment reversed"}
    return _add(ledger, capture, amount, RefundStatus.COMPLETED, details, reversal=True)


def resolve(ledger: Ledger, pending: Refund, *, succeeds: bool) -> None:
    pending.status = RefundStatus.COMPLETED if succeeds else RefundStatus.FAILED
    pending.updated = ledger.clock.now()
    _announce(ledger, pending)


def open_dispute(ledger: Ledger, capture: Capture) -> Dispute:
    name, now = ledger.new_id(capture.checkout, "PP-D-"), ledger.clock.now()
    dispute = Dispute(name, capture, capture.amount.with_amount(capture.refundable), now, now)
    capture.disputes.append(dispute)
    ledger.disputes[name] = dispute
    ledger.announce(dispute)
    return dispute


def resolve_dispute(ledger: Ledger, dispute: Dispute, *, buyer_wins: bool) -> None:
    dispute.buyer_won, dispute.updated = buyer_wins, ledger.clock.now()
    if buyer_wins and dispute.capture.refundable:
        reverse(ledger, dispute.capture, None)
    ledger.announce(dispute)


def _within_what_remains(capture: Capture, amount: Money | None) -> Money:
    if capture.status is CaptureStatus.PENDING:
        raise Refused("PENDING_CAPTURE")
    if capture.status is CaptureStatus.DECLINED:
        raise Refused("REFUND_NOT_ALLOWED")
    if not capture.refundable:
        if any(refund.reversal for refund in capture.refunds):
            raise Refused("REFUND_NOT_PERMITTED_DUE_TO_CHARGEBACK")
        raise Refused("CAPTURE_FULLY_REFUNDED")
    amount = amount or capture.amount.with_amount(capture.refundable)
    if amount.currency != capture.amount.currency:
        raise Refused("REFUND_CAPTURE_CURRENCY_MISMATCH")
    if amount.amount > capture.refundable:
        raise Refused("REFUND_AMOUNT_EXCEEDED")
    return amount


def _add(
    ledger: Ledger,
    capture: Capture,
    amount: Money,
    status: RefundStatus,
    details: Json,
    *,
    reversal: bool = False,
) -> Refund:
    name, now = ledger.new_id(capture.checkout), ledger.clock.now()
    made = Refund(name, capture, amount, status, amount, now, now, details, reversal)
    capture.refunds.append(made)
    ledger.refunds[name] = made
    _announce(ledger, made)
    return made


def _announce(ledger: Ledger, changed: Refund) -> None:
    capture = changed.capture
    awaited = changed.amount.amount if changed.status is RefundStatus.PENDING else 0
    changed.running_total = capture.amount.with_amount(capture.refunded + awaited)
    if changed.status is RefundStatus.COMPLETED:
        capture.updated = changed.updated
    ledger.announce(changed)
    if capture.open_dispute and capture.refunded == capture.amount.amount:
        resolve_dispute(ledger, capture.open_dispute, buyer_wins=True)
