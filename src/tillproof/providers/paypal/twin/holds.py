"""The rules for capturing, renewing and voiding an authorization."""

from datetime import timedelta
from decimal import Decimal

from tillproof.core.faults import Outcome
from tillproof.core.money import Money
from tillproof.providers.paypal.codes import HOLD_REFUSAL_ISSUES, REFUSAL_ISSUES
from tillproof.providers.paypal.twin.errors import Refused
from tillproof.providers.paypal.twin.forgeries import WRONG_SUMS, forged_sum
from tillproof.providers.paypal.twin.ledger import OVERCHARGE_LIMIT, Ledger
from tillproof.providers.paypal.twin.state import Authorization, Capture, Hold, HoldStatus, total_of

HONOUR_PERIOD = timedelta(days=3)
_LARGEST_USD_RISE = Decimal(75)
_UNUSABLE = {
    HoldStatus.PENDING: "TRANSACTION_REFUSED",
    HoldStatus.DENIED: "AUTHORIZATION_DENIED",
    HoldStatus.VOIDED: "AUTHORIZATION_VOIDED",
    HoldStatus.EXPIRED: "AUTHORIZATION_EXPIRED",
}


def capture(
    ledger: Ledger,
    authorization: Authorization,
    amount: Money | None,
    outcome: Outcome | None,
    *,
    final: bool,
    invoice: str | None,
) -> Capture:
    """Takes `amount`, or all that remains, which is then final."""
    hold = authorization.hold
    _check_usable(ledger, hold)
    taken = total_of(hold.captures)
    if amount is None:
        amount, final = authorization.amount.with_amount(authorization.amount.amount - taken), True
        if amount.amount <= 0:
            raise Refused("AUTHORIZATION_ALREADY_CAPTURED")
    if amount.currency != authorization.amount.currency:
        raise Refused("AUTH_CAPTURE_CURRENCY_MISMATCH")
    if taken + amount.amount > hold.authorizations[0].amount.amount * OVERCHARGE_LIMIT:
        raise Refused("MAX_CAPTURE_AMOUNT_EXCEEDED")
    if outcome in HOLD_REFUSAL_ISSUES:
        raise Refused(HOLD_REFUSAL_ISSUES[outcome])
    ledger.check_invoice(hold.checkout, hold.unit.payee, invoice)
    # A wrong sum must be the only capture, or one payment would hold two currencies.
    if outcome in WRONG_SUMS and not taken:
        amount, final = forged_sum(amount, WRONG_SUMS[outcome]), True
    hold.updated = ledger.clock.now()
    return ledger.add_capture(
        hold.checkout,
        hold.unit,
        amount,
        outcome,
        invoice=invoice or hold.unit.invoice,
        authorization=authorization,
        final=final,
    )


def reauthorize(
    ledger: Ledger, authorization: Authorization, amount: Money | None, outcome: Outcome | None
) -> Authorization:
    hold, first = authorization.hold, authorization.amount
    # The specification gives this call no issue of its own for either.
    lapsed = (
        hold.status is HoldStatus.CREATED and not hold.closed and ledger.clock.now() > hold.expires
    )
    if lapsed or hold.status in (HoldStatus.DENIED, HoldStatus.EXPIRED):
        raise Refused("TRANSACTION_REFUSED")
    _check_usable(ledger, hold)
    if hold.used_up:
        raise Refused("AUTHORIZATION_ALREADY_CAPTURED")
    if authorization is not hold.authorizations[0]:
        raise Refused("REAUTHORIZATION_NOT_SUPPORTED")
    if ledger.clock.now() < hold.authorizations[-1].created + HONOUR_PERIOD:
        raise Refused("REAUTHORIZATION_TOO_SOON")
    amount = amount or first
    if amount.currency != first.currency:
        raise Refused("AUTH_CURRENCY_MISMATCH")
    most = first.amount * OVERCHARGE_LIMIT
    if first.currency == "USD":
        most = min(most, first.amount + _LARGEST_USD_RISE)
    if amount.amount > most or outcome in (*REFUSAL_ISSUES, Outcome.DECLINED):
        raise Refused("TRANSACTION_REFUSED")
    if outcome is Outcome.PENDING:
        hold.status = HoldStatus.PENDING
    return ledger.add_authorization(hold, amount)


def void(ledger: Ledger, authorization: Authorization) -> None:
    hold = authorization.hold
    if hold.status in (HoldStatus.VOIDED, HoldStatus.EXPIRED):
        raise Refused("PREVIOUSLY_VOIDED")
    if hold.used_up:
        raise Refused("PREVIOUSLY_CAPTURED")
    if hold.status is HoldStatus.DENIED or authorization is not hold.authorizations[0]:
        raise Refused("CANNOT_BE_VOIDED")
    ledger.move_hold(hold, HoldStatus.VOIDED)


def _check_usable(ledger: Ledger, hold: Hold) -> None:
    if hold.status in _UNUSABLE:
        raise Refused(_UNUSABLE[hold.status])
    if hold.closed:
        raise Refused("AUTHORIZATION_ALREADY_CAPTURED")
    if ledger.clock.now() > hold.expires:
        raise Refused("AUTHORIZATION_EXPIRED")
