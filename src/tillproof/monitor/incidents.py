"""Opens and closes incidents, each with its alert. The caller holds the monitor's lock."""

from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from tillproof.core.checking import Check
from tillproof.core.monitoring import State
from tillproof.monitor import wording
from tillproof.store.queries import open_incident
from tillproof.store.schema import Alert, Delivery, Incident, Monitor, Recipient

CHECKOUT, CHECKS = "checkout", "checks"


def settle(
    session: Session, monitor: Monitor, state: State, report: Check, check_id: int, now: datetime
) -> list[Alert]:
    """One alert for a change. Where trouble follows trouble, it tells of both."""
    monitor.state = state
    alerts = []
    if stopped := open_incident(session, monitor, CHECKS):
        stopped.closed, stopped.ending = now, state
        message = wording.restarting(monitor, stopped, now)
        alerts += [_raise(session, monitor, stopped, message, now)]
    earlier = open_incident(session, monitor, CHECKOUT)
    if state == (earlier.trouble if earlier else "up"):
        return alerts
    if earlier:
        earlier.closed, earlier.ending = now, state
        session.flush()
    if state == "up":
        assert earlier
        message = wording.closing(monitor, earlier, now)
        return [*alerts, _raise(session, monitor, earlier, message, now)]
    incident = _incident(monitor, state, report, now)
    message = wording.opening(monitor, state, report, earlier, now)
    return [*alerts, _raise(session, monitor, incident, message, now, check_id)]


def ordered(
    session: Session, monitor: Monitor, report: Check, check_id: int, now: datetime
) -> list[Alert]:
    """It has an alert of its own, even while the checkout is known to be down."""
    monitor.state = "down"
    if earlier := open_incident(session, monitor, CHECKOUT):
        earlier.closed, earlier.ending = now, "down"
        session.flush()
    incident, message = _incident(monitor, "down", report, now), wording.ordering(monitor, report)
    return [_raise(session, monitor, incident, message, now, check_id)]


def stop(
    session: Session,
    monitor: Monitor,
    cause: str,
    since: datetime,
    now: datetime,
    check_id: int | None = None,
) -> list[Alert]:
    if open_incident(session, monitor, CHECKS):
        return []
    incident = Incident(monitor_id=monitor.id, subject=CHECKS, trouble="stopped", opened=since)
    incident.step, incident.cause = "", cause
    return [_raise(session, monitor, incident, wording.stopping(monitor, cause), now, check_id)]


def catch_up(session: Session, monitor: Monitor, recipient: Recipient, now: datetime) -> None:
    """A new recipient hears of what is open, or its first alert would be a riddle."""
    query = select(Alert).join(Incident).filter_by(monitor_id=monitor.id, closed=None)
    for alert in session.scalars(query.order_by(Alert.id)).all():
        session.add(Delivery(alert=alert, recipient=recipient, due=now))


def _incident(monitor: Monitor, state: State, report: Check, now: datetime) -> Incident:
    incident = Incident(monitor_id=monitor.id, subject=CHECKOUT, trouble=state, opened=now)
    incident.step = wording.one_line(report.problems[0].step) if report.problems else ""
    incident.cause = wording.one_line(report.problems[0].message) if report.problems else ""
    return incident


def _raise(
    session: Session,
    monitor: Monitor,
    incident: Incident,
    message: wording.Message,
    now: datetime,
    check_id: int | None = None,
) -> Alert:
    session.add(incident)
    session.flush()
    alert = Alert(incident_id=incident.id, closing=incident.closed is not None, check_id=check_id)
    alert.raised, alert.tone = now, message.tone
    alert.title, alert.body = message.title, message.body
    session.add(alert)
    session.add_all([Delivery(alert=alert, recipient=to, due=now) for to in monitor.recipients])
    session.flush()
    return alert
