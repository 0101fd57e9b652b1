"""Captures, authorizes and voids.

A call goes out only just after a reading that allows it, under the commitment's lock, and once it
is stored with its request id. It is crossed off only by the provider's evidence or its refusal.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Literal

from tillproof.core.gateway import Gateway, NoAnswer, Refusal
from tillproof.guard import booking, policy
from tillproof.guard.books import GUARD, Books, Page, logger
from tillproof.guard.commitment import Call, Commitment, State
from tillproof.guard.errors import SoldOutError
from tillproof.guard.reader import MOST_TRIES, Reader

Verb = Literal["collect", "capture", "void"]
Wish = Callable[[Commitment], Verb | None]
"""Which new call a commitment that has just been read should get, if any."""


def nothing_new(_commitment: Commitment) -> None:
    return None


def unattended(commitment: Commitment) -> Verb | None:
    """After a decline the buyer may have gone elsewhere, so only their return tries again."""
    return on_return(commitment) if commitment.state is State.AWAITING_BUYER else None


def on_return(commitment: Commitment) -> Verb | None:
    waits = commitment.state in (State.AWAITING_BUYER, State.DECLINED) and commitment.payment_id
    return "collect" if waits and commitment.evidence and commitment.evidence.approved else None


def to_capture(commitment: Commitment) -> Verb | None:
    return "capture" if commitment.state is State.AUTHORIZED else None


def to_void(commitment: Commitment) -> Verb | None:
    return "void" if commitment.authorization and not commitment.capture else None


class Collector:
    def __init__(self, books: Books, gateway: Gateway, reader: Reader) -> None:
        self._books = books
        self._gateway = gateway
        self._reader = reader

    def carry_on(self, name: str, wish: Wish, wait_s: float, by: str = GUARD) -> Commitment:
        """Sends at most one call. NoAnswer means that the reading before it failed."""
        seen = self._reader.refresh(name)
        if not (seen.call or wish(seen)):
            return seen
        with self._books.database.lock(seen.id, wait_s) as held:
            for _ in range(MOST_TRIES if held else 0):
                with self._books.writing() as page:
                    stored = page.get(seen.id)
                    stored = page.save(stored, booking.if_interrupted(stored), GUARD)
                    is_fresh = stored.version == seen.version
                    due = self._write_down(page, stored, wish, by) if is_fresh else None
                if due:
                    self._send(due)
                if is_fresh:
                    break
                seen = self._reader.refresh(seen.id)
        return self._books.get(seen.id)

    def _write_down(self, page: Page, seen: Commitment, wish: Wish, by: str) -> Commitment | None:
        if seen.call:
            if _opposes(wish, seen.call) or not booking.may_send_again(seen, page.now):
                return None
            times = {"sent_at": page.now, "earlier_at": seen.call.sent_at}
            call = seen.call.model_copy(update={"sends": seen.call.sends + 1, **times})
            note = f"Nothing shows of request {call.request_id}, so it is sent again."
            return page.save(seen, _calling(seen, call), GUARD, note)
        if (expired := booking.if_overdue(seen, page.now)) != seen:
            page.save(seen, expired, GUARD)
            return None
        if (verb := wish(seen)) is None:
            return None
        if verb != "void":
            page.check_buyer_is_clear(seen.buyer)
        number, word = seen.calls_made + 1, seen.intent if verb == "collect" else verb
        call = Call(verb=verb, request_id=f"{seen.id}-{word}-{number}", sends=1, sent_at=page.now)
        note = f"The payment matches the approval. Asking to {word} it, as {call.request_id}."
        note = f"Asking to void it, as {call.request_id}." if verb == "void" else note
        try:
            return page.save(seen, _calling(seen, call).but(calls_made=number), by, note)
        except SoldOutError as refusal:
            unsold = seen.without_payment(page.now).moved(State.CANCELLED, refusal.message)
            page.save(seen, unsold, GUARD)
            return None

    def _send(self, commitment: Commitment) -> None:
        call = commitment.call
        assert call is not None
        try:
            try:
                if not self._call(commitment, call):
                    self._reader.refresh(commitment.id)
                cause = "The call was accepted, and its result does not show yet"
            except Refusal as refusal:
                self._refused(commitment, call, refusal)
                return
        except NoAnswer as lost:
            cause = str(lost)
        except Exception:  # Such as a hook's. The caller would take it for a failed payment.
            logger.exception("The answer for purchase %s could not be booked.", commitment.id)
            cause = "The answer could not be booked"
        if _is_outstanding(self._books.get(commitment.id), call):
            self._books.change(commitment.id, lambda latest: _lost(latest, call, cause))

    def _call(self, commitment: Commitment, call: Call) -> bool:
        """Whether its answer was evidence enough, and has been booked."""
        payment_id, hold = commitment.payment_id, commitment.authorization
        assert payment_id is not None
        if call.verb == "collect":
            shown = self._gateway.collect(payment_id, commitment, call.request_id)
            # An answer may leave out more than a reading does.
            if not shown or policy.differences(commitment, shown):
                return False
            is_clean = policy.objection(commitment, shown) is None
            return is_clean and bool(self._reader.book(commitment, payment_id, shown))
        assert hold is not None
        if call.verb == "capture":
            self._gateway.capture(hold.id, commitment, call.request_id)
        else:
            self._gateway.void(hold.id, call.request_id)
        return False

    def _refused(self, commitment: Commitment, call: Call, refusal: Refusal) -> None:
        if call.sends > 1:  # The refusal may say nothing of the earlier sending.
            self._reader.refresh(commitment.id)

        def book(latest: Commitment) -> Commitment:
            now, earlier_at = self._books.now(), call.earlier_at
            if not _is_outstanding(latest, call):
                return latest
            if earlier_at and not refusal.is_ruling and now < earlier_at + booking.QUIET:
                unanswered = call.model_copy(update={"sent_at": earlier_at})
                return _lost(latest.but(call=unanswered), call, str(refusal))
            return booking.after_refusal(latest, refusal, now)

        self._books.change(commitment.id, book)
        if call.verb != "collect":
            with suppress(NoAnswer):  # The authorization may have run out.
                self._reader.refresh(commitment.id)


def _opposes(wish: Wish, stored: Call) -> bool:
    """Whoever asks for a void must not be the one to send a capture, nor the other way round."""
    return wish is (to_capture if stored.verb == "void" else to_void)


def _calling(commitment: Commitment, call: Call) -> Commitment:
    if call.verb == "void":  # It charges nobody, so the buyer need not wait for it.
        return commitment.but(call=call)
    return commitment.moved(State.CAPTURING, call=call)


def _is_outstanding(commitment: Commitment, call: Call) -> bool:
    return commitment.call is not None and commitment.call.request_id == call.request_id


def _lost(commitment: Commitment, call: Call, cause: str) -> Commitment:
    if not _is_outstanding(commitment, call):
        return commitment
    if call.verb == "void":
        return commitment.but(reason=f"It is not known yet whether the void went through. {cause}.")
    return commitment.moved(State.UNKNOWN, f"{cause}.")
