"""A run as a person reads it: a line for each scenario, a receipt for each failure, a summary."""

from collections.abc import Iterable

from rich import box
from rich.console import Console, Group, RenderableType
from rich.padding import Padding
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from tillproof.core.history import History, Outage
from tillproof.core.results import Problem, Result, Run, Verdict
from tillproof.report.plain import plain
from tillproof.report.story import order_lines, payment_lines, tell

_WIDEST_RECEIPT = 100
_CRASH_LINES = 8
STYLES = {
    Verdict.PASS: "green",
    Verdict.FAIL: "bold red",
    Verdict.INCONCLUSIVE: "yellow",
    Verdict.SKIPPED: "dim",
}


def text(words: str, style: str = "") -> Text:
    return Text(plain(words), style=style)


def say(console: Console, *parts: Text | str) -> None:
    """One line that the terminal may fold but that is never broken, so it can be copied whole."""
    line = Text.assemble(*(text(part) if isinstance(part, str) else part for part in parts))
    console.print(line, soft_wrap=True)


def label(result: Result) -> str:
    return f"{result.scenario} (simulated)" if result.simulated else result.scenario


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def print_line(console: Console, result: Result) -> None:
    rules = ", ".join(dict.fromkeys(violation.rule for violation in result.violations))
    after = rules or ("with a warning" if result.warnings else "")
    verdict = text(f"  {result.verdict:<13}", STYLES[result.verdict])
    say(console, verdict, label(result), text(f"  {after}" if after else "", "dim"))


def print_receipt(console: Console, result: Result) -> None:
    history, (first, *others) = result.history, result.violations
    assert history is not None
    steps = Table.grid(padding=(0, 1))
    steps.add_column(justify="right", style="dim")
    steps.add_column(overflow="fold")
    for number, beat in enumerate(tell(history), 1):
        notes = (text(f"  {note}", "yellow") for note in beat.notes)
        steps.add_row(f"{number}.", Group(text(beat.text), *notes))

    facts = Table.grid(padding=(0, 2))
    facts.add_column(style="bold", no_wrap=True)
    facts.add_column(overflow="fold")
    lost_sale = first.rule == "payable"
    if (stake := result.at_stake) and stake.amount:
        facts.add_row(
            "At stake", text(f"{stake}{', a lost sale' if lost_sale else ''}", "bold red")
        )
    for violation in others:
        facts.add_row("Also", text(f"{violation.rule}: {violation.message}"))
    for remedy in dict.fromkeys(violation.remedy for violation in result.violations):
        facts.add_row("To mend it", text(remedy))
    for outage in [outage for outage in history.all(Outage) if outage.output][:1]:
        lines = outage.output.split("\n")
        facts.add_row("Last output", text("\n".join(lines[-_CRASH_LINES:]), "dim"))

    body = Group(
        text(first.message, "bold"),
        Text(),
        text("What the buyer did", "bold"),
        steps,
        _records(history),
        facts,
    )
    title = Text.assemble(text("FAIL ", "bold red"), label(result), text(f" · {first.rule}", "red"))
    width = min(console.width, _WIDEST_RECEIPT)
    console.print()
    console.print(Panel(body, title=title, title_align="left", border_style="red", width=width))
    say(console, text("  Repeat: ", "dim"), result.repeat or "")


def print_summary(console: Console, run: Run) -> None:
    print_bugs(console, run)
    _print_list(console, "Inconclusive", _reasons(run.having(Verdict.INCONCLUSIVE), run.problem))
    _print_list(console, "Skipped", _reasons(run.having(Verdict.SKIPPED), None))
    warnings = [[text(label(r)), text(f"  {w}", "dim")] for r in run.results for w in r.warnings]
    _print_list(console, "Warnings", warnings)
    if run.refused_hosts:
        advice = text("  [hosts] in the shop file can allow or stub them.", "dim")
        _print_list(console, "Hosts refused", [[text(", ".join(run.refused_hosts)), advice]])
    console.print()
    say(console, text(f"{run.shop}: ", "bold"), tally(run))


def print_bugs(console: Console, run: Run) -> None:
    entries: list[list[RenderableType]] = []
    for number, (cause, results) in enumerate(run.bugs().items(), 1):
        bug = next(v.bug for v in results[0].violations if v.cause == cause)
        scenarios = Padding(text(", ".join(map(label, results)), "dim"), (0, 0, 0, 3), expand=False)
        entries.append([text(f"{number}. {bug}"), scenarios])
    _print_list(console, "Bugs", entries)


def tally(run: Run) -> Text:
    failed = len(run.having(Verdict.FAIL))
    found = f"{count(len(run.bugs()), 'distinct bug')} in {count(failed, 'failing scenario')}"
    others = ", ".join(
        f"{len(run.having(verdict))} {word}"
        for verdict, word in (
            (Verdict.PASS, "passed"),
            (Verdict.INCONCLUSIVE, "inconclusive"),
            (Verdict.SKIPPED, "skipped"),
        )
    )
    if failed:
        head = text(found, STYLES[Verdict.FAIL])
    elif run.problem or run.having(Verdict.INCONCLUSIVE):
        head = text("could not tell", STYLES[Verdict.INCONCLUSIVE])
    else:
        head = text("no bugs found", STYLES[Verdict.PASS])
    return Text.assemble(head, f"; {others} ({run.seconds:.1f} s)")


def print_problem(console: Console, problem: Problem) -> None:
    say(console, text("error: ", "bold red"), problem.message)
    if problem.hint:
        say(console, text("  hint: ", "bold"), problem.hint)
    for line in problem.output.split("\n") if problem.output else ():
        say(console, text(f"  | {line}", "dim"))


def _records(history: History) -> Table:
    def cell(entries: Iterable[tuple[str, str]], nothing: str) -> RenderableType:
        lines = [part for fact, ids in entries for part in (text(fact), text(ids, "dim"))]
        return Group(*lines) if lines else text(nothing, "dim")

    table = Table(box=box.SIMPLE_HEAD, expand=True, pad_edge=False)
    table.add_column("The shop's record", ratio=1, overflow="fold")
    table.add_column(text(f"{history.provider}'s record"), ratio=1, overflow="fold")
    table.add_row(
        cell(map(order_lines, history.end.orders), "no order"),
        cell(map(payment_lines, history.end.payments), "no payment"),
    )
    return table


def _reasons(results: list[Result], problem: Problem | None) -> list[list[RenderableType]]:
    groups: dict[tuple[str, str | None], list[Result]] = {}
    for result in results:
        if not (problem and problem.message in (result.reason or "")):
            groups.setdefault((result.reason or "", result.enable), []).append(result)
    return [
        [
            text(", ".join(map(label, group))),
            Padding(text(reason, "dim"), (0, 0, 0, 2), expand=False),
            *([text(f"  Add: {enable}", "cyan")] if enable else []),
        ]
        for (reason, enable), group in groups.items()
    ]


def _print_list(
    console: Console, heading: str, entries: Iterable[Iterable[RenderableType]]
) -> None:
    if parts := [part for entry in entries for part in entry]:
        console.print()
        console.print(text(heading, "bold"))
        for part in parts:
            if isinstance(part, Text):
                say(console, "  ", part)
            else:
                console.print(Padding(part, (0, 0, 0, 2), expand=False))
