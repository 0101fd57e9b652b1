"""Follows up what nobody is waiting for: events, abandoned work and fulfilment."""

from collections.abc import Mapping
from contextlib import suppress

from sqlalchemy import select

from tillproof.core.errors import InputError, TillproofError
from tillproof.core.gateway import Event, Gateway, NoAnswer
from tillproof.core.record import Record
from tillproof.guard import agenda, arguments, booking, schema
from tillproof.guard.books import Books, Page, logger
from tillproof.guard.collecting import Collector, unattended
from tillproof.guard.commitment import Commitment, State
from tillproof.guard.errors import ForgedEventError, UnavailableError, UnresolvedError
from tillproof.guard.reader import Reader
from tillproof.guard.refunding import Refunder

LARGEST_EVENT_BYTES = 1_000_000


class Sweep(Record):
    looked_at: int
    changed: tuple[Commitment, ...]
    failed: dict[str, str]
    """Why each of these has to wait for a later sweep."""


class Follower:
    def __init__(
        self,
        books: Books,
        gateway: Gateway,
        reader: Reader,
        collector: Collector,
        refunder: Refunder,
    ) -> None:
        self._books = books
        self._gateway = gateway
        self._reader = reader
        self._collector = collector
        self._refunder = refunder

    def receive(self, headers: Mapping[str, str], body: bytes) -> Commitment | None:
        try:
            event = self._verified(headers, body)
            if event is None or not arguments.could_be_stored(event.id):
                raise ForgedEventError(f"{self._gateway.name} did not sign this event.")
            return self._handle(event)
        except NoAnswer as lost:
            raise UnavailableError(f"{lost}.", "The event is wanted again.") from None

    def sweep(self, limit: int) -> Sweep:
        table, now = schema.commitments.c, schema.stored_time(self._books.now())
        query = select(table.id).where(table.look_at <= now).order_by(table.look_at).limit(limit)
        with self._books.reading() as page:
            due = page.connection.scalars(query).all()
        changed, failed = [], {}
        for commitment_id in due:
            with self._books.reading() as page:
                before, was_due = page.get(commitment_id), page.look_at(commitment_id)
            try:
                self._look(before)
            except Exception as error:  # One purchase's trouble must not hold up the others.
                failed[commitment_id] = str(error) or type(error).__name__
                if not isinstance(error, NoAnswer | TillproofError):
                    logger.exception("Purchase %s could not be swept.", commitment_id)
            with self._books.writing() as page:
                after = page.get(commitment_id)
                if page.look_at(commitment_id) == was_due:  # Otherwise an event has come since.
                    at = agenda.next_look(after, page.now, again=commitment_id in failed)
                    page.set_look_at(commitment_id, at)
            if _outcome(after) != _outcome(before):
                changed.append(after)
        self._books.expire_overdue()  # That needs no answer from the provider.
        return Sweep(looked_at=len(due), changed=tuple(changed), failed=failed)

    def fulfilled(self, name: str) -> Commitment:
        """The latest state, after `on_paid` has had its turn if that is owed."""
        commitment, on_paid = self._books.get(name), self._books.hooks.on_paid
        if not (on_paid and _is_owed(commitment)):
            return commitment
        with self._books.database.lock(f"{commitment.id}-paid", 0) as held:
            if not (held and _is_owed(commitment := self._books.get(name))):
                return commitment
            try:
                on_paid(commitment)
            except Exception:  # The money is booked, whatever becomes of the mail.
                logger.exception("on_paid failed for %s, and will be called again.", commitment.id)
                return commitment
            return self._books.change(name, lambda latest: latest.but(fulfilment_due=False))

    def _verified(self, headers: Mapping[str, str], body: bytes) -> Event | None:
        if len(body) > LARGEST_EVENT_BYTES:
            return None
        try:
            return self._gateway.verified(headers, body)
        except InputError as unset:
            raise UnavailableError(unset.message, unset.hint) from None

    def _handle(self, event: Event) -> Commitment | None:
        with self._books.reading() as page:
            subjects, is_new = _subjects(page, event), _is_new(page, event)
        if not subjects:
            return None
        commitment_id = subjects[0][0]
        if is_new:
            try:
                current = self._books.get(commitment_id).payment_id
                for owner, payment_id in subjects:
                    if owner == commitment_id and payment_id not in (None, current):
                        self._reader.refresh(commitment_id, payment_id)
                self._carry_on(commitment_id)
            except NoAnswer:
                with self._books.writing() as page:
                    page.set_look_at(commitment_id, page.now)
                raise
            self._count(event, commitment_id)
        return self.fulfilled(commitment_id)

    def _count(self, event: Event, commitment_id: str) -> None:
        with self._books.writing() as page:
            if _is_new(page, event):
                row = {"id": event.id, "at": schema.stored_time(page.now)}
                page.connection.execute(schema.events.insert(), row)
                page.note(commitment_id, self._gateway.name, f"Sent {event.kind}, as {event.id}.")
                # A read can lag behind its event, so the sweeper looks once more.
                page.set_look_at(commitment_id, page.now)

    def _carry_on(self, commitment_id: str) -> Commitment:
        # No waiting for a lock: its holder may be in a call that ends only once we have answered.
        with suppress(UnresolvedError):
            return self._collector.carry_on(commitment_id, unattended, wait_s=0)
        return self._books.get(commitment_id)

    def _look(self, commitment: Commitment) -> None:
        try:
            self._refunder.carry_on(self._carry_on(commitment.id), wait_s=0)
            for payment_id, given_up_at in commitment.given_up.items():
                if (age := self._books.now() - given_up_at) >= booking.QUIET:
                    self._reader.refresh(commitment.id, payment_id)
                if age >= booking.PAYMENT_LIFETIME:
                    self._stop_watching(commitment.id, payment_id)
        finally:
            self.fulfilled(commitment.id)

    def _stop_watching(self, commitment_id: str, payment_id: str) -> None:
        def edit(latest: Commitment) -> Commitment:
            others = {name: at for name, at in latest.given_up.items() if name != payment_id}
            return latest.but(given_up=others)

        self._books.change(commitment_id, edit)


def _subjects(page: Page, event: Event) -> list[tuple[str, str | None]]:
    """Commitments with their payments. An invoice id comes last, as anybody can use one."""
    names = [name for name in event.names if arguments.could_be_stored(name)]
    known, own = schema.names.c, schema.commitments.c
    by_name = select(known.commitment_id, known.payment_id).where(known.name.in_(names)).distinct()
    by_invoice = page.connection.scalars(select(own.id).where(own.id.in_(names))).all()
    found = [(owner, payment_id) for owner, payment_id in page.connection.execute(by_name)]
    return [*found, *((owner, None) for owner in by_invoice)]


def _is_new(page: Page, event: Event) -> bool:
    query = select(schema.events.c.id).where(schema.events.c.id == event.id)
    return page.connection.scalar(query) is None


def _is_owed(commitment: Commitment) -> bool:
    return commitment.fulfilment_due and commitment.state is State.PAID


def _outcome(commitment: Commitment) -> tuple[object, ...]:
    refunds = [refund.state for refund in commitment.refunds]
    return commitment.state, commitment.refunded, commitment.refunding, refunds
