"""Asks the provider what has happened, and books it. It moves no money."""

from tillproof.core.gateway import KINDS, Evidence, Gateway, NoAnswer
from tillproof.guard import booking
from tillproof.guard.books import GUARD, Books
from tillproof.guard.commitment import Commitment
from tillproof.guard.errors import StateError

# Each further try needs another process to have moved the commitment on meanwhile.
MOST_TRIES = 20


class Reader:
    def __init__(self, books: Books, gateway: Gateway) -> None:
        self._books = books
        self._gateway = gateway

    def refresh(self, name: str, payment_id: str | None = None) -> Commitment:
        """The commitment as the reading left it. Its version shows whether that still holds."""
        for _ in range(MOST_TRIES):
            before = self._books.get(name)
            self.check_merchant(before)
            if (payment := payment_id or before.payment_id) is None:
                return before
            if after := self.book(before, payment, self._read(before, payment)):
                return after
        raise NoAnswer("The purchase kept changing while it was read")

    def book(
        self, before: Commitment, payment_id: str, shown: Evidence | None
    ) -> Commitment | None:
        """None if another has written since `before`, since theirs may be the newer reading."""
        after = booking.after_reading(before, payment_id, shown, self._books.now())
        if after == before:
            return before
        with self._books.writing() as page:
            if page.get(before.id).version != before.version:
                return None
            return page.save(before, after, GUARD)

    def check_merchant(self, commitment: Commitment) -> None:
        """To another account, a payment that was made looks like one that never was."""
        if commitment.merchant != self._gateway.merchant_id:
            raise StateError(
                f"Purchase {commitment.id} is for the merchant {commitment.merchant}, "
                f"and this guard is {self._gateway.merchant_id}'s.",
                "Keep each account, and the sandbox, in a database of its own.",
            ).about(commitment)

    def _read(self, commitment: Commitment, payment_id: str) -> Evidence | None:
        """A payment that held money and can no longer be read is followed by its parts."""
        shown, known = self._gateway.read(payment_id), commitment.evidence
        if shown or not (known and known.payment_id == payment_id and booking.has_charges(known)):
            return shown
        parts: dict[str, object] = {
            kind: tuple(self._gateway.read_movement(kind, each.id) for each in getattr(known, kind))
            for kind in KINDS
        }
        return known.model_copy(update=parts)
