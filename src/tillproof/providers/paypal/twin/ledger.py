"""The one ledger under both APIs, and every rule by which money moves in it."""

from copy import deepcopy
from dataclasses import replace
from datetime import timedelta
from decimal import ROUND_DOWN, Decimal

from tillproof.core.clock import Clock
from tillproof.core.faults import Forgery, Outcome
from tillproof.core.history import Payment, PaymentStatus
from tillproof.core.ids import Ids
from tillproof.core.money import Money
from tillproof.providers.paypal.codes import REFUSAL_ISSUES, Api
from tillproof.providers.paypal.twin.amounts import smallest_amount
from tillproof.providers.paypal.twin.errors import Refused
from tillproof.providers.paypal.twin.state import (
    STRANGER,
    Account,
    Capture,
    CaptureStatus,
    Checkout,
    Json,
    Refund,
    Unit,
)

UNFINISHED_LIFETIME = timedelta(hours=3)
# Assumed: PayPal publishes no tolerance for orders, so this is the one for authorizations.
OVERCHARGE_LIMIT = Decimal("1.15")

_CAPTURE_STATUS = {Outcome.PENDING: CaptureStatus.PENDING, Outcome.DECLINED: CaptureStatus.DECLINED}
_PAYMENT_STATUS = {
    CaptureStatus.COMPLETED: PaymentStatus.SETTLED,
    CaptureStatus.PENDING: PaymentStatus.PENDING,
    CaptureStatus.DECLINED: PaymentStatus.DECLINED,
}


class Ledger:
    def __init__(self, clock: Clock, ids: Ids) -> None:
        self._clock = clock
        self._ids = ids
        self.checkouts: list[Checkout] = []
        self.captures: dict[str, Capture] = {}
        self.refunds: dict[str, Refund] = {}
        self._by_name: dict[str, Checkout] = {}
        self._payers: dict[str, Account] = {}
        self._used_invoices: set[tuple[Account, str]] = set()

    def named(self, name: str) -> Checkout | None:
        """The checkout behind any id: its own, its token, a capture's or a refund's."""
        return self._by_name.get(name)

    def find(self, checkout_id: str, api: Api) -> Checkout | None:
        checkout = self.named(checkout_id)
        if checkout and checkout.id == checkout_id and checkout.api is api:
            return None if self._expired(checkout) else checkout
        return None

    def open(self, api: Api, intent: str, units: list[Unit]) -> Checkout:
        if api is Api.ORDERS_V2:
            checkout_id = token = self._ids.upper(17)
        else:
            checkout_id, token = f"PAYID-{self._ids.upper(24)}", f"EC-{self._ids.upper(17)}"
        checkout = Checkout(checkout_id, token, api, intent, units, self._clock.now())
        self.checkouts.append(checkout)
        self._by_name[checkout_id] = self._by_name[token] = checkout
        return checkout

    def approve(self, checkout: Checkout, email: str) -> bool:
        if checkout.captures or self._expired(checkout):
            return False
        checkout.payer = self._payers.setdefault(email, Account(self._ids.upper(13), email))
        checkout.approved, checkout.approved_at = checkout.total, self._clock.now()
        checkout.refusal = None
        return True

    def set_address(self, checkout: Checkout, address: Json) -> None:
        checkout.address = dict(address)

    def amend(self, checkout: Checkout, intent: str, units: list[Unit]) -> None:
        new_invoice = [u.invoice for u in units] != [u.invoice for u in checkout.units]
        if new_invoice and checkout.refusal == "DUPLICATE_INVOICE_ID":
            checkout.refusal = None
        checkout.intent, checkout.units = intent, units

    def capture(self, checkout: Checkout, outcome: Outcome | None = None) -> None:
        if checkout.captures:
            raise Refused("ORDER_ALREADY_CAPTURED")
        if checkout.approved is None:
            raise Refused("ORDER_NOT_APPROVED")
        if outcome in REFUSAL_ISSUES:
            checkout.refusal = REFUSAL_ISSUES[outcome]
        if checkout.refusal:
            raise Refused(checkout.refusal)
        if checkout.api is Api.ORDERS_V2 and _exceeds(checkout.total, checkout.approved):
            raise Refused("PAYER_ACTION_REQUIRED")
        invoices = {(unit.payee, unit.invoice) for unit in checkout.units if unit.invoice}
        if invoices & self._used_invoices:
            raise Refused("DUPLICATE_INVOICE_ID")

        status = _CAPTURE_STATUS.get(outcome) if outcome else None
        if status is not CaptureStatus.DECLINED:
            self._used_invoices |= invoices
        for unit in checkout.units:
            if outcome is Outcome.WRONG_AMOUNT:
                _forge(unit, Forgery.CHEAPER)
            elif outcome is Outcome.WRONG_CURRENCY:
                _forge(unit, Forgery.OTHER_CURRENCY)
            capture = unit.capture = Capture(
                id=self._ids.upper(17),
                checkout=checkout,
                unit=unit,
                amount=unit.amount,
                status=status or CaptureStatus.COMPLETED,
                created=self._clock.now(),
            )
            self.captures[capture.id] = capture
            self._by_name[capture.id] = checkout

    def refund(self, capture: Capture, amount: Money | None, details: Json) -> Refund:
        """Gives back `amount`, or all that remains."""
        if capture.status is CaptureStatus.PENDING:
            raise Refused("PENDING_CAPTURE")
        if capture.status is CaptureStatus.DECLINED:
            raise Refused("REFUND_NOT_ALLOWED")
        remaining = capture.amount.amount - capture.refunded
        if remaining == 0:
            raise Refused("CAPTURE_FULLY_REFUNDED")
        amount = amount or capture.amount.with_amount(remaining)
        if amount.currency != capture.amount.currency:
            raise Refused("REFUND_CAPTURE_CURRENCY_MISMATCH")
        if amount.amount > remaining:
            raise Refused("REFUND_AMOUNT_EXCEEDED")
        running_total = amount.with_amount(capture.refunded + amount.amount)
        refund = Refund(
            self._ids.upper(17), capture, amount, running_total, self._clock.now(), details
        )
        capture.refunds.append(refund)
        self.refunds[refund.id] = refund
        self._by_name[refund.id] = capture.checkout
        return refund

    def plant(self, like: Checkout, forgery: Forgery) -> Checkout:
        units = [replace(unit, details=deepcopy(unit.details), capture=None) for unit in like.units]
        for unit in units:
            _forge(unit, forgery)
        planted = self.open(like.api, like.intent, units)
        planted.return_url, planted.cancel_url = like.return_url, like.cancel_url
        planted.details, planted.planted = deepcopy(like.details), forgery
        return planted

    def _expired(self, checkout: Checkout) -> bool:
        # Assumed: approval restarts the clock, which is the reading that refuses less.
        since = checkout.approved_at or checkout.created
        return not checkout.captures and self._clock.now() > since + UNFINISHED_LIFETIME


def as_payment(checkout: Checkout) -> Payment:
    """The checkout in the neutral form that histories hold."""
    captures = checkout.captures
    if captures:
        status = _PAYMENT_STATUS[captures[0].status]
    else:
        status = PaymentStatus.APPROVED if checkout.approved else PaymentStatus.CREATED
    return Payment(
        id=checkout.id,
        api=checkout.api,
        status=status,
        amount=checkout.total,
        refunded=sum((capture.refunded for capture in captures), Decimal(0)),
        token=checkout.token,
        charges=tuple(capture.id for capture in captures),
        invoice=checkout.units[0].invoice,
        planted=checkout.planted,
    )


def _exceeds(total: Money, approved: Money) -> bool:
    return total.currency != approved.currency or total.amount > approved.amount * OVERCHARGE_LIMIT


def _forge(unit: Unit, forgery: Forgery) -> None:
    if forgery is Forgery.OTHER_PAYEE:
        unit.payee = STRANGER
        return
    unit.breakdown = {}
    if forgery is Forgery.CHEAPER:
        smallest = smallest_amount(unit.amount.currency)
        tenth = (unit.amount.amount / 10).quantize(smallest, ROUND_DOWN)
        unit.amount = unit.amount.with_amount(max(tenth, smallest))
    else:
        currency = "PHP" if unit.amount.currency == "MXN" else "MXN"
        unit.amount = Money(amount=unit.amount.amount, currency=currency)
