"""Whether the shop can be said to let us in. A bot wall often takes days to notice a visitor."""

from datetime import datetime, timedelta

from tillproof.core.checking import Check
from tillproof.core.durations import written
from tillproof.core.monitoring import Allowlist
from tillproof.monitor.wording import one_line
from tillproof.store.schema import Monitor

CLEAN_TIME = timedelta(days=3)
CLEAN_CHECKS = 20


def count(monitor: Monitor, report: Check, now: datetime) -> None:
    """The count is kept on the monitor, so that it outlasts a short retention limit."""
    address = report.outgoing_address and one_line(report.outgoing_address)
    has_moved = bool(address) and address != monitor.address
    if report.status == "blocked" or has_moved or _has_gap(monitor, now):
        start_over(monitor)
    monitor.address = address or monitor.address
    # A check that was down did not get through, so it proves nothing either way.
    if address and report.status in ("up", "healed", "degraded"):
        monitor.clean_since = monitor.clean_since or now
        monitor.clean_until = now
        monitor.clean_checks += 1


def start_over(monitor: Monitor) -> None:
    monitor.clean_since = monitor.clean_until = None
    monitor.clean_checks = 0


def judge(monitor: Monitor, now: datetime) -> Allowlist:
    confirmed = False
    if monitor.state == "blocked":
        reason = "we are being kept out"
    elif monitor.address is None:
        reason = "the outgoing address is not known, which takes an address lookup"
    elif not (monitor.clean_since and monitor.clean_until) or _has_gap(monitor, now):
        reason = "the count starts with the next clean check"
    else:
        span = monitor.clean_until - monitor.clean_since
        confirmed = span >= CLEAN_TIME and monitor.clean_checks >= CLEAN_CHECKS
        checks = f"{monitor.clean_checks} clean check{'s' * (monitor.clean_checks != 1)}"
        reason = f"{checks} over {written(span.total_seconds())} from {monitor.address}"
        reason += "" if confirmed else f"; it takes {CLEAN_CHECKS} over {CLEAN_TIME.days} days"
    return Allowlist(confirmed=confirmed, reason=reason, address=monitor.address)


def _has_gap(monitor: Monitor, now: datetime) -> bool:
    longest = timedelta(seconds=max(3 * monitor.every_s, 3600))
    return monitor.clean_until is not None and now - monitor.clean_until > longest
