"""`tillproof monitor run`."""

import os
import signal
import threading
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

from rich.console import Console

from tillproof.cli.monitor_commands import write_json
from tillproof.cli.monitor_store import HOW_TO_ADD, find_store, open_existing
from tillproof.cli.output import check_writable, open_console
from tillproof.core.errors import ExitCode, InputError
from tillproof.core.monitoring import Happening, MonitorList
from tillproof.engine.home import home_folder
from tillproof.monitor import overview
from tillproof.report import monitors
from tillproof.report.lines import say, text
from tillproof.store.database import Database
from tillproof.system.interrupts import STOPS

_FEWEST_JOBS, _MOST_JOBS = 2, 8
_MOST_NAMED = 10


def run_monitors(once: bool, jobs: int | None, json_file: Path | None) -> int:
    if json_file and not once:
        raise InputError("--json goes with --once.", "Or use: tillproof monitor list --json F")
    check_writable(json_file, "--json")
    console, printing = open_console(), threading.Lock()
    jobs = jobs or min(max(os.cpu_count() or 1, _FEWEST_JOBS), _MOST_JOBS)

    def tell(happening: Happening) -> None:
        with printing:
            monitors.print_happening(console, happening)

    with open_existing() if once else Database(find_store()) as database:
        found = overview.list_monitors(database, datetime.now(UTC))
        _introduce(console, found, str(database.location), once=once)
        from tillproof.jobs.runner import Runner

        runner = Runner(database, home_folder(), jobs, tell)
        received = stop_on_signals(runner.stop)
        runner.run(once=once)
        if received:
            say(console, "Stopped.")
            return 128 + received[0] if once else ExitCode.OK
        found = overview.list_monitors(database, now := datetime.now(UTC), gaps=False)
    console.print()
    monitors.print_list(console, found, now)
    write_json(json_file, found)
    return found.exit_code()


def _introduce(console: Console, found: MonitorList, store: str, *, once: bool) -> None:
    active = [monitor for monitor in found.monitors if monitor.status != "paused"]
    if once and not found.monitors:
        raise InputError(f"There are no monitors in {store}.", HOW_TO_ADD)
    if once and not active:
        raise InputError("Every monitor is paused.", "Run: tillproof monitor resume NAME")
    what = f"{len(active)} monitor{'s' * (len(active) != 1)} in {store}"
    say(console, text(f"Checking {what}" if once else f"Watching {what}, until Ctrl-C", "bold"))
    if not found.monitors:
        say(console, HOW_TO_ADD)
    if unheard := [monitor.name for monitor in active if not (once or monitor.recipients)]:
        more = f" and {len(unheard) - _MOST_NAMED} more" if unheard[_MOST_NAMED:] else ""
        names = ", ".join(unheard[:_MOST_NAMED])
        say(console, text(f"Nobody gets alerts for: {names}{more}", "yellow"))


def stop_on_signals(stop: Callable[[], None]) -> list[int]:
    """The first lets an alert that is being sent finish. A second does not wait."""
    received: list[int] = []

    def handle(number: int, _frame: object) -> None:
        if received:
            os._exit(128 + number)  # Each check's process then ends itself and its browser.
        received.append(number)
        stop()

    for number in STOPS:
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, handle)
    return received
