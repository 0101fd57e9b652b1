"""What `init` says of the file that it has written."""

from collections.abc import Sequence

from rich.console import Console

from tillproof.core.results import Result, Verdict
from tillproof.core.spending import Usage
from tillproof.report.findings import count
from tillproof.report.lines import heading, say, text, wrapped

Gap = tuple[int, str, str]
"""A line, its key, and what is wanted there."""


def print_notes(console: Console, notes: Sequence[str], usage: Usage | None = None) -> None:
    for note in notes:
        say(console, text(note, "yellow"))
    if usage and usage.tokens:
        cost = "" if usage.cost_usd is None else f" and ${usage.cost_usd:.2f}"
        say(console, text(f"The model used {usage.tokens:,} tokens{cost}.", "dim"))


def print_gaps(console: Console, file: str, gaps: Sequence[Gap], output: str) -> None:
    heading(console, f"Wrote {file}, with {count(len(gaps), 'line')} to fill in")
    for line, key, why in gaps:
        say(console, text(f"  {file}, line {line}, {key}", "bold yellow"))
        wrapped(console, why, 4)
    for printed in output.split("\n") if output else ():
        say(console, text(f"  | {printed}", "dim"))


def print_success(console: Console, file: str, purchase: Result) -> None:
    if purchase.verdict is Verdict.PASS:
        heading(console, f"Wrote {file}, which passes {purchase.scenario}")
        return
    heading(console, f"Wrote {file}. The shop fails {purchase.scenario} with it")
    for violation in purchase.violations:
        wrapped(console, violation.message, 2)


def print_next(console: Console, command: str, variables: Sequence[str]) -> None:
    if variables:
        say(console, f"The file holds no secret, so set {', '.join(variables)} for later runs.")
    say(console, "Then: ", text(command, "bold"))


def as_document(
    file: str, purchase: Result | None, gaps: Sequence[Gap], notes: Sequence[str]
) -> dict[str, object]:
    return {
        "format": 1,
        "file": file,
        "plain_purchase": purchase.verdict.value if purchase else None,
        "gaps": [{"line": line, "key": key, "message": why} for line, key, why in gaps],
        "notes": list(notes),
    }
