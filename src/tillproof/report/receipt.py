"""One failure in the terminal: what happened, both records, the money, and how to mend it."""

from collections.abc import Iterable
from pathlib import Path

from rich import box
from rich.console import Console, Group, RenderableType
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from tillproof.core.history import History
from tillproof.core.results import Result, Run
from tillproof.report.findings import at_stake, charge, new_findings
from tillproof.report.lines import WIDEST, label, say, text
from tillproof.report.story import charged_first, order_lines, output_at_outage, payment_lines, tell

_MOST_IN_FULL = 10


def print_receipts(console: Console, run: Run) -> None:
    """Of many new failures, one for each bug gets a whole receipt and the others a short one."""
    failures = run.new_failures()
    in_full = (
        failures if len(failures) <= _MOST_IN_FULL else [f.clearest for f in new_findings(run)]
    )
    if others := [result for result in failures if result not in in_full]:
        console.print()
    for result in others:
        say(console, _title(result), "  ", result.violations[0].message)
        say(console, text(f"  Repeat: {result.repeat}", "dim"))
    for result in failures:
        if result in in_full:
            print_receipt(console, result)


def print_receipt(console: Console, result: Result) -> None:
    history, first = result.history, result.violations[0]
    story = (
        (text("What the buyer did", "bold"), _steps(history), _records(history)) if history else ()
    )
    body = Group(text(first.message, "bold"), Text(), *story, _facts(result))
    title = _title(result)
    width = min(console.width, WIDEST)
    console.print()
    console.print(Panel(body, title=title, title_align="left", border_style="red", width=width))
    say(console, text("  Repeat: ", "dim"), result.repeat or "")
    if result.evidence:
        say(console, text("  Screenshots and trace: ", "dim"), str(Path(result.evidence[0]).parent))


def _title(result: Result) -> Text:
    rule = result.violations[0].rule
    return Text.assemble(text("FAIL ", "bold red"), text(label(result)), text(f" · {rule}", "red"))


def _steps(history: History) -> Table:
    steps = Table.grid(padding=(0, 1))
    steps.add_column(justify="right", style="dim")
    steps.add_column(overflow="fold")
    for number, beat in enumerate(tell(history), 1):
        notes = (text(f"  {note}", "yellow") for note in beat.notes)
        steps.add_row(f"{number}.", Group(text(beat.text), *notes))
    return steps


def _records(history: History) -> Table:
    def cell(entries: Iterable[tuple[str, str]], nothing: str) -> RenderableType:
        lines = [part for fact, ids in entries for part in (text(fact), text(ids, "dim"))]
        return Group(*lines) if lines else text(nothing, "dim")

    table = Table(box=box.SIMPLE_HEAD, expand=True, pad_edge=False)
    table.add_column("The shop's record", ratio=1, overflow="fold")
    table.add_column(text(f"{history.provider}'s record"), ratio=1, overflow="fold")
    table.add_row(
        cell(map(order_lines, history.end.orders), "no order"),
        cell(map(payment_lines, charged_first(history)), "no payment"),
    )
    return table


def _facts(result: Result) -> Table:
    facts = Table.grid(padding=(0, 2))
    facts.add_column(style="bold", no_wrap=True)
    facts.add_column(overflow="fold")
    if stake := at_stake(result):
        facts.add_row("At stake", text(stake, "bold red"))
    if result.known:
        facts.add_row("Known", text(result.known))
    for message in list(dict.fromkeys(map(charge, result.violations)))[1:]:
        facts.add_row("Also", text(message))
    for remedy in dict.fromkeys(violation.remedy for violation in result.violations):
        facts.add_row("To mend it", text(remedy))
    if output := output_at_outage(result.history):
        facts.add_row("Last output", text(output, "dim"))
    return facts
