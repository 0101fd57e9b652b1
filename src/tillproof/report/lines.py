"""Single lines of terminal output, in which a shop's text is never markup."""

import textwrap
from collections.abc import Sequence

from rich.console import Console
from rich.text import Text

from tillproof.core.results import Problem, Result, Verdict
from tillproof.report.plain import plain

STYLES = {
    Verdict.PASS: "green",
    Verdict.FAIL: "bold red",
    Verdict.INCONCLUSIVE: "yellow",
    Verdict.SKIPPED: "dim",
}
KNOWN = "magenta"
WIDEST = 100
_MOST_LABELS = 6


def text(words: str, style: str = "") -> Text:
    return Text(plain(words), style=style)


def say(console: Console, *parts: Text | str) -> None:
    """One line that the terminal may fold but that is never broken, so it can be copied whole."""
    line = Text.assemble(*(text(part) if isinstance(part, str) else part for part in parts))
    console.print(line, soft_wrap=True)


def heading(console: Console, words: str) -> None:
    console.print()
    say(console, text(words, "bold"))


def wrapped(console: Console, words: str, indent: int, style: str = "") -> None:
    width = max(min(console.width, WIDEST) - indent, 20)
    for line in textwrap.wrap(words, width, break_on_hyphens=False, break_long_words=False):
        say(console, text(" " * indent + line, style))


def label(result: Result) -> str:
    return f"{result.scenario} (simulated)" if result.simulated else result.scenario


def labels(results: Sequence[Result]) -> str:
    more = f" and {len(results) - _MOST_LABELS} more" if len(results) > _MOST_LABELS else ""
    return ", ".join(map(label, results[:_MOST_LABELS])) + more


def print_verdict(console: Console, result: Result) -> None:
    rules = ", ".join(dict.fromkeys(violation.rule for violation in result.violations))
    after = rules or ("with a warning" if result.warnings else "")
    if result.verdict is Verdict.SKIPPED:
        after = result.reason or ""
    verdict = text(f"  {result.verdict:<13}", STYLES[result.verdict])
    if result.known:
        verdict, after = text(f"  {'fail (known)':<13}", KNOWN), f"{rules}: {result.known}"
    say(console, verdict, label(result), text(f"  {after}" if after else "", "dim"))


def print_problem(console: Console, problem: Problem) -> None:
    say(console, text("error: ", "bold red"), problem.message)
    if problem.hint:
        say(console, text("  hint: ", "bold"), problem.hint)
    for line in problem.output.split("\n") if problem.output else ():
        say(console, text(f"  | {line}", "dim"))
