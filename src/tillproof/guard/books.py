"""Loads and saves commitments. One transaction holds a change, its log and the shop's part."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from sqlalchemy import ColumnElement, Connection, select

from tillproof.guard import agenda, arguments, booking, schema, story
from tillproof.guard.commitment import OPEN, UNRESOLVED, Commitment, Entry, State
from tillproof.guard.database import Database
from tillproof.guard.errors import NotFoundError, SoldOutError, unresolved
from tillproof.guard.hooks import Hooks
from tillproof.guard.schema import commitments, stored_time, to_minor

logger = logging.getLogger("tillproof.guard")

GUARD = "guard"
"""The actor of whatever no person did."""

_MONEY_HAS_MOVED = (State.PENDING, State.AUTHORIZED, State.PAID)
_EXPIRED_AT_ONCE = 200


class Books:
    def __init__(self, database: Database, hooks: Hooks, now: Callable[[], datetime]) -> None:
        self.database = database
        self.hooks = hooks
        self.now = now

    @contextmanager
    def reading(self) -> Iterator["Page"]:
        with self.database.reading() as connection:
            yield Page(connection, self.hooks, self.now())

    @contextmanager
    def writing(self) -> Iterator["Page"]:
        with self.database.writing() as connection:
            yield Page(connection, self.hooks, self.now())

    def get(self, name: str) -> Commitment:
        with self.reading() as page:
            return page.get(name)

    def change(
        self, name: str, edit: Callable[[Commitment], Commitment], by: str = GUARD, note: str = ""
    ) -> Commitment:
        with self.writing() as page:
            before = page.get(name)
            return page.save(before, edit(before), by, note)

    def expire_overdue(self) -> None:
        """Frees their budget and their stock, whether or not a sweeper is running."""
        columns = commitments.c
        overdue = columns.state.in_(OPEN) & (columns.expires_at <= stored_time(self.now()))
        with self.reading() as page:
            if not page.where(overdue, 1):
                return
        with self.writing() as page:
            for before in page.where(overdue, _EXPIRED_AT_ONCE):
                try:
                    with page.connection.begin_nested():
                        page.save(before, booking.if_overdue(before, page.now), GUARD)
                except Exception:  # A hook that fails for one must not stop everybody's purchases.
                    logger.exception("Purchase %s could not be expired.", before.id)


class Page:
    """The books, within one transaction."""

    def __init__(self, connection: Connection, hooks: Hooks, now: datetime) -> None:
        self.connection = connection
        self.now = now
        self._hooks = hooks

    def get(self, name: str) -> Commitment:
        """By its own id, or any of the provider's."""
        if arguments.could_be_stored(name):
            if found := self.where(commitments.c.id == name, 1):
                return found[0]
            owner = select(schema.names.c.commitment_id).where(schema.names.c.name == name)
            if found := self.where(commitments.c.id == owner.scalar_subquery(), 1):
                return found[0]
        raise NotFoundError(f"There is no purchase {name!r:.60}.")

    def where(self, condition: ColumnElement[bool], limit: int | None = None) -> list[Commitment]:
        """Newest first."""
        query = select(commitments.c.document).where(condition).limit(limit)
        documents = self.connection.scalars(query.order_by(commitments.c.created_at.desc())).all()
        return [Commitment.model_validate_json(document) for document in documents]

    def check_buyer_is_clear(self, buyer: str) -> None:
        theirs = (commitments.c.buyer == buyer) & commitments.c.state.in_(UNRESOLVED)
        if found := self.where(theirs, 1):
            raise unresolved(found[0])

    def save(
        self, before: Commitment | None, after: Commitment, by: str, note: str = ""
    ) -> Commitment:
        if after == before:
            return after
        after = self._with_stock(before, after).but(version=after.version + 1, changed_at=self.now)
        if self._hooks.on_paid is None:
            after = after.but(fulfilment_due=False)
        self._write(before, after)
        was, lines = before.state if before else None, story.of_change(before, after, note)
        for line in lines:
            self.note(after.id, by, line, was, after.state)
            was = after.state
        if self._hooks.on_change and lines:
            self._hooks.on_change(self.connection, before, after)
        return after

    def note(
        self,
        subject: str,
        by: str,
        text: str,
        before: State | None = None,
        after: State | None = None,
    ) -> None:
        states = {"state_before": before, "state_after": after}
        row = {"subject": subject, "at": stored_time(self.now), "actor": by, "note": text}
        self.connection.execute(schema.log.insert(), row | states)

    def entries(self, subject: str) -> list[Entry]:
        query = select(schema.log).where(schema.log.c.subject == subject)
        return [
            Entry(
                at=row.at.replace(tzinfo=UTC),
                by=row.actor,
                before=row.state_before,
                after=row.state_after,
                note=row.note,
            )
            for row in self.connection.execute(query.order_by(schema.log.c.number))
        ]

    def look_at(self, commitment_id: str) -> datetime | None:
        query = select(commitments.c.look_at).where(commitments.c.id == commitment_id)
        at: datetime | None = self.connection.scalar(query)
        return at and at.replace(tzinfo=UTC)

    def set_look_at(self, commitment_id: str, at: datetime | None) -> None:
        update = commitments.update().where(commitments.c.id == commitment_id)
        self.connection.execute(update, {"look_at": at and stored_time(at)})

    def _with_stock(self, before: Commitment | None, after: Commitment) -> Commitment:
        stock, needed = self._hooks.stock, self._hooks.needs_stock(after)
        if stock is None or needed == after.holds_stock:
            return after
        if not needed:
            stock.release(self.connection, after)
            return after.but(holds_stock=False)
        if before and before.paid_at:
            return after  # It was sold before the shop gave the guard a stock to keep.
        try:
            with self.connection.begin_nested():
                stock.reserve(self.connection, after)
        except SoldOutError as refusal:
            if not before or before.state is State.REVIEW or after.state not in _MONEY_HAS_MOVED:
                raise
            unsold = after.but(paid_at=None, fulfilment_due=False, accepted=())
            return booking.to_review(booking.with_problems(unsold, refusal.message))
        return after.but(holds_stock=True)

    def _write(self, before: Commitment | None, after: Commitment) -> None:
        due = self.now if agenda.is_under_way(after) else agenda.next_look(after, self.now)
        look_at = min(filter(None, (due, self.look_at(after.id))), default=None)
        sums = {name: getattr(after, name) for name in ("amount", "refunded", "refunding", "held")}
        row = {
            **{f"{name}_minor": to_minor(amount, after.currency) for name, amount in sums.items()},
            **after.model_dump(include={"buyer", "reference", "currency", "budget", "payment_id"}),
            "state": after.state.value,
            "created_at": stored_time(after.created_at),
            "expires_at": stored_time(after.expires_at),
            "look_at": look_at and stored_time(look_at),
            "document": after.model_dump_json(),
        }
        if before is None:
            self.connection.execute(commitments.insert(), {"id": after.id, **row})
            return
        self.connection.execute(commitments.update().where(commitments.c.id == after.id), row)
        self._write_names(after, _names_of(after) - _names_of(before))
        if after.refunds != before.refunds:
            self._write_refunds(after)

    def _write_names(self, commitment: Commitment, new: set[str]) -> None:
        for name in new:
            self.connection.execute(schema.names.delete().where(schema.names.c.name == name))
            owner = {"commitment_id": commitment.id, "payment_id": commitment.payment_id or name}
            if commitment.evidence and name != commitment.payment_id:
                owner["payment_id"] = commitment.evidence.payment_id
            self.connection.execute(schema.names.insert(), {"name": name, **owner})

    def _write_refunds(self, commitment: Commitment) -> None:
        table = schema.refunds
        self.connection.execute(table.delete().where(table.c.commitment_id == commitment.id))
        for refund in commitment.refunds:
            row = refund.model_dump(include={"id", "role", "state", "currency"})
            row["amount_minor"] = to_minor(refund.amount, refund.currency)
            row |= {"commitment_id": commitment.id, "at": stored_time(refund.at)}
            self.connection.execute(table.insert(), row)


def _names_of(commitment: Commitment) -> set[str]:
    shown = commitment.evidence
    movements = (*shown.authorizations, *shown.captures, *shown.refunds) if shown else ()
    return set(filter(None, (commitment.payment_id, *(each.id for each in movements))))
