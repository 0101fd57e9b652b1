"""Reads monitors out of the store, as records that hold no secret."""

import statistics
from collections import defaultdict
from datetime import datetime
from decimal import Decimal

from sqlalchemy import func, select
from sqlalchemy.orm import Session, aliased, selectinload

from tillproof.core.checking import Check
from tillproof.core.durations import written
from tillproof.core.monitoring import (
    MonitorDetail,
    MonitorList,
    MonitorSummary,
    StepTiming,
    StoredCheck,
    StoredDelivery,
    StoredIncident,
    StoredVersion,
)
from tillproof.monitor import allowlist, heartbeat, incidents, schedule
from tillproof.monitor.wording import one_line
from tillproof.store.database import Database
from tillproof.store.queries import live_runners, named
from tillproof.store.schema import CheckRow, Delivery, Incident, Monitor, PathVersion, Recipient

_TIMED_CHECKS = 100
_OpenIncidents = dict[tuple[int, str], Incident]


def list_monitors(database: Database, now: datetime, *, gaps: bool = True) -> MonitorList:
    """`gaps` is off at the end of a single round, which may have outlasted an interval."""
    query = select(Monitor).options(selectinload(Monitor.recipients)).order_by(Monitor.name)
    with database.reading() as session:
        troubles, undelivered = _open_incidents(session), _undelivered(session)
        monitors = [
            _summary(one, troubles, undelivered, now, gaps) for one in session.scalars(query)
        ]
        return MonitorList(runners=len(live_runners(session, now)), monitors=tuple(monitors))


def describe(database: Database, name: str, now: datetime, most: int = 10) -> MonitorDetail:
    """With the newest `most` of each kind of entry, newest first."""
    with database.reading() as session:
        monitor = named(session, name)
        summary = _summary(monitor, _open_incidents(session), _undelivered(session), now)
        its_own = CheckRow.monitor_id == monitor.id
        counts = select(CheckRow.verdict, func.count()).where(its_own).group_by(CheckRow.verdict)
        cost_usd = session.scalar(select(func.sum(CheckRow.cost_usd)).where(its_own))
        checks = _checks(session, monitor, max(most, _TIMED_CHECKS))
        troubles = select(Incident).filter_by(monitor_id=monitor.id).order_by(Incident.id.desc())
        paths = select(PathVersion).filter_by(monitor_id=monitor.id).order_by(PathVersion.id.desc())
        return MonitorDetail(
            **dict(summary),
            keep_s=monitor.keep_s,
            model=one_line(monitor.model),
            cap_usd=monitor.cap_usd,
            cost_usd=cost_usd or Decimal("0.00"),
            heartbeat=heartbeat.label_of(monitor.heartbeat),
            heartbeat_error=monitor.heartbeat_error,
            verdicts={state: count for state, count in session.execute(counts) if state},
            timings=_timings(checks[:_TIMED_CHECKS]),
            checks=tuple(checks[:most]),
            incidents=tuple(
                StoredIncident.model_validate(row, from_attributes=True)
                for row in session.scalars(troubles.limit(most))
            ),
            deliveries=_deliveries(session, monitor, most),
            versions=tuple(
                StoredVersion.model_validate(row, from_attributes=True)
                for row in session.scalars(paths.limit(most))
            ),
        )


def _open_incidents(session: Session) -> _OpenIncidents:
    found = session.scalars(select(Incident).filter_by(closed=None))
    return {(incident.monitor_id, incident.subject): incident for incident in found}


def _undelivered(session: Session) -> dict[int, int]:
    """Alerts that have failed, unless their recipient has had a later one since."""
    later = aliased(Delivery)
    is_overtaken = select(later).where(
        later.recipient_id == Delivery.recipient_id, later.id > Delivery.id, later.state == "sent"
    )
    query = select(Recipient.monitor_id, func.count()).join(Delivery)
    query = query.where(Delivery.state.in_(("waiting", "abandoned")), Delivery.error != "")
    rows = session.execute(query.where(~is_overtaken.exists()).group_by(Recipient.monitor_id))
    return {row[0]: row[1] for row in rows}


def _summary(
    monitor: Monitor,
    troubles: _OpenIncidents,
    undelivered: dict[int, int],
    now: datetime,
    gaps: bool = True,
) -> MonitorSummary:
    status, detail = _status(monitor, troubles, now, gaps)
    return MonitorSummary.model_validate(
        {
            "name": monitor.name,
            "url": one_line(monitor.url),
            "status": status,
            "state": monitor.state,
            "detail": detail,
            "every_s": monitor.every_s,
            "checked": monitor.checked,
            "due": None if monitor.paused else monitor.due,
            "version": monitor.version,
            "recipients": [recipient.label for recipient in monitor.recipients],
            "undelivered": undelivered.get(monitor.id, 0),
            "allowlist": allowlist.judge(monitor, now),
        }
    )


def _status(
    monitor: Monitor, troubles: _OpenIncidents, now: datetime, gaps: bool
) -> tuple[str, str]:
    incident = troubles.get((monitor.id, incidents.CHECKOUT))
    last = f" It was {monitor.state} when last checked." if monitor.state else ""
    if monitor.paused:
        return "paused", last.strip() if incident else ""
    if gaps and (monitor.rounds or monitor.watched) and schedule.is_overdue(monitor, now):
        late = written((now - monitor.due).total_seconds())
        return "stopped", f"Checks have stopped running: one was due {late} ago.{last}"
    if stopped := troubles.get((monitor.id, incidents.CHECKS)):
        return "stopped", f"Checks have stopped running: {monitor.error or stopped.cause}{last}"
    if monitor.errors:
        return "error", f"The shop could not be checked: {monitor.error}"
    if monitor.version is None and not incident:
        return "learning", "Its path is yet to be discovered."
    if incident:
        lasted = written((now - incident.opened).total_seconds())
        return incident.trouble, f"For {lasted}, at {incident.step}: {incident.cause}"
    if schedule.is_waiting_long(monitor, now):
        late = written((now - monitor.due).total_seconds())
        return monitor.state or "new", f"Its check is {late} late: the runners are busy."
    return monitor.state or "new", ""


def _checks(session: Session, monitor: Monitor, most: int) -> list[StoredCheck]:
    query = select(CheckRow).filter_by(monitor_id=monitor.id)
    rows = session.scalars(query.order_by(CheckRow.started.desc(), CheckRow.id.desc()).limit(most))
    return [
        StoredCheck.model_validate(
            {name: getattr(row, name) for name in StoredCheck.model_fields}
            | {"report": row.report and Check.model_validate_json(row.report)}
        )
        for row in rows
    ]


def _timings(checks: list[StoredCheck]) -> tuple[StepTiming, ...]:
    """Of the steps of the last check that got through."""
    passed = [c.report for c in checks if c.report and c.result in ("up", "degraded")]
    seconds = defaultdict(list)
    for report in passed:
        for place, step in enumerate(report.steps):
            seconds[place, step.step].append(step.seconds)
    return tuple(
        StepTiming(
            step=step.step, last_s=step.seconds, median_s=statistics.median(seconds[at, step.step])
        )
        for at, step in enumerate(passed[0].steps if passed else ())
    )


def _deliveries(session: Session, monitor: Monitor, most: int) -> tuple[StoredDelivery, ...]:
    query = select(Delivery).join(Recipient).where(Recipient.monitor_id == monitor.id)
    return tuple(
        StoredDelivery(
            title=delivery.alert.title,
            raised=delivery.alert.raised,
            recipient=delivery.recipient.label,
            state=delivery.state,
            attempts=delivery.attempts,
            error=delivery.error,
        )
        for delivery in session.scalars(query.order_by(Delivery.id.desc()).limit(most))
    )
