"""The words of alerts. A title holds no text of the shop's, and a body holds it line by line."""

import re
import shlex
from dataclasses import dataclass
from datetime import datetime

from tillproof.core.checking import Check
from tillproof.core.durations import moment, written
from tillproof.core.monitoring import State
from tillproof.core.redaction import Redactor
from tillproof.report.plain import plain
from tillproof.store.schema import Incident, Monitor

_LONGEST_LINE = 500
_LONGEST_ADVICE = 1500
_MOST_PROBLEMS = 4
# Chat services ring everyone's phone for these, even in plain text.
_MENTION = re.compile(r"@(?=(?:everyone|here|channel|all|room)\b)|(?<=<)[@!](?=[&!\w]+>)", re.I)
_OPENINGS = {
    "down": ("failure", "the checkout is down", "A buyer cannot get as far as paying at {}."),
    "degraded": (
        "warning",
        "the checkout is degraded",
        "A buyer can get as far as paying at {}, but something fails on the way that did not "
        "fail before.",
    ),
    "blocked": (
        "warning",
        "we are being kept out",
        "A bot wall keeps the monitor out of {}. The checkout may well work for buyers, but it "
        "goes unchecked until we are let in.",
    ),
}


@dataclass(frozen=True)
class Message:
    tone: str
    """One of apprise's: info, success, warning or failure."""
    title: str
    body: str


def one_line(text: str, longest: int = _LONGEST_LINE) -> str:
    line = plain(" ".join(Redactor()(text).split()))
    return line if len(line) <= longest else f"{line[: longest - 3]}..."


def opening(
    monitor: Monitor, state: State, report: Check, earlier: Incident | None, now: datetime
) -> Message:
    tone, title, summary = _OPENINGS[state]
    lines = [summary.format(one_line(monitor.url)), ""]
    for problem in report.problems[:1]:
        lines += [f"Step: {one_line(problem.step)}", f"Cause: {one_line(problem.message)}"]
    messages = list(dict.fromkeys(one_line(problem.message) for problem in report.problems))
    lines += [f"Also: {other}" for other in messages[1:_MOST_PROBLEMS] if other not in messages[0]]
    lines += [f"Confirmed by a second check: {moment(now)}"]
    if report.healable and monitor.learning_failures:
        lines += ["A heal was tried, and found no other way."]
    if earlier:
        lines += [f"Until now it was {earlier.trouble}, for {_lasted(earlier, now)}."]
    if report.outgoing_address:
        lines += [f"Checked from: {one_line(report.outgoing_address)}"]
    if report.problems and report.problems[0].hint:
        lines += ["", f"What to do: {one_line(report.problems[0].hint, _LONGEST_ADVICE)}"]
    return _message(monitor, tone, title, lines)


def ordering(monitor: Monitor, report: Check) -> Message:
    problem = report.problems[0]
    lines = [
        f"A check seems to have placed an order at {one_line(monitor.url)}, so checks are paused.",
        "",
        f"Step: {one_line(problem.step)}",
        f"Cause: {one_line(problem.message)}",
        "",
        f"What to do: {one_line(problem.hint)}",
        f"Then: tillproof monitor resume {shlex.quote(monitor.name)}",
    ]
    return _message(monitor, "failure", "an order may have been placed", lines)


def closing(monitor: Monitor, incident: Incident, now: datetime) -> Message:
    was_blocked = incident.trouble == "blocked"
    lines = [
        f"The monitor gets as far as paying at {one_line(monitor.url)} again.",
        "",
        f"It was {incident.trouble} for {_lasted(incident, now)}, from {moment(incident.opened)}.",
        f"Step: {incident.step}",
        f"Cause: {incident.cause}",
    ]
    title = "we are let in again" if was_blocked else "the checkout is up again"
    return _message(monitor, "success", title, lines)


def stopping(monitor: Monitor, cause: str) -> Message:
    lines = [
        f"Nobody is checking {one_line(monitor.url)}. This is the monitor's own trouble, and "
        "says nothing about the shop.",
        "",
        f"Cause: {cause}",
        f"Last finished check: {moment(monitor.checked) if monitor.checked else 'none yet'}",
    ]
    title = "checks have stopped running" if monitor.checked else "checks are not running"
    return _message(monitor, "warning", title, lines)


def restarting(monitor: Monitor, incident: Incident, now: datetime) -> Message:
    lines = [
        f"{one_line(monitor.url)} is being checked again, and is {monitor.state}.",
        "",
        f"Checks had stopped for {_lasted(incident, now)}, from {moment(incident.opened)}.",
        f"Cause: {incident.cause}",
    ]
    return _message(monitor, "success", "checks are running again", lines)


def trial(monitor: Monitor) -> Message:
    line = f"Alerts about {one_line(monitor.url)} will arrive like this one. It is only a test."
    return _message(monitor, "info", "test alert", [line])


def _lasted(incident: Incident, now: datetime) -> str:
    return written((now - incident.opened).total_seconds())


def _message(monitor: Monitor, tone: str, title: str, lines: list[str]) -> Message:
    lines = [*lines, "", f"More: tillproof monitor show {shlex.quote(monitor.name)}"]
    body = _MENTION.sub(lambda sign: f"{sign[0]}\u200b", "\n".join(lines))
    return Message(tone, f"[tillproof] {monitor.name}: {title}", body)
