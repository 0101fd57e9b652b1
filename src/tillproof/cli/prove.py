"""`tillproof prove`, and the reporting that it shares with `explore` and `replay`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from rich.console import Console

from tillproof.cli.output import check_writable, open_console, write_reports
from tillproof.cli.progress import Progress
from tillproof.cli.storing import get_ready, store
from tillproof.core.results import Run
from tillproof.engine import Options, ProofInterrupted, load_shop, prove
from tillproof.engine.events import Emit, Event, Working
from tillproof.engine.scenario_files import listed_files
from tillproof.report import html, json, junit
from tillproof.report.coverage import print_search
from tillproof.report.lines import print_problem, say, text
from tillproof.report.receipt import print_receipts
from tillproof.report.summary import print_summary
from tillproof.shop.file import ShopFile
from tillproof.shop.file.gaps import check_filled


@dataclass(frozen=True)
class Reporting:
    json_file: Path | None = None
    junit_file: Path | None = None
    strict: bool = False
    fail_on_skip: bool = False
    html_file: Path | None = None

    @property
    def files(self) -> dict[str, Path]:
        asked = {"--json": self.json_file, "--junit": self.junit_file, "--html": self.html_file}
        return {flag: path for flag, path in asked.items() if path}


def run_prove(
    path: Path, options: Options, reporting: Reporting, variant: str | None = None
) -> int:
    file = load_shop(path, variant)
    return run_and_report(
        file, "Proving", partial(prove, file, options), reporting, options.scenario_files
    )


def run_and_report(
    file: ShopFile,
    doing: str,
    work: Callable[[Emit], Run],
    reporting: Reporting,
    inputs: Sequence[Path] = (),
) -> int:
    check_filled(file)
    taken = [file.path, *listed_files(file), *inputs]
    for flag, path in reporting.files.items():
        check_writable(path, flag, inputs=tuple(taken))
        taken.append(path)
    console = open_console()
    say(console, text(f"{doing} {file.spec.shop.name}", "bold"))
    progress = Progress(console)

    def follow(event: Event) -> None:
        progress(event)
        if isinstance(event, Working):  # The shop is starting, in another process.
            get_ready()

    try:
        with progress:
            run = work(follow)
    except ProofInterrupted as interruption:
        store(interruption.run)
        _write_reports(interruption.run, reporting)
        if interruption.run.coverage:  # A search has shown none of its results yet.
            print_search(console, interruption.run, interruption.run.coverage)
        raise
    try:
        _write_reports(run, reporting)
    finally:
        print_run(console, run)
        store(run)
    code = run.exit_code(strict=reporting.strict, fail_on_skip=reporting.fail_on_skip)
    if code != run.exit_code():
        warned = run.exit_code(strict=reporting.strict) == code
        why = "--strict fails a warning" if warned else "--fail-on-skip fails a skip"
        say(console, text(f"Exit {code}: {why}.", "bold red"))
    return code


def _write_reports(run: Run, reporting: Reporting) -> None:
    reports = {}
    if reporting.json_file:
        reports[reporting.json_file] = json.dumps(json.as_document(run))
    if reporting.junit_file:
        reports[reporting.junit_file] = junit.dumps(
            run.digest(), strict=reporting.strict, fail_on_skip=reporting.fail_on_skip
        )
    if reporting.html_file:
        reports[reporting.html_file] = html.dumps(run)
    write_reports(reports)


def print_run(console: Console, run: Run) -> None:
    if run.coverage:
        print_search(console, run, run.coverage)
    else:
        print_receipts(console, run)
        if run.problem is None or any(result.history for result in run.results):
            print_summary(console, run)
    if run.problem:
        print_problem(open_console(errors=True), run.problem)
