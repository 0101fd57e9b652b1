"""The end of a run in the terminal: the distinct bugs, what was left out, and the counts."""

from itertools import groupby

from rich.console import Console
from rich.text import Text

from tillproof.core.results import Result, Run, Verdict
from tillproof.report.findings import by_reason, by_warning, count, known_findings, new_findings
from tillproof.report.lines import KNOWN, STYLES, heading, labels, say, text, wrapped

_MOST_GROUPS = 15


def print_summary(console: Console, run: Run) -> None:
    print_bugs(console, run)
    print_known(console, run)
    stopped_by = run.problem.message if run.problem else None
    unexplained = [
        result
        for result in run.having(Verdict.INCONCLUSIVE)
        if not (stopped_by and stopped_by in (result.reason or ""))
    ]
    _print_skipped(console, run.having(Verdict.SKIPPED))
    reasons = {reason: results for (reason, _), results in by_reason(unexplained).items()}
    _print_groups(console, "Inconclusive", reasons)
    _print_groups(console, "Warnings", by_warning(run.results))
    if run.refused_hosts:
        heading(console, "Hosts that the shop was refused")
        wrapped(console, ", ".join(run.refused_hosts), 2)
        wrapped(console, "[hosts] in the shop file can allow or stub them.", 4, "dim")
    print_how_to_accept(console, run)
    console.print()
    say(console, text(f"{run.shop}: ", "bold"), tally(run))


def print_bugs(console: Console, run: Run) -> None:
    for number, finding in enumerate(new_findings(run), 1):
        if number == 1:
            heading(console, "Bugs")
        example, mark = finding.example, " (simulated)" if finding.simulated else ""
        say(console, text(f"{number:>3}. {example.bug}{mark}", "bold"))
        wrapped(console, example.message, 5)
        wrapped(console, f"{example.cause}: {labels(finding.results)}", 5, "dim")


def print_known(console: Console, run: Run) -> None:
    if findings := known_findings(run):
        heading(console, "Known findings")
    for finding in findings:
        example = finding.example
        wrapped(console, example.bug, 2)
        wrapped(console, f"Reason: {example.known}", 4, KNOWN)
        wrapped(console, f"{example.cause}: {labels(finding.results)}", 4, "dim")
    if run.stale:
        heading(console, "Stale entries under [[known]]")
    for warning in run.stale:
        wrapped(console, warning, 2, "yellow")


def print_how_to_accept(console: Console, run: Run) -> None:
    if findings := new_findings(run):
        console.print()
        say(console, "To keep a bug from failing the run until it is mended, add to the shop file:")
        for line in ("[[known]]", f'cause = "{findings[0].example.cause}"', 'reason = "..."'):
            say(console, text(f"  {line}", "cyan"))


def tally(run: Run) -> Text:
    failed = len(run.new_failures())
    known = len(run.having(Verdict.FAIL)) - failed
    if failed:
        bugs = count(len(new_findings(run)), "distinct bug")
        head = text(f"{bugs} in {count(failed, 'failing scenario')}", STYLES[Verdict.FAIL])
    elif run.problem or run.having(Verdict.INCONCLUSIVE):
        head = text("could not tell", STYLES[Verdict.INCONCLUSIVE])
    elif known:
        head = text("no new bugs found", STYLES[Verdict.PASS])
    elif not run.having(Verdict.PASS):
        head = text("nothing was proved", STYLES[Verdict.INCONCLUSIVE])
    else:
        head = text("no bugs found", STYLES[Verdict.PASS])
    passed, unknown, skipped = (
        len(run.having(verdict))
        for verdict in (Verdict.PASS, Verdict.INCONCLUSIVE, Verdict.SKIPPED)
    )
    rest = f"; {passed} passed, {unknown} inconclusive, {skipped} skipped ({run.seconds:.1f} s)"
    return Text.assemble(head, f"; {count(known, 'known failure')}" if known else "", rest)


def _print_skipped(console: Console, results: list[Result]) -> None:
    """Only counts them: each was named with its reason as the run went by."""
    if results:
        heading(console, "Skipped")
    for enable, groups in groupby(by_reason(results).items(), key=lambda item: item[0][1]):
        for (reason, _), group in groups:
            say(console, text(f"{len(group):>4}  ", "bold"), reason)
        if enable:
            say(console, text(f"      Add: {enable}", "cyan"))


def _print_groups(console: Console, title: str, groups: dict[str, list[Result]]) -> None:
    if groups:
        heading(console, title)
    for words, results in list(groups.items())[:_MOST_GROUPS]:
        wrapped(console, labels(results), 2)
        wrapped(console, words, 4, "dim")
    if len(groups) > _MOST_GROUPS:
        wrapped(console, f"and {len(groups) - _MOST_GROUPS} more, which --json lists", 2)
