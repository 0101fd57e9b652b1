"""The end of a run in the terminal: the distinct bugs, what was left out, and the counts."""

import textwrap

from rich.console import Console
from rich.text import Text

from tillproof.core.results import Result, Run, Verdict
from tillproof.report.lines import STYLES, WIDEST, label, say, text


def print_summary(console: Console, run: Run) -> None:
    print_bugs(console, run)
    stopped_by = run.problem.message if run.problem else None
    unexplained = [
        result
        for result in run.having(Verdict.INCONCLUSIVE)
        if not (stopped_by and stopped_by in (result.reason or ""))
    ]
    _print_reasons(console, "Inconclusive", unexplained)
    _print_reasons(console, "Skipped", run.having(Verdict.SKIPPED))
    if warned := [result for result in run.results if result.warnings]:
        _heading(console, "Warnings")
        for result in warned:
            _wrapped(console, label(result), 2)
            _wrapped(console, " ".join(result.warnings), 4, "dim")
    if run.refused_hosts:
        _heading(console, "Hosts that the shop was refused")
        _wrapped(console, ", ".join(run.refused_hosts), 2)
        _wrapped(console, "[hosts] in the shop file can allow or stub them.", 4, "dim")
    console.print()
    say(console, text(f"{run.shop}: ", "bold"), tally(run))


def print_bugs(console: Console, run: Run) -> None:
    for number, (cause, results) in enumerate(run.bugs().items(), 1):
        if number == 1:
            _heading(console, "Bugs")
        example = next(v for v in results[0].violations if v.cause == cause)
        only_simulated = " (simulated)" if all(result.simulated for result in results) else ""
        say(console, text(f"{number:>3}. {example.bug}{only_simulated}", "bold"))
        _wrapped(console, example.message, 5)
        _wrapped(console, ", ".join(map(label, results)), 5, "dim")


def tally(run: Run) -> Text:
    if failed := len(run.having(Verdict.FAIL)):
        found = f"{_count(len(run.bugs()), 'distinct bug')} in {_count(failed, 'failing scenario')}"
        head = text(found, STYLES[Verdict.FAIL])
    elif run.problem or run.having(Verdict.INCONCLUSIVE):
        head = text("could not tell", STYLES[Verdict.INCONCLUSIVE])
    elif not run.having(Verdict.PASS):
        head = text("nothing was proved", STYLES[Verdict.INCONCLUSIVE])
    else:
        head = text("no bugs found", STYLES[Verdict.PASS])
    passed, unknown, skipped = (
        len(run.having(verdict))
        for verdict in (Verdict.PASS, Verdict.INCONCLUSIVE, Verdict.SKIPPED)
    )
    rest = f"; {passed} passed, {unknown} inconclusive, {skipped} skipped ({run.seconds:.1f} s)"
    return Text.assemble(head, rest)


def _print_reasons(console: Console, heading: str, results: list[Result]) -> None:
    groups: dict[tuple[str, str | None], list[Result]] = {}
    for result in results:
        groups.setdefault((result.reason or "", result.enable), []).append(result)
    if groups:
        _heading(console, heading)
    for (reason, enable), group in groups.items():
        _wrapped(console, ", ".join(map(label, group)), 2)
        _wrapped(console, reason, 4, "dim")
        if enable:
            say(console, text(f"    Add: {enable}", "cyan"))


def _heading(console: Console, words: str) -> None:
    console.print()
    say(console, text(words, "bold"))


def _wrapped(console: Console, words: str, indent: int, style: str = "") -> None:
    width = max(min(console.width, WIDEST) - indent, 20)
    for line in textwrap.wrap(words, width, break_on_hyphens=False, break_long_words=False):
        say(console, text(" " * indent + line, style))


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
