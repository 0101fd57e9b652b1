"""`tillproof demo`."""

import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from rich.console import Console
from rich.table import Table

from tillproof.cli.output import check_writable, open_console, write_report
from tillproof.cli.progress import Progress
from tillproof.cli.storing import store
from tillproof.core.errors import ExitCode
from tillproof.core.results import Run, Verdict
from tillproof.demo import MODES, TOUR, shop_file
from tillproof.engine import Options, prove
from tillproof.engine.events import Event, Notice, ScenarioStarted, Working
from tillproof.report import html, json
from tillproof.report.lines import STYLES, label, print_problem, say, text
from tillproof.report.receipt import print_receipt
from tillproof.report.summary import tally

_RECEIPT_SHOWN = "cart-shrunk-after-cancel"
_NEXT = (
    ("tillproof demo --only SCENARIO", "the receipt of any bug"),
    ("tillproof demo --all", "the whole catalogue"),
    ("tillproof mutate --demo", "break the careful shop, and see it caught"),
    ("tillproof prove PATH", "your own shop"),
)


def run_demo(
    only: tuple[str, ...],
    json_file: Path | None,
    html_file: Path | None = None,
    *,
    whole: bool = False,
) -> int:
    check_writable(json_file, "--json")
    check_writable(html_file, "--html", inputs=(json_file,) if json_file else ())
    console = open_console()
    say(console, text("Proving one small shop twice: written carelessly, and carefully.", "bold"))
    runs = _prove_both(only or (() if whole else TOUR), console)
    try:
        return _show(console, runs, only)
    finally:
        for run in runs.values():
            store(run)
        if json_file:
            write_report(json_file, json.dumps({m: json.as_document(r) for m, r in runs.items()}))
        if html_file:
            write_report(html_file, html.dumps(*runs.values()))


def _show(console: Console, runs: dict[str, Run], only: tuple[str, ...]) -> int:
    careless, careful = runs.values()
    for run in runs.values():
        if run.problem:
            print_problem(open_console(errors=True), run.problem)
            return run.problem.exit_code

    if only:
        _print_side_by_side(console, careless, careful)
    else:
        _print_bugs(console, careless)
    for result in careless.having(Verdict.FAIL):
        if only or result.scenario == _RECEIPT_SHOWN:
            print_receipt(console, result)
    for result in careful.having(Verdict.FAIL):
        print_receipt(console, result)
    console.print()
    for mode, run in runs.items():
        for result in run.having(Verdict.INCONCLUSIVE):
            say(console, text(f"{mode}, {result.scenario}: {result.reason}", "yellow"))
    for mode, run in runs.items():
        say(console, text(f"{mode + ':':<10}", "bold"), tally(run))
    if only:
        for result in careful.having(Verdict.SKIPPED):
            say(console, text(f"{result.scenario}: {result.reason}", "dim"))
    elif careful.having(Verdict.SKIPPED):
        say(
            console, text("Skipped: what is for other shops, such as one that sells in yen.", "dim")
        )
    console.print()
    for command, purpose in _NEXT:
        say(console, text(f"  {command:<32}", "cyan"), purpose)
    # A few scenarios on their own need not show the careless shop failing.
    shown = careless.having(Verdict.FAIL) or only
    return careful.exit_code() or (ExitCode.OK if shown else ExitCode.COULD_NOT_TELL)


def _prove_both(only: tuple[str, ...], console: Console) -> dict[str, Run]:
    files = {mode: shop_file(mode) for mode in MODES}
    stopping, reached = threading.Event(), dict.fromkeys(MODES, "starting")

    def prove_one(mode: str) -> Run:
        def show(event: Event) -> None:
            if stopping.is_set():  # Ctrl-C reaches only the main thread.
                raise KeyboardInterrupt
            if isinstance(event, ScenarioStarted):
                reached[mode] = f"{event.number}/{event.count}"
                progress(Working(", ".join(f"{name} {at}" for name, at in reached.items())))
            elif isinstance(event, Notice) and mode == MODES[0]:
                progress(event)

        return prove(files[mode], Options(only, repeat=("tillproof", "demo")), show)

    with Progress(console) as progress, ThreadPoolExecutor(len(MODES)) as pool:
        try:
            return dict(zip(MODES, pool.map(prove_one, MODES), strict=True))
        finally:
            stopping.set()


def _print_side_by_side(console: Console, careless: Run, careful: Run) -> None:
    table = Table("scenario", *MODES, box=None, padding=(0, 2), pad_edge=False)
    for results in zip(careless.results, careful.results, strict=True):
        verdicts = (text(result.verdict, STYLES[result.verdict]) for result in results)
        table.add_row(text(label(max(results, key=lambda r: r.simulated))), *verdicts)
    console.print()
    console.print(table)


def _print_bugs(console: Console, run: Run) -> None:
    """One line for each, with the scenario that shows it with the fewest others."""
    console.print()
    say(console, text("The careless shop's bugs, each with a scenario that shows it", "bold"))
    for number, (cause, results) in enumerate(run.bugs().items(), 1):
        clearest = min(results, key=lambda result: len({v.cause for v in result.violations}))
        bug = next(v.bug for v in clearest.violations if v.cause == cause)
        mark = " (simulated)" if clearest.simulated else ""
        say(console, f"{number:>3}. {bug}{mark}  ", text(clearest.scenario, "dim"))
