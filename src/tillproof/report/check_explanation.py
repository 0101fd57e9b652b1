"""A check of a live checkout, and a monitor, explained in plain text."""

from urllib.parse import urlsplit

from tillproof.core.archive import RunSummary
from tillproof.core.checking import Check
from tillproof.core.durations import written
from tillproof.core.monitoring import MonitorDetail, StoredCheck, StoredIncident
from tillproof.report.sections import on_one_line, page, section

_MOMENT = "%Y-%m-%d %H:%M %Z"
_MEANINGS = {
    "up": "A buyer can get as far as paying. Nothing was paid.",
    "healed": "A buyer can get as far as paying, by a route that has changed.",
    "degraded": "A buyer can get as far as paying, but something on the way has begun to fail.",
    "blocked": "This is no pass: the check was kept out of the shop.",
    "down": "A buyer cannot get to a sound payment step.",
}


def explain_check(run: RunSummary, check: Check) -> str:
    about = f"Check {run.id} of {_bare(check.url)}, started {check.started:{_MOMENT}}."
    problems = (f"At {each.step}: {each.message} {each.hint}" for each in check.problems)
    steps = (f"{'ok' if s.ok else 'failed'}, {s.seconds:.2f} s: {s.step}" for s in check.steps)
    healed = check.heal.difference.splitlines() if check.heal else ()
    return page(
        [
            [about, f"Status: {check.status}. {_MEANINGS[check.status]}"],
            section("What is wrong", problems),
            section("Steps", steps),
            section("How the path was healed", healed),
            section("Notes", check.notes),
        ]
    )


def explain_monitor(monitor: MonitorDetail) -> str:
    """It names no recipient and no heartbeat, whose addresses are the operator's."""
    about = f"Monitor {monitor.name} of {_bare(monitor.url)}, every {written(monitor.every_s)}."
    rounds = (f"{times:,} {state}" for state, times in sorted(monitor.verdicts.items()))
    timings = (f"{t.last_s:.2f} s, {t.median_s:.2f} s: {t.step}" for t in monitor.timings)
    heals = (each for each in monitor.versions if each.origin == "heal")
    return page(
        [
            [about, on_one_line(f"Status: {monitor.status}. {monitor.detail}")],
            section("Rounds of checks that are kept", [", ".join(rounds)]),
            section("Incidents, newest first", map(_incident, monitor.incidents)),
            section("Latest checks", map(_check, monitor.checks)),
            section("Heals", (f"{each.saved:{_MOMENT}}: version {each.number}" for each in heals)),
            section("Step timings (last, median)", timings),
        ]
    )


def _incident(incident: StoredIncident) -> str:
    end = "still open"
    if incident.closed:
        lasted = written((incident.closed - incident.opened).total_seconds())
        end = f"for {lasted}, then {incident.ending}"
    cause = ": ".join(filter(None, (incident.step, incident.cause)))
    return f"{incident.opened:{_MOMENT}}: {incident.trouble}, {end}. {cause}"


def _check(check: StoredCheck) -> str:
    problems = check.report.problems if check.report else ()
    cause = check.error or (problems[0].message if problems else "")
    return f"{check.started:{_MOMENT}}: {check.result}, {check.seconds:.1f} s. {cause}"


def _bare(url: str) -> str:
    """Without a login or a query, which may hold a secret."""
    parts = urlsplit(url)
    return on_one_line(f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}")
