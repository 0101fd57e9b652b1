"""What follows each result: check, heal if that may help, confirm, and only then decide.

These functions change the monitor that they are given, and nothing else.
"""

import hashlib
from datetime import datetime, timedelta

from tillproof.core.checking import Check
from tillproof.core.monitoring import Stage, State
from tillproof.store.schema import Monitor

BREATHER = timedelta(seconds=5)
"""Before a confirming check, so that one hiccup of the shop does not fail both."""
MOST_TRIES = 6
_FIRST_HEAL_WAIT = timedelta(minutes=10)
_ERROR_WAIT = timedelta(minutes=1)
_LONGEST_WAIT = timedelta(hours=6)


def failure_of(report: Check) -> str:
    if not report.problems:
        return ""
    first = report.problems[0]
    return hashlib.sha256(ascii((report.status, first.cause, first.step)).encode()).hexdigest()[:16]


def after_report(monitor: Monitor, report: Check, now: datetime) -> State | None:
    """The state, if this check ends the round. A change is believed when it is seen twice."""
    seen: State = "up" if report.status == "healed" else report.status
    stage, suspected = monitor.stage, monitor.suspected
    monitor.tries += 1
    monitor.suspected = seen
    has_tries = monitor.tries < MOST_TRIES
    if stage in ("heal", "discover"):
        _after_learning(monitor, now, failed=seen == "down" or stage == "discover")
    elif report.healable and _may_heal(monitor, report, now):
        if has_tries:
            monitor.heal_for, monitor.heal_after = failure_of(report), None
            _go_on(monitor, "heal", now)
            return None
        seen = monitor.state or "up"  # Heals keep getting through, so it is not down.
    is_confirmed = stage in ("confirm", "discover") and seen == suspected
    if seen != (monitor.state or "up") and not is_confirmed:
        if has_tries:
            _go_on(monitor, "confirm" if monitor.version else "discover", now + BREATHER)
            return None
        # No two checks agree. Trouble of changing kinds is still trouble.
        seen = seen if seen != "up" else monitor.state or "up"
    due = _next_round(monitor, now)
    if stage == "discover":
        due = max(due, now + _doubled(_ERROR_WAIT, monitor.learning_failures))
    elif seen != "down":
        _after_learning(monitor, now, failed=False)
    monitor.checked, monitor.errors, monitor.error = now, 0, ""
    _end_round(monitor, due)
    return seen


def after_discovery(monitor: Monitor, now: datetime) -> None:
    _after_learning(monitor, now, failed=False)
    monitor.round_began, monitor.suspected, monitor.errors = now, None, 0
    _go_on(monitor, "check", now)


def after_an_order(monitor: Monitor, now: datetime) -> None:
    """A second check would place a second order, so a person must look first."""
    monitor.paused, monitor.watched, monitor.checked = True, False, now
    _end_round(monitor, now)


def after_error(monitor: Monitor, error: str, now: datetime) -> None:
    """Decides nothing: a failure that no heal could be tried on may still be harmless."""
    if monitor.stage == "heal" and monitor.state == "down":
        _after_learning(monitor, now, failed=True)
        _go_on(monitor, "confirm", now)
        return
    monitor.errors += 1
    monitor.error = error
    wait = min(_doubled(_ERROR_WAIT, monitor.errors), timedelta(seconds=monitor.every_s))
    if monitor.stage == "discover":
        _after_learning(monitor, now, failed=True)
        wait = _doubled(_ERROR_WAIT, monitor.learning_failures)
    _end_round(monitor, now + wait)


def start_over(monitor: Monitor) -> None:
    """Forgets the round so far."""
    monitor.stage = "discover" if monitor.version is None else "check"
    monitor.tries, monitor.suspected, monitor.round_began = 0, None, None


def _may_heal(monitor: Monitor, report: Check, now: datetime) -> bool:
    is_new = failure_of(report) != monitor.heal_for
    is_due = is_new or monitor.heal_after is None or now >= monitor.heal_after
    # A shop that fails differently each time must not use up its round on heals.
    has_just_failed = monitor.stage == "confirm" and monitor.heal_after is not None
    return is_due and not (has_just_failed and monitor.tries > 3)


def _after_learning(monitor: Monitor, now: datetime, *, failed: bool) -> None:
    monitor.learning_failures = monitor.learning_failures + 1 if failed else 0
    monitor.heal_after = (
        now + _doubled(_FIRST_HEAL_WAIT, monitor.learning_failures) if failed else None
    )


def _doubled(first: timedelta, failures: int) -> timedelta:
    return min(first * (1 << min(failures - 1, 10)), _LONGEST_WAIT)


def _next_round(monitor: Monitor, now: datetime) -> datetime:
    """Rounds that were missed are not made up for."""
    return max((monitor.round_began or now) + timedelta(seconds=monitor.every_s), now + BREATHER)


def _go_on(monitor: Monitor, stage: Stage, due: datetime) -> None:
    monitor.stage, monitor.due, monitor.job_id = stage, due, None


def _end_round(monitor: Monitor, due: datetime) -> None:
    start_over(monitor)
    monitor.rounds += 1
    monitor.due, monitor.job_id = due, None
