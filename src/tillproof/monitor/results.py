"""The two ends of a job: what it is to do, and saving all that follows from its outcome."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from decimal import Decimal

from sqlalchemy.orm import Session

from tillproof.core.checking import Check
from tillproof.core.monitoring import Happening
from tillproof.learn import path_file
from tillproof.monitor import allowlist, incidents, rounds, versions
from tillproof.monitor.errand import NO_MODEL, Errand, Outcome, Seed
from tillproof.monitor.wording import one_line
from tillproof.store.database import Database
from tillproof.store.queries import counted_since, locked, path_version
from tillproof.store.schema import Alert, CheckRow, Evidence, Monitor
from tillproof.system.settings import model_name

ERRORS_BEFORE_ALERT = 3
_CHECK_LIMIT_S = 180
_TIMEOUTS_IN_A_CHECK = 6
_LEARNING_LIMIT_S = 1200
_LONGEST_ERROR = 1500
_MOST_SIGN_UPS = 3
_NEXT = {"heal": " Trying to heal.", "confirm": " Checking again."}


@dataclass
class Saved:
    happenings: list[Happening] = field(default_factory=list)
    heartbeat: str = ""
    """To be pinged, since a round has come to a verdict."""


def errand_for(database: Database, monitor_id: int, job_id: str, now: datetime) -> Errand | None:
    """None if the monitor has been changed, paused or removed since the job was made."""
    with database.reading() as session:
        monitor = session.get(Monitor, monitor_id)
        if monitor is None or monitor.job_id != job_id:
            return None
        text, limit_s, model, allowed_usd = "", 0.0, NO_MODEL, Decimal(0)
        if monitor.stage != "discover" and (version := path_version(session, monitor)):
            text = version.text
            timeout_s = path_file.loads(text).access.timeout_s
            limit_s = max(_CHECK_LIMIT_S, _TIMEOUTS_IN_A_CHECK * timeout_s)
        if monitor.stage in ("discover", "heal"):
            limit_s += _LEARNING_LIMIT_S
            model = model_name(monitor.model) or NO_MODEL
        if model != NO_MODEL:
            spent_usd = counted_since(session, monitor, now - timedelta(days=1))
            allowed_usd = max(monitor.cap_usd - spent_usd, Decimal(0))
        seed = Seed.model_validate_json(monitor.seed)
        if monitor.learning_failures >= _MOST_SIGN_UPS:  # Each try would leave an account behind.
            seed = seed.model_copy(update={"sign_up": False})
        return Errand(
            stage=monitor.stage,
            url=monitor.url,
            path=text,
            seed=seed,
            model=model,
            allowed_usd=allowed_usd,
            limit_s=limit_s,
        )


def save(
    database: Database, monitor_id: int, job_id: str, outcome: Outcome, now: datetime
) -> Saved:
    """Takes effect once, however often and on however many runners the job has run."""
    with database.writing() as session:
        monitor = locked(session, monitor_id)
        if monitor is None or monitor.job_id != job_id:
            return Saved()
        row = _add_row(session, monitor, outcome, now)
        alerts: list[Alert] = []
        if outcome.path:
            origin = "heal" if outcome.report else "discovery"
            versions.save(session, monitor, outcome.path, origin, now)
        if outcome.report:
            alerts = _after_report(session, monitor, outcome, outcome.report, row, now)
        elif outcome.path:
            rounds.after_discovery(monitor, now)
        else:
            rounds.after_error(monitor, row.error, now)
            _keep_screenshot(session, row, outcome)
            if monitor.errors >= ERRORS_BEFORE_ALERT:
                since = monitor.checked or now
                alerts = incidents.stop(session, monitor, row.error, since, now, row.id)
        name, text = monitor.name, _describe(monitor, outcome, row)
        happenings = [Happening(at=now, monitor=name, kind=row.result, text=text)]
        happenings += [Happening(at=now, monitor=name, kind="alert", text=a.title) for a in alerts]
        return Saved(happenings, monitor.heartbeat if row.verdict else "")


def _add_row(session: Session, monitor: Monitor, outcome: Outcome, now: datetime) -> CheckRow:
    report, cost_usd = outcome.report, outcome.usage.cost_usd
    address = report.outgoing_address if report else None
    row = CheckRow(
        monitor_id=monitor.id,
        started=now - timedelta(seconds=outcome.seconds),
        stage=monitor.stage,
        result=report.status if report else "learned" if outcome.path else "error",
        seconds=report.seconds if report else outcome.seconds,
        version=monitor.version,
        cost_usd=cost_usd,
        counted_usd=(outcome.at_risk_usd or None) if cost_usd is None else cost_usd,
        address=address and one_line(address),
        error=one_line(outcome.error, _LONGEST_ERROR),
        report=report.model_dump_json() if report else None,
    )
    session.add(row)
    session.flush()
    return row


def _after_report(
    session: Session,
    monitor: Monitor,
    outcome: Outcome,
    report: Check,
    row: CheckRow,
    now: datetime,
) -> list[Alert]:
    failure = rounds.failure_of(report)
    # A long incident would otherwise keep the same picture once a minute.
    if report.status != monitor.state or failure != monitor.failure:
        _keep_screenshot(session, row, outcome)
    if monitor.stage != "heal":
        monitor.failure = failure
    allowlist.count(monitor, report, now)
    if any(problem.cause == "order-placed" for problem in report.problems):
        rounds.after_an_order(monitor, now)
        row.verdict = "down"
        return incidents.ordered(session, monitor, report, row.id, now)
    row.verdict = state = rounds.after_report(monitor, report, now)
    return incidents.settle(session, monitor, state, report, row.id, now) if state else []


def _keep_screenshot(session: Session, row: CheckRow, outcome: Outcome) -> None:
    if outcome.screenshot:
        session.add(Evidence(check_id=row.id, media_type="image/jpeg", content=outcome.screenshot))


def _describe(monitor: Monitor, outcome: Outcome, row: CheckRow) -> str:
    parts = [f"{row.seconds:.1f} s.", row.error]
    if outcome.path:
        parts += [f"Saved version {monitor.version} of the path.", *map(one_line, outcome.notes)]
    for problem in outcome.report.problems[:1] if outcome.report else ():
        parts += [one_line(f"At {problem.step}: {problem.message}")]
    if row.cost_usd:
        parts += [f"The model cost ${row.cost_usd:f}."]
    return " ".join(filter(None, parts)) + _NEXT.get(monitor.stage, "")
