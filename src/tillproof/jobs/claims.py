"""Every change that a worker makes to a job. Only the attempt that holds a job can end it."""

import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import timedelta

from sqlalchemy import ColumnElement, delete, select, text, update
from sqlalchemy.orm import Session

from tillproof.core.errors import InputError, TillproofError
from tillproof.core.jobs import Progress
from tillproof.jobs import roster
from tillproof.store import runs
from tillproof.store.database import Database
from tillproof.store.job_tables import JobRow, WorkerRow
from tillproof.store.runs import Bundle, storable

MOST_TRIES = 3
KEPT = timedelta(days=30)
_LONGEST_ERROR = 4000
_RUNNING = JobRow.state == "running"


@contextmanager
def writing(database: Database) -> Iterator[Session]:
    with database.writing() as session:
        if roster.is_shared(session):  # Or a machine that vanishes would keep its locks for hours.
            session.execute(text("SET LOCAL idle_in_transaction_session_timeout = '120s'"))
        yield session


def waiting(session: Session, shop_keys: Collection[str]) -> list[tuple[int, str | None, int]]:
    """The id, shop and tries of each.

    The oldest come first, but searches last, since somebody may be watching a proof.
    """
    can_do = (JobRow.kind == "scan") | JobRow.shop_key.in_(shop_keys)
    query = select(JobRow.id, JobRow.shop_key, JobRow.tries).where(
        JobRow.state == "waiting", can_do
    )
    rows = session.execute(query.order_by(JobRow.kind == "search", JobRow.id))
    return [(number, key, tries) for number, key, tries in rows]


def held_by(session: Session, worker: str) -> set[str | None]:
    return set(session.scalars(select(JobRow.attempt).where(_RUNNING, JobRow.worker == worker)))


def claim(session: Session, number: int, worker: str, attempt: str) -> JobRow | None:
    query = select(JobRow).filter_by(id=number, state="waiting").with_for_update(skip_locked=True)
    if row := session.scalar(query):
        row.state, row.worker, row.attempt = "running", worker, attempt
        row.started, row.tries = roster.now(session), row.tries + 1
    return row


def show(session: Session, attempt: str, progress: Progress) -> None:
    fields = progress.model_dump(mode="json")
    played = json.dumps(fields.pop("played"))
    row = update(JobRow).where(_RUNNING, JobRow.attempt == attempt)
    session.execute(row.values(progress=json.dumps(fields), played=played))


def finish(session: Session, attempt: str, bundle: Bundle | None, shard: bytes | None) -> bool:
    """False if the job is no longer this attempt's, and then nothing is stored."""
    if not (row := _held(session, attempt)):
        return False
    if bundle:
        runs.add(session, bundle)
        row.run = bundle.summary.id
    row.state, row.ended = "done", roster.now(session)
    row.shard, row.awaits_merging = shard, shard is not None
    return True


def fail(session: Session, attempt: str, error: TillproofError) -> bool:
    if row := _held(session, attempt):
        _fail(session, row, str(error))
        row.is_bad_input = isinstance(error, InputError)
    return row is not None


def lose(session: Session, which: ColumnElement[bool], cause: str | None) -> list[JobRow]:
    """They wait again, unless that was their last try. Without a cause, the try does not count."""
    query = select(JobRow).where(_RUNNING, which).order_by(JobRow.id)
    rows = list(session.scalars(query.with_for_update(skip_locked=True)))
    for row in rows:
        if cause is None:
            row.tries -= 1
        if cause and row.tries >= MOST_TRIES:
            _fail(session, row, f"It was lost {row.tries} times. The last time, {cause}.")
        else:
            row.state, row.started, row.worker, row.attempt = "waiting", None, None, None
            again = Progress(text=f"Waiting again, since {cause or 'its worker gave it back'}.")
            row.progress, row.played = again.model_dump_json(exclude={"played"}), "[]"
    return rows


def lose_those_of_the_dead(session: Session) -> list[JobRow]:
    alive = select(WorkerRow.name).where(WorkerRow.alive_until > roster.now(session))
    return lose(session, JobRow.worker.not_in(alive), "its worker died")


def prune(session: Session) -> None:
    limit = roster.now(session) - KEPT
    is_recent = JobRow.ended.is_(None) | (JobRow.ended > limit) | JobRow.awaits_merging
    old = select(JobRow.batch).where(JobRow.ended <= limit)
    old_batches = old.except_(select(JobRow.batch).where(is_recent))
    session.execute(delete(JobRow).where(JobRow.batch.in_(old_batches)))
    session.execute(delete(WorkerRow).where(WorkerRow.alive_until < limit))


def _held(session: Session, attempt: str) -> JobRow | None:
    query = select(JobRow).where(_RUNNING, JobRow.attempt == attempt)
    return session.scalar(query.with_for_update())


def _fail(session: Session, row: JobRow, cause: str) -> None:
    row.state, row.ended = "failed", roster.now(session)
    row.error = storable(cause[:_LONGEST_ERROR])
