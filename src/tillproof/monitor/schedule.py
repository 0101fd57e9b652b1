"""Which monitors get a job now, and which have gone without one for too long."""

import uuid
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import func, select, update

from tillproof.core.durations import moment, written
from tillproof.core.monitoring import Happening, Stage
from tillproof.monitor import incidents, rounds
from tillproof.store.database import Database
from tillproof.store.queries import locked
from tillproof.store.schema import Incident, Monitor

PATIENCE = timedelta(minutes=3)
_PUNCTUAL = timedelta(seconds=5)
_ACTIVE = Monitor.paused.is_(False)


@dataclass(frozen=True)
class Job:
    id: str
    monitor_id: int
    stage: Stage


def claim_due(database: Database, now: datetime, only: Collection[int] | None = None) -> list[Job]:
    """A monitor has at most one job, so its checks neither overlap nor pile up.

    `only` is for a runner that does not stay, and so promises no further checks.
    """
    due = select(Monitor).where(_ACTIVE, Monitor.job_id.is_(None), Monitor.due <= now)
    due = due if only is None else due.where(Monitor.id.in_(only))
    with database.reading() as session:
        if not session.scalar(due.limit(1)):
            return []
    jobs = []
    with database.writing() as session:
        for monitor in session.scalars(due.order_by(Monitor.due).with_for_update(skip_locked=True)):
            if monitor.round_began is None:
                # Counted from when it was due, or each round would start a little later.
                monitor.round_began = monitor.due if now - monitor.due < _PUNCTUAL else now
            monitor.job_id, monitor.busy = uuid.uuid4().hex, now
            monitor.watched = monitor.watched or only is None
            jobs.append(Job(monitor.job_id, monitor.id, monitor.stage))
    return jobs


def claimed(database: Database) -> list[Job]:
    query = select(Monitor.job_id, Monitor.id, Monitor.stage).order_by(Monitor.due)
    with database.reading() as session:
        rows = session.execute(query.where(Monitor.job_id.is_not(None)))
        return [Job(job_id or "", monitor_id, stage) for job_id, monitor_id, stage in rows]


def still_wanted(database: Database, job_ids: Collection[str]) -> set[str]:
    with database.reading() as session:
        wanted = session.scalars(select(Monitor.job_id).where(Monitor.job_id.in_(job_ids)))
        return set(filter(None, wanted))


def is_waiting_long(monitor: Monitor, now: datetime) -> bool:
    began = monitor.round_began if monitor.job_id and monitor.stage == "check" else None
    return began is not None and now - began > PATIENCE


def backlog(database: Database, now: datetime, running: Collection[str]) -> str:
    """What to say if more falls due than the runners get done. That is no incident of any shop."""
    query = select(func.count(), func.min(Monitor.round_began)).where(
        Monitor.job_id.is_not(None),
        Monitor.job_id.not_in(running),
        Monitor.stage == "check",
        Monitor.round_began < now - PATIENCE,
    )
    with database.reading() as session:
        count, since = session.execute(query).one()
    if not since:
        return ""
    return (
        f"{count} check{' is' if count == 1 else 's are'} late, by up to "
        f"{written((now - since).total_seconds())}. Each gets its turn. "
        "To keep up, add a runner or give the monitors a longer --every."
    )


def release(database: Database, job_id: str) -> None:
    """Its stage is due again, and whatever the job still brings is dropped."""
    with database.writing() as session:
        session.execute(update(Monitor).where(Monitor.job_id == job_id).values(job_id=None))


def note_progress(database: Database, now: datetime) -> None:
    """A job that runs long, or waits its turn at a working runner, has not stopped."""
    with_job = select(Monitor.id).where(Monitor.job_id.is_not(None))
    with database.writing() as session:
        free = session.scalars(with_job.with_for_update(skip_locked=True)).all()
        session.execute(update(Monitor).where(Monitor.id.in_(free)).values(busy=now))


def make_all_due(database: Database, now: datetime) -> dict[int, int]:
    """How many rounds each active monitor has had, by its id."""
    with database.writing() as session:
        query = select(Monitor).where(_ACTIVE).order_by(Monitor.id).with_for_update()
        monitors = session.scalars(query).all()
        for monitor in monitors:
            if is_overdue(monitor, now):
                _forget_round(monitor)
            monitor.due = now
        return {monitor.id: monitor.rounds for monitor in monitors}


def unfinished(database: Database, rounds_before: dict[int, int]) -> set[int]:
    with database.reading() as session:
        counts = session.execute(select(Monitor.id, Monitor.rounds).where(_ACTIVE))
        return {number for number, count in counts if rounds_before.get(number) == count}


def is_overdue(monitor: Monitor, now: datetime) -> bool:
    return not monitor.paused and now - max(monitor.due, monitor.busy or monitor.due) > PATIENCE


def notice_gaps(database: Database, now: datetime) -> list[Happening]:
    """Must come before claiming, which would hide the time in which no runner was alive."""
    late = select(Monitor).where(_ACTIVE, Monitor.watched, Monitor.due < now - PATIENCE)
    late = late.where(Monitor.busy.is_(None) | (Monitor.busy < now - PATIENCE))
    known = select(Incident.monitor_id).filter_by(subject=incidents.CHECKS, closed=None)
    late = late.where(Monitor.id.not_in(known) | (Monitor.tries > 0))
    with database.reading() as session:
        numbers = [monitor.id for monitor in session.scalars(late) if is_overdue(monitor, now)]
    happenings = []
    for number in numbers:
        with database.writing() as session:
            if (monitor := locked(session, number)) and is_overdue(monitor, now):
                _forget_round(monitor)
                cause = f"No runner carried out the check that was due at {moment(monitor.due)}."
                happenings += [
                    Happening(at=now, monitor=monitor.name, kind="alert", text=alert.title)
                    for alert in incidents.stop(session, monitor, cause, monitor.due, now)
                ]
    return happenings


def _forget_round(monitor: Monitor) -> None:
    """A failure from before a gap is too old to be the first of two."""
    rounds.start_over(monitor)
    monitor.job_id = None
