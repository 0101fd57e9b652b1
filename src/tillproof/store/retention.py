"""Deletes what is older than its monitor's limit."""

from datetime import datetime, timedelta

from sqlalchemy import delete, exists, select

from tillproof.store.database import Database
from tillproof.store.schema import Alert, CheckRow, Incident, Monitor, PathVersion, Runner

_CHECKS_AT_ONCE = 2000
_VERSIONS_ALWAYS_KEPT = 10


def prune(database: Database, now: datetime) -> None:
    """An open incident stays, however old, and so does the check that an alert shows."""
    with database.reading() as session:
        limits = session.execute(select(Monitor.id, Monitor.keep_s, Monitor.version)).all()
    for monitor_id, keep_s, version in limits:
        limit = now - timedelta(seconds=keep_s)
        with database.writing() as session:
            session.execute(
                delete(Incident).where(Incident.monitor_id == monitor_id, Incident.closed < limit)
            )
            session.execute(
                delete(PathVersion).where(
                    PathVersion.monitor_id == monitor_id,
                    PathVersion.saved < limit,
                    PathVersion.number <= (version or 0) - _VERSIONS_ALWAYS_KEPT,
                )
            )
        _prune_checks(database, monitor_id, limit)
    with database.writing() as session:
        session.execute(delete(Runner).where(Runner.seen < now - timedelta(days=1)))


def _prune_checks(database: Database, monitor_id: int, limit: datetime) -> None:
    """In short transactions, so that results can be saved in between."""
    old = select(CheckRow.id).where(
        CheckRow.monitor_id == monitor_id,
        CheckRow.started < limit,
        ~exists().where(Alert.check_id == CheckRow.id),
    )
    while True:
        with database.writing() as session:
            batch = session.scalars(old.limit(_CHECKS_AT_ONCE)).all()
            session.execute(delete(CheckRow).where(CheckRow.id.in_(batch)))
        if len(batch) < _CHECKS_AT_ONCE:
            return
