"""A check of a live checkout, on the terminal and as JSON."""

from typing import Any

from rich.console import Console

from tillproof.core.checking import Check
from tillproof.core.spending import Usage
from tillproof.report.lines import say, text, wrapped

_STYLES = {
    "up": "bold green",
    "healed": "bold green",
    "degraded": "bold yellow",
    "blocked": "bold yellow",
    "down": "bold red",
}
_MEANINGS = {
    "up": "The checkout reaches its payment step.",
    "healed": "The shop has changed, and a new route reaches the same payment step.",
    "degraded": "The checkout reaches its payment step, but something fails that did not before.",
    "blocked": "The checkout could not be checked.",
    "down": "The checkout does not reach a sound payment step.",
}
_DIFFERENCE = {"+": "green", "-": "red"}
_MOST_PROBLEMS = 10


def as_document(check: Check) -> dict[str, Any]:
    return {"format": 1, "model_calls": check.model_calls, **check.model_dump(mode="json")}


def print_check(console: Console, check: Check) -> None:
    for step in check.steps:
        mark = text("  ok  ", "green") if step.ok else text("  FAIL", "bold red")
        say(console, mark, text(f" {step.seconds:5.2f} s  ", "dim"), step.step)
    console.print()
    say(
        console,
        text(check.status, _STYLES[check.status]),
        f"  {_MEANINGS[check.status]}",
        text(f"  {check.seconds:.1f} s", "dim"),
    )
    for problem in check.problems[:_MOST_PROBLEMS]:
        where = "" if problem.cause == "heal" else f"At {problem.step}: "
        wrapped(console, f"{where}{problem.message}", 2)
        wrapped(console, problem.hint, 4, "dim")
    if len(check.problems) > _MOST_PROBLEMS:
        say(
            console,
            text(f"  And {len(check.problems) - _MOST_PROBLEMS} more, which --json lists.", "dim"),
        )
    for note in check.notes:
        wrapped(console, note, 2, "dim")
    if check.outgoing_address:
        say(console, text(f"  Checked from {check.outgoing_address}.", "dim"))
    print_usage(console, check.usage)
    if check.heal:
        console.print()
        print_difference(console, check.heal.difference)


def print_difference(console: Console, difference: str) -> None:
    for line in difference.splitlines():
        say(console, text(line, _DIFFERENCE.get(line[:1], "dim")))


def print_usage(console: Console, usage: Usage) -> None:
    if usage.turns:
        cost = "" if usage.cost_usd is None else f", for ${usage.cost_usd:.4f}"
        times = "once" if usage.turns == 1 else f"{usage.turns} times"
        say(console, text(f"  The model was asked {times}{cost}.", "dim"))
