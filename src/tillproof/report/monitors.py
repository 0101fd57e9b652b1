"""Monitors in the terminal: the list, one in detail, and a runner's log."""

from datetime import datetime

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from tillproof.core.durations import moment, written
from tillproof.core.monitoring import (
    Allowlist,
    Happening,
    MonitorDetail,
    MonitorList,
    MonitorSummary,
    StoredCheck,
)
from tillproof.report.lines import heading, say, text, wrapped

_STYLES = {
    **dict.fromkeys(("up", "healed", "learned", "sent"), "green"),
    **dict.fromkeys(("degraded", "blocked", "stopped", "error", "warning", "waiting"), "yellow"),
    **dict.fromkeys(("down", "unsent", "abandoned"), "bold red"),
    "alert": "bold",
}
_ORIGINS = {"owner": "added", "discovery": "discovered", "heal": "healed"}
_COLUMNS = ("NAME", "STATUS", "EVERY", "CHECKED", "ALLOWLIST", "ADDRESS")
NO_RUNNER = "No runner is at work. Start one with: tillproof monitor run"


def print_happening(console: Console, happening: Happening) -> None:
    name = f"{happening.monitor}  " if happening.monitor else ""
    at = text(f"{moment(happening.at)}  ", "dim")
    say(console, at, _marked(happening.kind, 10), text(name, "bold"), happening.text)


def print_list(console: Console, found: MonitorList, now: datetime) -> None:
    rows = [_row(monitor, now) for monitor in found.monitors]
    widths = [max(map(cell_len, column)) + 2 for column in zip(_COLUMNS, *rows, strict=True)]

    def padded(row: tuple[str, ...]) -> list[str]:
        pairs = zip(row[:-1], widths, strict=False)
        return [*(cell + " " * (width - cell_len(cell)) for cell, width in pairs), row[-1]]

    say(console, text("".join(padded(_COLUMNS)), "dim"))
    for monitor, row in zip(found.monitors, rows, strict=True):
        name, status, *rest = padded(row)
        say(console, text(name, "bold"), text(status, _STYLES.get(monitor.status, "dim")), *rest)
        _print_remarks(console, monitor)


def print_settings(console: Console, monitor: MonitorDetail) -> None:
    model = monitor.model or "TILLPROOF_MODEL, if that is set"
    cap = "" if monitor.model == "none" else f", up to ${monitor.cap_usd:f} a day"
    path = f"version {monitor.version}" if monitor.version else "yet to be discovered"
    _fact(console, "Address", monitor.url)
    _fact(console, "Path", path)
    _fact(console, "Every", written(monitor.every_s) + (", but paused" * (monitor.due is None)))
    _fact(console, "Alerts", "; ".join(monitor.recipients) or "nobody: add --alert URL")
    _fact(console, "Heartbeat", f"{monitor.heartbeat or 'none'}  {monitor.heartbeat_error}".strip())
    _fact(console, "Model", model + cap)
    _fact(console, "Kept for", written(monitor.keep_s))


def print_detail(console: Console, monitor: MonitorDetail) -> None:
    say(console, text(f"{monitor.name}  ", "bold"), _marked(monitor.status, 0))
    _print_remarks(console, monitor)
    console.print()
    print_settings(console, monitor)
    _fact(console, "Allowlist", f"{_confirmed(monitor.allowlist)}: {monitor.allowlist.reason}")
    counts = ", ".join(f"{count:,} {state}" for state, count in sorted(monitor.verdicts.items()))
    _fact(console, "Rounds", counts or "none yet")
    _fact(console, "Spent", f"${monitor.cost_usd:f}")
    _print_history(console, monitor)
    _print_path(console, monitor)


def _print_history(console: Console, monitor: MonitorDetail) -> None:
    if monitor.checks:
        heading(console, "Latest checks")
    for check in monitor.checks:
        took = f"{check.seconds:5.1f} s  {check.stage:<9}{_remark(check)}".rstrip()
        say(console, _dated(check.started), _marked(check.result, 9), took)
    if monitor.incidents:
        heading(console, "Incidents")
    for incident in monitor.incidents:
        end = "still open"
        if incident.closed:
            lasted_s = (incident.closed - incident.opened).total_seconds()
            end = f"for {written(lasted_s)}, then {incident.ending}"
        say(console, _dated(incident.opened), _marked(incident.trouble, 10), end)
        wrapped(console, ": ".join(filter(None, (incident.step, incident.cause))), 4, "dim")
    if monitor.deliveries:
        heading(console, "Alerts")
    for delivery in monitor.deliveries:
        what = f"{delivery.title.rpartition(': ')[2]}  ({delivery.recipient})"
        say(console, _dated(delivery.raised), _marked(delivery.state, 10), what)
        if delivery.error:
            wrapped(console, f"Attempt {delivery.attempts}: {delivery.error}", 4, "dim")


def _print_path(console: Console, monitor: MonitorDetail) -> None:
    if monitor.timings:
        heading(console, "Step timings (last, median)")
    for timing in monitor.timings:
        say(console, f"  {timing.last_s:5.2f} s  {timing.median_s:5.2f} s  {timing.step}")
    if monitor.versions:
        heading(console, "Versions of the path")
    for version in monitor.versions:
        origin = _ORIGINS.get(version.origin, version.origin)
        say(console, _dated(version.saved), f"version {version.number}, {origin}")
        for line in version.difference.split("\n")[2:]:
            say(console, text(f"    {line}", {"+": "green", "-": "red"}.get(line[:1], "dim")))


def _row(monitor: MonitorSummary, now: datetime) -> tuple[str, ...]:
    ago = monitor.checked and f"{written((now - monitor.checked).total_seconds())} ago"
    every, allowlist = written(monitor.every_s), _confirmed(monitor.allowlist)
    return (monitor.name, monitor.status, every, ago or "never", allowlist, monitor.url)


def _print_remarks(console: Console, monitor: MonitorSummary) -> None:
    wrapped(console, monitor.detail, 2)
    if monitor.undelivered:
        wrapped(console, f"Alerts that could not be delivered: {monitor.undelivered}.", 2, "red")


def _remark(check: StoredCheck) -> str:
    parts = [check.error, f"${check.cost_usd:f}" if check.cost_usd else ""]
    if report := check.report:
        parts += [f"from {report.outgoing_address}" if report.outgoing_address else ""]
        parts += [*(problem.message for problem in report.problems[:1]), *report.notes]
    return "  ".join(" ".join(part.split()) for part in parts if part)


def _confirmed(allowlist: Allowlist) -> str:
    return "confirmed" if allowlist.confirmed else "not yet confirmed"


def _marked(word: str, width: int) -> Text:
    return text(f"{word:<{width}}", _STYLES.get(word, "dim"))


def _dated(at: datetime) -> Text:
    return text(f"  {moment(at)}  ", "dim")


def _fact(console: Console, name: str, value: str) -> None:
    say(console, text(f"  {name:<11}", "dim"), value)
