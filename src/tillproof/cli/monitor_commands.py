"""The monitor's short commands."""

import sys
from datetime import UTC, datetime
from pathlib import Path

from tillproof.cli.monitor_store import HOW_TO_ADD, find_store, is_missing, open_existing
from tillproof.cli.output import check_writable, open_console, write_report
from tillproof.core.errors import ExitCode, InputError
from tillproof.core.monitoring import MonitorList
from tillproof.core.record import Record
from tillproof.monitor import managing, overview, wording
from tillproof.report import json, monitors
from tillproof.report.lines import say, text
from tillproof.store.database import Database
from tillproof.store.queries import last_screenshot, named


def write_json(file: Path | None, record: Record) -> None:
    if file:
        write_report(file, json.dumps(record.model_dump(mode="json")))


def run_list(json_file: Path | None) -> None:
    check_writable(json_file, "--json")
    console, location, now = open_console(), find_store(), datetime.now(UTC)
    found = MonitorList(runners=0, monitors=())
    if not is_missing(location):
        with Database(location) as database:
            found = overview.list_monitors(database, now)
    write_json(json_file, found)
    if not found.monitors:
        say(console, f"There are no monitors in {location}. {HOW_TO_ADD}")
        return
    monitors.print_list(console, found, now)
    if not found.runners:
        console.print()
        say(console, text(monitors.NO_RUNNER, "yellow"))


def run_show(name: str, last: int, screenshot: Path | None, json_file: Path | None) -> None:
    check_writable(json_file, "--json")
    check_writable(screenshot, "--screenshot")
    with open_existing() as database:
        monitor = overview.describe(database, name, datetime.now(UTC), last)
        with database.reading() as session:
            picture = screenshot and last_screenshot(session, named(session, name))
    write_json(json_file, monitor)
    monitors.print_detail(open_console(), monitor)
    if screenshot is None:
        return
    if not picture:
        raise InputError(f"{name} has no screenshot.", "One is kept when a check is not up.")
    write_report(screenshot, picture)


def run_pause(name: str, *, paused: bool) -> None:
    with open_existing() as database:
        changed = managing.set_paused(database, name, paused, datetime.now(UTC))
    done = f"{'Paused' if paused else 'Resumed'} {name}."
    needless = f"{name} is {'paused already' if paused else 'not paused'}."
    say(open_console(), done if changed else needless)


def run_remove(name: str) -> None:
    with open_existing() as database:
        managing.remove(database, name)
    say(open_console(), f"Removed {name}, with its paths and its history.")


def run_export(name: str, out: Path | None, version: int | None) -> None:
    check_writable(out, "--out")
    with open_existing() as database:
        path = managing.path_text(database, name, version)
    if out is None:
        sys.stdout.write(path)
        return
    from tillproof.learn import path_file

    path_file.write(out, path, private=True)  # It may hold an account's password.
    say(open_console(), f"Wrote {out}.")


def run_test_alert(name: str) -> ExitCode:
    with open_existing() as database, database.reading() as session:
        monitor = named(session, name)
        addresses = {recipient.url: recipient.label for recipient in monitor.recipients}
        message = wording.trial(monitor)
    if not addresses:
        hint = "Give some with: tillproof monitor add --name NAME --alert URL"
        raise InputError(f"{name} has no recipients.", hint)
    from tillproof.monitor.recipients import send

    console, code = open_console(), ExitCode.OK
    for url, label in addresses.items():
        if error := send(url, message):
            say(console, text("  unsent  ", "bold red"), f"{label}: {error}")
            code = ExitCode.COULD_NOT_TELL
        else:
            say(console, text("  sent    ", "green"), label)
    return code
