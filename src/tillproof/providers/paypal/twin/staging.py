"""Situations that a scenario sets up, and that no call to PayPal's API could."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace
from datetime import timedelta

from tillproof.core.faults import CardTrouble, News, Signature
from tillproof.core.traffic import Delivery, Message
from tillproof.providers.paypal.twin import events, people
from tillproof.providers.paypal.twin.controls import checkout_named
from tillproof.providers.paypal.twin.errors import Refused
from tillproof.providers.paypal.twin.ledger import UNFINISHED_LIFETIME, Ledger, sent_address
from tillproof.providers.paypal.twin.oauth import Tokens
from tillproof.providers.paypal.twin.state import (
    Capture,
    CaptureStatus,
    Card,
    Checkout,
    HoldStatus,
    Refund,
    RefundStatus,
)
from tillproof.providers.paypal.twin.webhooks_v1 import Webhooks

_MOMENT = timedelta(seconds=1)
_CARD = Card(name="Test Buyer", last_digits="1368", expiry="2099-12", brand="VISA")
_AUTHENTICATED = {"enrollment_status": "Y", "authentication_status": "Y"}
_CARDS = {
    CardTrouble.NONE: replace(
        _CARD, authentication={"liability_shift": "POSSIBLE", "three_d_secure": _AUTHENTICATED}
    ),
    CardTrouble.DECLINED: replace(_CARD, decline_code="5120"),
    CardTrouble.FAILS_CHALLENGE: replace(
        _CARD,
        authentication={
            "liability_shift": "NO",
            "three_d_secure": {**_AUTHENTICATED, "authentication_status": "N"},
        },
    ),
}
_OTHER_SITE = "https://another-store.example/paypal"
# The twin never sends this, so nothing is ever posted to the other site.
_NEVER_SENT = ("BILLING.PLAN.CREATED",)


class Staging:
    def __init__(
        self,
        present: Callable[[], AbstractContextManager[Ledger]],
        tokens: Tokens,
        outbox: Webhooks,
    ) -> None:
        self._present = present
        self._tokens = tokens
        self._outbox = outbox

    def lapse(self, payment: str) -> None:
        with self._open(payment) as (ledger, checkout):
            hold, past = checkout.hold, ledger.clock.now() - _MOMENT
            if hold and hold.status is HoldStatus.CREATED and not hold.used_up:
                hold.expires = past
            elif checkout.approved_at and not checkout.completed:
                if ledger.find(checkout.id, checkout.api) is None:
                    return  # It has lapsed already, and its event is published only once.
                checkout.approved_at = past - UNFINISHED_LIFETIME
            else:
                raise ValueError(f"Payment {payment} has no approval or authorization to lapse.")
            ledger.note_deadline(checkout)
            ledger.expire()

    def pay_without_the_shop(self, planted: str, email: str) -> None:
        with self._open(planted) as (ledger, checkout):
            checkout.self_captured = True
            checkout.intent = "CAPTURE" if checkout.intent.isupper() else "sale"
            ledger.approve(checkout, email)
            try:
                ledger.complete(checkout)
            except Refused as refusal:
                raise ValueError(refusal.description) from None

    def use_invoice(self, payment: str) -> None:
        with self._open(payment) as (ledger, checkout):
            if checkout.completed or checkout.units[0].invoice is None:
                raise ValueError(f"Payment {payment} has no invoice id that is still free.")
            ledger.claim_invoice(_made_up_capture(ledger, replace(checkout)))

    def approve_by_card(self, payment: str, trouble: CardTrouble) -> bool:
        with self._open(payment) as (ledger, checkout):
            if is_open := ledger.find(checkout.id, checkout.api) and not checkout.completed:
                ledger.confirm_card(checkout, _CARDS[trouble])
            return bool(is_open)

    def choose_country(self, payment: str, country: str) -> None:
        with self._open(payment) as (ledger, checkout):
            if checkout.details.get("no_shipping") or checkout.details.get("fixed_address"):
                raise ValueError("The shop lets the buyer choose no address there.")
            lines = {"address_line_1": people.STREET, "admin_area_2": people.CITY}
            ledger.set_address(
                checkout, {**lines, "postal_code": people.POSTCODE, "country_code": country}
            )

    def live_in(self, payment: str, country: str) -> None:
        with self._open(payment) as (_, checkout):
            addressed = checkout.completed or checkout.address or sent_address(checkout.units[0])
        if country != people.COUNTRY and not addressed:
            with suppress(ValueError):
                self.choose_country(payment, country)

    def counterfeit(
        self, payment: str, news: News, signature: Signature
    ) -> list[tuple[Delivery, Message]]:
        with self._open(payment) as (ledger, checkout):
            capture = (checkout.captures or [_made_up_capture(ledger, checkout)])[-1]
            capture, now = replace(capture, status=CaptureStatus.COMPLETED), ledger.clock.now()
            if news is News.PAID:
                return events.counterfeit(self._outbox, capture, signature)
            whole, done = capture.amount, RefundStatus.COMPLETED
            refund = Refund(ledger.ids.upper(17), capture, whole, done, whole, now, now, {})
            return events.counterfeit(self._outbox, refund, signature)

    @contextmanager
    def brief_tokens(self, life_s: int) -> Iterator[Callable[[], bool]]:
        tokens = self._tokens

        def expire() -> bool:
            with self._present():
                tokens.brief_life = None
            if tokens.brief:
                time.sleep(life_s)  # The shop goes by its own clock, which nothing can move.
            tokens.withdrawn = set(tokens.brief)
            return bool(tokens.brief)

        tokens.brief_life = timedelta(seconds=life_s)
        try:
            yield expire
        finally:
            tokens.brief_life, tokens.brief, tokens.withdrawn = None, set(), set()

    @contextmanager
    def other_listener(self) -> Iterator[Callable[[], bool]]:
        listeners = self._outbox.listeners
        try:
            other = listeners.register(_OTHER_SITE, _NEVER_SENT)
        except Refused as refusal:
            raise ValueError(refusal.description) from None
        try:
            yield lambda: other in listeners.all()
        finally:
            if other in listeners.all():
                listeners.remove(other)

    @contextmanager
    def _open(self, payment: str) -> Iterator[tuple[Ledger, Checkout]]:
        with self._present() as ledger:
            yield ledger, checkout_named(ledger, payment)


def _made_up_capture(ledger: Ledger, checkout: Checkout) -> Capture:
    """A capture of the whole that is in no ledger."""
    unit, now, done = checkout.units[0], ledger.clock.now(), CaptureStatus.COMPLETED
    return Capture(ledger.ids.upper(17), checkout, unit, unit.amount, done, now, now, unit.invoice)
