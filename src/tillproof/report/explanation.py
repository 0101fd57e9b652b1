"""Runs, results and rules explained in plain text, with no model, markup or wrapping."""

from collections.abc import Iterator

from tillproof.core.history import History
from tillproof.core.results import Result, Run, Verdict
from tillproof.core.scanning import RuleEntry
from tillproof.report.coverage import covered
from tillproof.report.findings import (
    Finding,
    by_reason,
    by_warning,
    charge,
    count,
    known_findings,
    new_findings,
)
from tillproof.report.findings import at_stake as at_stake
from tillproof.report.lines import label, labels
from tillproof.report.plain import plain
from tillproof.report.scan.wording import confirming
from tillproof.report.sections import last_output, page, section
from tillproof.report.story import order_lines, output_at_outage, payment_lines, tell
from tillproof.report.summary import tally
from tillproof.report.timeline import Row, timeline

_MEANINGS = {
    Verdict.PASS: "Every money rule held.",
    Verdict.FAIL: "The shop is at fault.",
    Verdict.INCONCLUSIVE: "This is no pass: tillproof could not tell.",
    Verdict.SKIPPED: "This is no pass: nothing was proved.",
}


def headline(run: Run) -> str:
    stopped = " The run stopped early, so the rest was not tried." if run.problem else ""
    said = tally(run.digest()).plain
    if search := run.coverage:  # Its digest leaves out most of what was played.
        played, unknown = count(search.schedules, "schedule"), sum(search.inconclusive.values())
        said = f"{said.partition(';')[0]}; {played} played, {unknown} inconclusive"
    return plain(f"{run.shop}: {said}.{stopped}")


def explain_run(run: Run) -> str:
    counted = run.digest()
    parts = [[_about(run), headline(run)]]
    if problem := run.problem:
        parts.append(section("Why it stopped", [problem.message, problem.hint]))
        parts.append(last_output(problem.output))
    parts += (_bug(finding) for finding in (*new_findings(counted), *known_findings(counted)))
    for verdict in (Verdict.INCONCLUSIVE, Verdict.SKIPPED):
        reasons = (
            f"{labels(results)}: {reason}" + (f" Add: {enable}" if enable else "")
            for (reason, enable), results in by_reason(counted.having(verdict)).items()
        )
        parts.append(section(f"{verdict.capitalize()}, which is no pass", reasons))
    warnings = (f"{labels(results)}: {said}" for said, results in by_warning(run.results).items())
    parts.append(section("Warnings", (*warnings, *run.stale)))
    parts.append(section("Hosts that the shop was refused", run.refused_hosts))
    if search := run.coverage:
        unknown = (f"{times} × {reason}" for reason, times in search.inconclusive.items())
        parts.append(section("Inconclusive, which is no pass", unknown))
        parts.append(section("Covered", covered(search)))
    return page(parts)


def explain_result(run: Run, result: Result) -> str:
    verdict = f"Verdict: {result.verdict}. {_MEANINGS[result.verdict]}"
    parts = [
        [_about(run), f"{label(result)}: {result.title}", verdict],
        section("Why", [result.reason or "", f"Add: {result.enable}" if result.enable else ""]),
        section("What is wrong", dict.fromkeys(map(charge, result.violations))),
        section("At stake", [at_stake(result) or ""]),
        section("To mend it", dict.fromkeys(each.remedy for each in result.violations)),
        section("Warnings", result.warnings),
        section("Repeat", [result.repeat or ""]),
        *(_evidence(result.history) if result.history else ()),
        section("Screenshots and traces", result.evidence),
    ]
    return page(parts)


def explain_timeline(result: Result) -> str:
    rows = timeline(result.history) if result.history else []
    return page([section("Timeline", map(_happening, rows), most=len(rows))])


def explain_scenario(scenario: str, title: str, schedule: str) -> str:
    return page([[f"Scenario {scenario}: {title}"], [schedule.rstrip()]])


def explain_money_rule(rule: str, holds_when: str) -> str:
    return page([[f"Money rule {rule}: {holds_when}"]])


def explain_cause(cause: str, bug: str, remedy: str) -> str:
    return page([[f"Cause {cause}: {bug}.", f"To mend it: {remedy}"]])


def explain_scan_rule(entry: RuleEntry) -> str:
    lines = [f"Scan rule {entry.id} ({entry.severity}): {entry.title}", f"Risk: {entry.risk}"]
    lines.append(f"To mend it: {entry.remedy}")
    if command := confirming(entry):
        lines.append(f"To confirm a finding: {command}")
    return page([lines])


def clearest_of(finding: Finding) -> Result:
    """The result that tells a bug best, without the violations that belong to other bugs."""
    result, bug = finding.clearest, (finding.example.cause, finding.example.known)
    own = tuple(each for each in result.violations if (each.cause, each.known) == bug)
    return result.model_copy(update={"violations": own})


def _about(run: Run) -> str:
    variant = f", variant {run.variant}" if run.variant else ""
    return (
        f"Run {run.id} of {run.shop}{variant}, against the {run.backend} with seed {run.seed}, "
        f"started {run.started:%Y-%m-%d %H:%M %Z}."
    )


def _bug(finding: Finding) -> list[str]:
    result, example = clearest_of(finding), finding.example
    kind = "Known bug" if example.known else "Bug"
    return section(
        f"{kind} {example.cause}: {example.bug}",
        [
            charge(result.violations[0]),
            f"At stake: {stake}" if (stake := at_stake(result)) else "",
            f"To mend it: {example.remedy}",
            f"Shown by: {labels(finding.results)}",
            f"Repeat: {result.repeat}" if result.repeat else "",
        ],
    )


def _evidence(history: History) -> Iterator[list[str]]:
    steps = (
        f"{number}. {beat.text}" + "".join(f" [{note}]" for note in beat.notes)
        for number, beat in enumerate(tell(history), 1)
    )
    yield section("What the buyer did", steps)
    orders = [_entry(*order_lines(order)) for order in history.end.orders]
    yield section("The shop's record", orders or ["no order"])
    payments = [_entry(*payment_lines(payment)) for payment in history.end.payments]
    yield section(f"{history.provider}'s record", payments or ["no payment"])
    calls = (
        f"{row.text}: {', '.join(row.details)}"
        + (f", {row.times} times" if row.times > 1 else "")
        + (f" [{row.fault}]" if row.fault else "")
        for row in timeline(history)
        if row.kind == "call"
    )
    yield section(f"The shop's calls to {history.provider}", calls)
    yield last_output(output_at_outage(history))


def _happening(row: Row) -> str:
    who = {"call": "The shop's call", "event": "Event"}.get(row.kind, row.who)
    details = f" ({', '.join(row.details)})" if row.details else ""
    times = f", {row.times} times" if row.times > 1 else ""
    return f"{who}: {row.text}{details}{times}" + (f" [{row.fault}]" if row.fault else "")


def _entry(fact: str, ids: str) -> str:
    return f"{fact} ({', '.join(ids.splitlines())})"
