"""Questions about monitors that more than one part asks."""

from datetime import datetime, timedelta
from decimal import Decimal

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from tillproof.core.errors import UnknownError, suggest
from tillproof.store.schema import CheckRow, Evidence, Incident, Monitor, PathVersion, Runner

SILENCE = timedelta(seconds=45)
"""A runner that has given no sign of life for so long counts as dead."""


def named(session: Session, name: str, *, lock: bool = False) -> Monitor:
    query = select(Monitor).where(Monitor.name == name)
    if name.isprintable() and (found := session.scalar(query.with_for_update() if lock else query)):
        return found
    names = session.scalars(select(Monitor.name)).all()
    hint = suggest(name, names) if names else "Add one with: tillproof monitor add PATH_OR_URL"
    raise UnknownError(f"There is no monitor {name!r}.", hint)


def locked(session: Session, monitor_id: int) -> Monitor | None:
    return session.get(Monitor, monitor_id, with_for_update=True, populate_existing=True)


def path_version(
    session: Session, monitor: Monitor, number: int | None = None
) -> PathVersion | None:
    """The newest, unless a number is given."""
    query = select(PathVersion).where(PathVersion.monitor_id == monitor.id)
    if number is not None:
        query = query.where(PathVersion.number == number)
    return session.scalar(query.order_by(PathVersion.number.desc()).limit(1))


def open_incident(session: Session, monitor: Monitor, subject: str) -> Incident | None:
    query = select(Incident).filter_by(monitor_id=monitor.id, subject=subject, closed=None)
    return session.scalar(query)


def counted_since(session: Session, monitor: Monitor, since: datetime) -> Decimal:
    recent = (CheckRow.monitor_id == monitor.id, CheckRow.started >= since)
    return session.scalar(select(func.sum(CheckRow.counted_usd)).where(*recent)) or Decimal(0)


def screenshot_of(session: Session, check_id: int | None) -> bytes | None:
    return session.scalar(select(Evidence.content).where(Evidence.check_id == check_id))


def last_screenshot(session: Session, monitor: Monitor) -> bytes | None:
    query = select(Evidence.content).join(CheckRow).where(CheckRow.monitor_id == monitor.id)
    return session.scalar(query.order_by(CheckRow.started.desc(), CheckRow.id.desc()).limit(1))


def live_runners(session: Session, now: datetime) -> set[str]:
    return set(session.scalars(select(Runner.id).where(Runner.seen > now - SILENCE)))
