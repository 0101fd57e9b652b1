"""The one ledger under both APIs, and a checkout's way from creation to completion.

What follows completion is in `holds` and `refunds`.
"""

from collections import defaultdict
from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal

from tillproof.core.clock import Clock
from tillproof.core.faults import Forgery, Outcome
from tillproof.core.ids import Ids
from tillproof.core.money import Money
from tillproof.providers.paypal.codes import REFUSAL_ISSUES, Api
from tillproof.providers.paypal.twin.deadlines import Deadlines
from tillproof.providers.paypal.twin.errors import Refused
from tillproof.providers.paypal.twin.forgeries import WRONG_SUMS, forge
from tillproof.providers.paypal.twin.people import account_id
from tillproof.providers.paypal.twin.state import (
    Account,
    Authorization,
    Capture,
    CaptureStatus,
    Card,
    Change,
    Checkout,
    Dispute,
    Hold,
    HoldStatus,
    Json,
    Lapse,
    Refund,
    Unit,
)

UNFINISHED_LIFETIME = timedelta(hours=3)
HOLD_LIFETIME = timedelta(days=29)
# Assumed for orders: PayPal publishes this tolerance for authorizations only.
OVERCHARGE_LIMIT = Decimal("1.15")

_LIVE_HOLDS = (HoldStatus.CREATED, HoldStatus.PENDING)
_STANDING = (*_LIVE_HOLDS, CaptureStatus.COMPLETED, CaptureStatus.PENDING)
_CAPTURE_STATUS: dict[Outcome | None, CaptureStatus] = {
    Outcome.PENDING: CaptureStatus.PENDING,
    Outcome.DECLINED: CaptureStatus.DECLINED,
}
_HOLD_STATUS: dict[Outcome | None, HoldStatus] = {
    Outcome.PENDING: HoldStatus.PENDING,
    Outcome.DECLINED: HoldStatus.DENIED,
}


class Ledger:
    def __init__(
        self, clock: Clock, ids: Ids, announce: Callable[[Change], None] = lambda _: None
    ) -> None:
        self.clock = clock
        self.ids = ids
        self.announce = announce
        self.checkouts: list[Checkout] = []
        self.authorizations: dict[str, Authorization] = {}
        self.captures: dict[str, Capture] = {}
        self.refunds: dict[str, Refund] = {}
        self.disputes: dict[str, Dispute] = {}
        self._by_name: dict[str, Checkout] = {}
        self._payers: dict[str, Account] = {}
        self._invoices: dict[tuple[Account, str | None], list[Capture | Hold]] = defaultdict(list)
        self._deadlines = Deadlines()

    def named(self, name: str) -> Checkout | None:
        """The checkout behind any id: its own, its token, or that of anything made from it."""
        return self._by_name.get(name)

    def new_id(self, checkout: Checkout, prefix: str = "") -> str:
        name = prefix + self.ids.upper(17 - len(prefix))
        self._by_name[name] = checkout
        return name

    def find(self, checkout_id: str, api: Api) -> Checkout | None:
        checkout = self.named(checkout_id)
        if checkout and checkout.id == checkout_id and checkout.api is api:
            return None if self._expired(checkout) else checkout
        return None

    def open(self, api: Api, intent: str, units: list[Unit]) -> Checkout:
        if api is Api.ORDERS_V2:
            checkout_id = token = self.ids.upper(17)
        else:
            checkout_id, token = f"PAYID-{self.ids.upper(24)}", f"EC-{self.ids.upper(17)}"
        checkout = Checkout(checkout_id, token, api, intent, units, self.clock.now())
        self.checkouts.append(checkout)
        self._by_name[checkout_id] = self._by_name[token] = checkout
        self._by_name[checkout.cart] = checkout
        return checkout

    def discard(self, checkout: Checkout) -> None:
        """Forgets an order that was refused in the very call that opened it."""
        if self.checkouts[-1] is not checkout:
            raise ValueError(f"{checkout.id} is not the latest order.")
        self.checkouts.pop()
        del self._by_name[checkout.id]

    def approve(self, checkout: Checkout, email: str) -> bool:
        if checkout.completed or self._expired(checkout):
            return False
        newcomer = Account(account_id(self.ids.upper(13)), email)
        checkout.payer = self._payers.setdefault(email, newcomer)
        checkout.card = None
        self._note_approval(checkout)
        return True

    def confirm_card(self, checkout: Checkout, card: Card) -> None:
        checkout.payer, checkout.card = None, card
        if not card.challenge_due:
            self._note_approval(checkout)

    def finish_challenge(self, checkout: Checkout) -> bool:
        """Approves even when the card fails 3-D Secure: reading the result is the shop's job."""
        if not (checkout.card and checkout.challenge_due) or self._expired(checkout):
            return False
        self.confirm_card(checkout, replace(checkout.card, challenge_due=False))
        return True

    def set_address(self, checkout: Checkout, address: Json) -> None:
        checkout.address = dict(address)

    def amend(self, checkout: Checkout, intent: str, units: list[Unit]) -> None:
        new_invoice = [u.invoice for u in units] != [u.invoice for u in checkout.units]
        if new_invoice and checkout.refusal == "DUPLICATE_INVOICE_ID":
            checkout.refusal = None
        if sent_address(units[0]) not in (
            None,
            sent_address(checkout.units[0]),
            checkout.address,
        ):
            checkout.address = None
        checkout.intent, checkout.units = intent, units

    def complete(self, checkout: Checkout, outcome: Outcome | None = None) -> None:
        """Captures or authorizes, as the intent says."""
        check_unfinished(checkout)
        if checkout.challenge_due:
            raise Refused("PAYER_ACTION_REQUIRED")
        if checkout.approved is None:
            raise Refused("ORDER_NOT_APPROVED")
        if outcome in REFUSAL_ISSUES:
            checkout.refusal = REFUSAL_ISSUES[outcome]
        if checkout.refusal:
            raise Refused(checkout.refusal)
        if checkout.api is Api.ORDERS_V2 and _exceeds(checkout.total, checkout.approved):
            raise Refused("PAYER_ACTION_REQUIRED")
        for unit in checkout.units:
            self.check_invoice(checkout, unit.payee, unit.invoice)

        if checkout.card and checkout.card.decline_code:
            outcome = Outcome.DECLINED
        checkout.completed = self.clock.now()
        for unit in checkout.units:
            if outcome in WRONG_SUMS:
                forge(unit, WRONG_SUMS[outcome])
            if checkout.authorizes:
                self._place_hold(checkout, unit, _HOLD_STATUS.get(outcome, HoldStatus.CREATED))
            else:
                self.add_capture(checkout, unit, unit.amount, outcome, invoice=unit.invoice)

    def complete_with_card(self, checkout: Checkout, card: Card, outcome: Outcome | None) -> None:
        """Needs no approval. A refused card is forgotten, unless its challenge is yet to come."""
        check_unfinished(checkout)
        before = checkout.payer, checkout.card, checkout.approved, checkout.refusal
        checkout.payer, checkout.card = None, card
        if card.challenge_due:
            raise Refused("PAYER_ACTION_REQUIRED")
        checkout.approved, checkout.refusal = checkout.total, None
        try:
            self.complete(checkout, outcome)
        except Refused:
            checkout.payer, checkout.card, checkout.approved, checkout.refusal = before
            raise

    def check_invoice(self, checkout: Checkout, payee: Account, invoice: str | None) -> None:
        claims = self._invoices.get((payee, invoice), [])
        # What has fallen never stands again, and a shop may send one invoice id for ever.
        claims[:] = (claim for claim in claims if claim.status in _STANDING)
        if any(claim.checkout is not checkout for claim in claims):
            raise Refused("DUPLICATE_INVOICE_ID")

    def claim_invoice(self, capture: Capture | Hold) -> None:
        invoice = capture.invoice if isinstance(capture, Capture) else capture.unit.invoice
        if invoice:
            self._invoices[capture.unit.payee, invoice].append(capture)

    def add_capture(
        self,
        checkout: Checkout,
        unit: Unit,
        amount: Money,
        outcome: Outcome | None,
        *,
        invoice: str | None,
        authorization: Authorization | None = None,
        final: bool = True,
    ) -> Capture:
        now, status = self.clock.now(), _CAPTURE_STATUS.get(outcome, CaptureStatus.COMPLETED)
        capture = Capture(
            self.new_id(checkout), checkout, unit, amount, status, now, now, invoice, authorization
        )
        capture.final = final
        unit.captures.append(capture)
        self.captures[capture.id] = capture
        self.claim_invoice(capture)
        self.announce(capture)
        return capture

    def resolve_capture(self, capture: Capture, *, succeeds: bool) -> None:
        capture.status = CaptureStatus.COMPLETED if succeeds else CaptureStatus.DECLINED
        capture.updated, capture.was_pending = self.clock.now(), True
        # A failed capture leaves its hold open again.
        self.note_deadline(capture.checkout)
        self.announce(capture)

    def add_authorization(self, hold: Hold, amount: Money) -> Authorization:
        hold.updated = self.clock.now()
        authorization = Authorization(self.new_id(hold.checkout), hold, amount, hold.updated)
        hold.authorizations.append(authorization)
        self.authorizations[authorization.id] = authorization
        if hold.status is not HoldStatus.DENIED:
            self.announce(authorization)
        return authorization

    def move_hold(self, hold: Hold, status: HoldStatus) -> None:
        hold.status, hold.updated = status, self.clock.now()
        self.announce(hold.authorizations[0])

    def note_deadline(self, checkout: Checkout) -> None:
        """Must follow whatever moves the end of an approval or of a hold."""
        if checkout.hold:
            self._deadlines.set(checkout, checkout.hold.expires)
        elif checkout.approved_at and not checkout.completed:
            self._deadlines.set(checkout, checkout.approved_at + UNFINISHED_LIFETIME)

    def expire(self) -> None:
        """Ends the approvals and the holds whose time has run out."""
        for checkout in self._deadlines.passed(self.clock.now()):
            hold = checkout.hold
            if not checkout.completed:
                self.announce(Lapse(checkout))
            elif hold and hold.status in _LIVE_HOLDS and not hold.used_up:
                self.move_hold(hold, HoldStatus.EXPIRED)

    def plant(self, like: Checkout, forgery: Forgery) -> Checkout:
        units = [
            replace(unit, details=deepcopy(unit.details), captures=[], hold=None)
            for unit in like.units
        ]
        for unit in units:
            forge(unit, forgery)
        planted = self.open(like.api, like.intent, units)
        planted.return_url, planted.cancel_url = like.return_url, like.cancel_url
        planted.details, planted.planted = deepcopy(like.details), forgery
        return planted

    def _note_approval(self, checkout: Checkout) -> None:
        checkout.approved, checkout.approved_at = checkout.total, self.clock.now()
        checkout.refusal = None
        self.note_deadline(checkout)
        self.announce(checkout)

    def _place_hold(self, checkout: Checkout, unit: Unit, status: HoldStatus) -> None:
        now = self.clock.now()
        unit.hold = Hold(checkout, unit, status, now + HOLD_LIFETIME, now)
        self.claim_invoice(unit.hold)
        self.note_deadline(checkout)
        self.add_authorization(unit.hold, unit.amount)

    def _expired(self, checkout: Checkout) -> bool:
        # Assumed: approval restarts the clock, which is the reading that refuses less.
        since = checkout.approved_at or checkout.created
        return not checkout.completed and self.clock.now() > since + UNFINISHED_LIFETIME


def check_unfinished(checkout: Checkout) -> None:
    if checkout.completed:
        raise Refused("ORDER_ALREADY_AUTHORIZED" if checkout.hold else "ORDER_ALREADY_CAPTURED")


def _exceeds(total: Money, approved: Money) -> bool:
    return total.currency != approved.currency or total.amount > approved.amount * OVERCHARGE_LIMIT


def sent_address(unit: Unit) -> object:
    return unit.details.get("item_list", {}).get("shipping_address") or unit.shipping.get("address")
