"""Deletes what is older than its monitor's limit."""

from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, delete, exists, select

from tillproof.store.database import Database
from tillproof.store.schema import Alert, CheckRow, Incident, Monitor, PathVersion, Runner

_CHECKS_AT_ONCE = 2000
_MOST_BATCHES = 25
_VERSIONS_ALWAYS_KEPT = 10


def prune(database: Database, now: datetime) -> None:
    """An open incident stays, however old, and so does the check that an alert shows."""
    with database.reading() as session:
        limits_s = session.scalars(select(Monitor.keep_s).distinct()).all()
    newest = select(Monitor.version).where(Monitor.id == PathVersion.monitor_id).scalar_subquery()
    for keep_s in limits_s:
        limit = now - timedelta(seconds=keep_s)
        monitors = select(Monitor.id).where(Monitor.keep_s == keep_s)
        with database.writing() as session:
            session.execute(
                delete(Incident).where(Incident.monitor_id.in_(monitors), Incident.closed < limit)
            )
            session.execute(
                delete(PathVersion).where(
                    PathVersion.monitor_id.in_(monitors),
                    PathVersion.saved < limit,
                    PathVersion.number <= newest - _VERSIONS_ALWAYS_KEPT,
                )
            )
        _prune_checks(database, CheckRow.monitor_id.in_(monitors) & (CheckRow.started < limit))
    with database.writing() as session:
        session.execute(delete(Runner).where(Runner.seen < now - timedelta(days=1)))


def _prune_checks(database: Database, is_old: ColumnElement[bool]) -> None:
    """In short transactions, so that results can be saved in between. The rest can wait."""
    old = select(CheckRow.id).where(is_old, ~exists().where(Alert.check_id == CheckRow.id))
    for _ in range(_MOST_BATCHES):
        with database.writing() as session:
            batch = session.scalars(old.limit(_CHECKS_AT_ONCE)).all()
            session.execute(delete(CheckRow).where(CheckRow.id.in_(batch)))
        if len(batch) < _CHECKS_AT_ONCE:
            return
