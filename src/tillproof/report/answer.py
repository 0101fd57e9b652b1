"""An answer on the terminal."""

from rich.console import Console

from tillproof.core.answer import Answer
from tillproof.report.checks import print_usage
from tillproof.report.lines import heading, say, text
from tillproof.report.sections import on_one_line


def print_answer(console: Console, answer: Answer) -> None:
    for note in answer.notes:
        say(console, text(f"Note: {on_one_line(note)}", "yellow"))
    if answer.notes:
        console.print()
    if answer.model is None:
        say(console, answer.text)
    else:
        say(console, text(f"{answer.model} says:", "bold"))
        for line in answer.text.splitlines():  # So marked, it cannot pose as what follows.
            say(console, text("  | ", "dim"), line)
        _print_citations(console, answer)
    print_usage(console, answer.usage)


def _print_citations(console: Console, answer: Answer) -> None:
    heading(console, "What the store says")
    for run in {cited.run: cited for cited in answer.citations}.values():
        say(console, f"  {run.run}  ", text(run.outcome, "bold"), f"  {on_one_line(run.headline)}")
        for cited in answer.citations:
            if cited.run == run.run and cited.scenario:
                say(console, f"    {cited.scenario}  ", text(cited.verdict or "", "bold"))
    for each in answer.monitors:
        detail = f"  {on_one_line(each.detail)}".rstrip()
        say(console, f"  monitor {each.monitor}  ", text(each.status, "bold"), detail)
