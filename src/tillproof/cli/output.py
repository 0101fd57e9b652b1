"""Where a command's output goes: the terminal, and the files that were asked for."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path

from rich.console import Console

from tillproof.core.errors import HarnessError, InputError, TillproofError
from tillproof.system.files import save_file, try_writing


def open_console(*, errors: bool = False) -> Console:
    from tillproof.report.lines import WIDEST

    on_screen = (sys.stderr if errors else sys.stdout).isatty() or "COLUMNS" in os.environ
    width = None if on_screen else WIDEST
    return Console(stderr=errors, width=width, markup=False, highlight=False, emoji=False)


def report_error(error: TillproofError) -> None:
    from tillproof.core.results import Problem
    from tillproof.report.lines import print_problem

    print_problem(open_console(errors=True), Problem.of(error))


def check_writable(path: Path | None, flag: str, *, inputs: tuple[Path, ...] = ()) -> None:
    """Finds out before the run, so that its result is not lost at the end."""
    if path is None:
        return
    if any(os.path.realpath(path) == os.path.realpath(other) for other in inputs):
        raise InputError(f"{flag} would overwrite {path}.", "Name another file.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try_writing(path)
    except OSError as error:
        message = f"{flag} cannot write {path}: {error.strerror}."
        raise InputError(message, "Name a file in a folder that you can write.") from None


def write_reports(reports: Mapping[Path, str]) -> None:
    """One that fails does not cost the others."""
    failures = []
    for path, content in reports.items():
        try:
            write_report(path, content)
        except HarnessError as error:
            failures.append(error.message)
    if failures:
        raise HarnessError(" ".join(failures))


def write_report(path: Path, content: str | bytes) -> None:
    sys.stdout.flush()  # The path may be /dev/stdout.
    save_file(path, content)
