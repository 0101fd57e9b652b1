"""Gives an approved commitment a payment that the buyer can approve at the provider."""

from contextlib import suppress

from tillproof.core.gateway import Gateway, NoAnswer, Opened, Refusal
from tillproof.guard import booking
from tillproof.guard.books import GUARD, Books
from tillproof.guard.commitment import CLOSED, OPEN, Commitment, State
from tillproof.guard.errors import InvalidError, StateError, UnavailableError, wrong_state
from tillproof.guard.reader import Reader


class Checkout:
    def __init__(self, books: Books, gateway: Gateway, reader: Reader) -> None:
        self._books = books
        self._gateway = gateway
        self._reader = reader

    def open(self, name: str, return_url: str | None, cancel_url: str | None) -> Commitment:
        commitment = self._checked(name)
        if commitment.state in OPEN and commitment.payment_id:
            with suppress(NoAnswer):  # The payment may have run out, or have been collected.
                self._reader.refresh(commitment.id)
            commitment = self._checked(name)
        # A second payment could be approved as well, so the first one goes on.
        if commitment.state not in OPEN or commitment.payment_id:
            return commitment
        opened = self._ask(commitment, return_url, cancel_url)

        def store(latest: Commitment) -> Commitment:
            if latest.state not in OPEN or latest.payments_opened != commitment.payments_opened:
                return latest
            return latest.moved(
                State.AWAITING_BUYER,
                payment_id=opened.payment_id,
                approval_url=opened.approval_url,
                payments_opened=latest.payments_opened + 1,
                opened_at=self._books.now(),
                evidence=None,
            )

        # No buyer sees a payment before it is stored, so a crash until then leaves nothing payable.
        return self._books.change(commitment.id, store, GUARD, f"Opened {opened.payment_id}.")

    def _checked(self, name: str) -> Commitment:
        with self._books.reading() as page:
            commitment = booking.if_overdue(page.get(name), page.now)
            page.check_buyer_is_clear(commitment.buyer)
        self._reader.check_merchant(commitment)
        if commitment.state in CLOSED:
            raise wrong_state(commitment, "paid")
        if commitment.approval is None:
            message = f"Nobody has approved purchase {commitment.id}."
            raise StateError(message, "A person approves it first.").about(commitment)
        if commitment.approval.fingerprint != commitment.fingerprint:
            message = f"The stored terms of purchase {commitment.id} are not the approved ones."
            raise StateError(message, "Cancel it, and quote again.").about(commitment)
        return commitment

    def _ask(self, commitment: Commitment, *way_back: str | None) -> Opened:
        request_id = f"{commitment.id}-open-{commitment.payments_opened + 1}"
        try:
            try:
                opened = self._gateway.open(commitment, request_id, *way_back)
            except NoAnswer:  # The same request id brings the same payment.
                opened = self._gateway.open(commitment, request_id, *way_back)
        except NoAnswer as lost:
            raise UnavailableError(f"{lost}.", "Nothing has been charged. Try again.") from None
        except Refusal as refusal:
            raise InvalidError(f"{refusal}.", "Nothing has been charged.") from None
        if opened.merchant not in (None, commitment.merchant):
            raise InvalidError(
                f"The merchant id is {commitment.merchant}, "
                f"and the credentials are those of {opened.merchant}.",
                "Correct one of them.",
            )
        return opened
