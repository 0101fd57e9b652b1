"""The desk's two ways to PayPal: one that can lose a reply, and one that leads nowhere."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from decimal import Decimal
from typing import NoReturn

from tillproof.core.gateway import Evidence, NoAnswer, Refusal
from tillproof.core.terms import Terms
from tillproof.desk.records import Backend
from tillproof.guard import PayPal
from tillproof.providers.paypal import currencies

REHEARSAL_WAIT = timedelta(minutes=10)
"""How long a rehearsal is left to the owner, before the sweeper takes it for abandoned."""


class RehearsingPayPal(PayPal):
    """Really sends a capture, and drops the answer, once for each purchase that it is armed for."""

    def __init__(
        self,
        client_id: str,
        secret: str,
        *,
        merchant_id: str,
        url: str | None,
        now: Callable[[], datetime],
    ) -> None:
        super().__init__(client_id, secret, merchant_id=merchant_id, environment="sandbox", url=url)
        self._now = now
        self._armed: set[str] = set()
        self._silent_until: dict[str, datetime] = {}

    def arm(self, commitment_id: str, *, on: bool) -> None:
        (self._armed.add if on else self._armed.discard)(commitment_id)

    def is_armed(self, commitment_id: str) -> bool:
        return commitment_id in self._armed

    def is_silent(self, payment_id: str | None) -> bool:
        until = self._silent_until.get(payment_id or "")
        return until is not None and self._now() < until

    def end_silence(self, payment_id: str | None) -> None:
        self._silent_until.pop(payment_id or "", None)

    def collect(self, payment_id: str, terms: Terms, request_id: str) -> Evidence | None:
        if terms.id not in self._armed:
            return super().collect(payment_id, terms, request_id)
        self._armed.discard(terms.id)
        # Any reading would end the rehearsal: the sweeper's, or that of a reloaded return.
        self._silent_until[payment_id] = self._now() + REHEARSAL_WAIT
        with suppress(Refusal):
            super().collect(payment_id, terms, request_id)
        raise NoAnswer("The desk dropped PayPal's reply to the capture, as a rehearsal")

    def read(self, payment_id: str) -> Evidence | None:
        shown = super().read(payment_id)
        if self.is_silent(payment_id):  # Asked afterwards, as the capture may have overtaken it.
            raise NoAnswer("The rehearsal is waiting for the owner")
        return shown


class NoLine:
    """Enough of a gateway to quote with. It has no credentials, and no address to call."""

    name = PayPal.name

    def __init__(self, merchant: Callable[[], str | None]) -> None:
        self._merchant = merchant

    @staticmethod
    def usual_merchant(backend: Backend) -> str | None:
        from tillproof.providers.paypal.twin.state import MERCHANT

        return MERCHANT.id if backend == "twin" else None

    @property
    def merchant_id(self) -> str:
        return self._merchant() or ""

    def smallest_amount(self, currency: str) -> Decimal | None:
        return currencies.smallest_amount(currency) if currency in currencies.CURRENCIES else None

    def _refuse(self, *_given: object, **_named: object) -> NoReturn:
        raise NoAnswer("This process has no line to PayPal")

    open = read = read_movement = collect = capture = void = refund = verified = _refuse
