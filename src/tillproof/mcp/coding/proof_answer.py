"""The part of a run that an agent is shown."""

from collections.abc import Sequence
from typing import Literal

from tillproof.core.results import Result, Run, Verdict
from tillproof.mcp.answer import Answer
from tillproof.report.explanation import at_stake, clearest_of, headline
from tillproof.report.findings import Finding, by_reason, by_warning, known_findings, new_findings

Outcome = Literal["pass", "fail", "inconclusive", "stopped"]

_MOST_GROUPS = 15
_MOST_NAMES = 6
_OUTPUT_TAIL = 2_000


class Counts(Answer):
    """Of scenarios."""

    passed: int
    failed: int
    known: int
    """Failures that the shop file accepts, which are not among `failed`."""
    inconclusive: int
    skipped: int


class Bug(Answer):
    cause: str
    title: str
    rule: str
    scenario: str
    """The one that shows it best. `explain` tells its story."""
    message: str
    at_stake: str | None
    """The amount and its currency."""
    remedy: str
    failing_scenarios: int
    simulated: bool
    """It rests on a stubbed third party, or on an answer that PayPal would not give."""
    known: str | None
    """The shop file's reason for letting it be."""


class Unproved(Answer):
    """Scenarios that neither passed nor failed, for one reason."""

    reason: str
    count: int
    scenarios: list[str]
    """The first few."""
    enable: str | None
    """The line of the shop file that would let them run."""


class Stop(Answer):
    message: str
    hint: str
    output: str
    """The end of what the shop printed."""


class ProofAnswer(Answer):
    outcome: Outcome
    """Only `pass` is a pass: no new bug in the scenarios that were played."""
    summary: str
    run: str
    """The id of the saved run, for `explain`."""
    counts: Counts
    stopped: Stop | None
    """Why the run ended early."""
    bugs: list[Bug]
    """One for each distinct cause."""
    known_bugs: list[Bug]
    inconclusive: list[Unproved]
    skipped: list[Unproved]
    warnings: list[str]
    left_off: int
    """How many entries of `inconclusive`, `skipped` and `warnings` are not shown."""
    isolated: bool
    """Whether the shop had no route off this machine."""


def answer_for(run: Run, notices: Sequence[str] = ()) -> ProofAnswer:
    unknown, skipped = _unproved(run, Verdict.INCONCLUSIVE), _unproved(run, Verdict.SKIPPED)
    refused = (f"The shop was refused the host {host}." for host in run.refused_hosts)
    warnings = [*notices, *by_warning(run.results), *run.stale, *refused]
    failed, stop = len(run.new_failures()), None
    if problem := run.problem:
        output = problem.output[-_OUTPUT_TAIL:]
        stop = Stop(message=problem.message, hint=problem.hint, output=output)
    return ProofAnswer(
        outcome=_outcome(run),
        summary=headline(run),
        run=run.id,
        counts=Counts(
            passed=len(run.having(Verdict.PASS)),
            failed=failed,
            known=len(run.having(Verdict.FAIL)) - failed,
            inconclusive=len(run.having(Verdict.INCONCLUSIVE)),
            skipped=len(run.having(Verdict.SKIPPED)),
        ),
        stopped=stop,
        bugs=list(map(_bug, new_findings(run))),
        known_bugs=list(map(_bug, known_findings(run))),
        inconclusive=unknown[:_MOST_GROUPS],
        skipped=skipped[:_MOST_GROUPS],
        warnings=warnings[:_MOST_GROUPS],
        left_off=sum(max(len(each) - _MOST_GROUPS, 0) for each in (unknown, skipped, warnings)),
        isolated=run.isolated,
    )


def _outcome(run: Run) -> Outcome:
    if run.new_failures():
        return "fail"
    if run.problem:
        return "stopped"
    judged = run.having(Verdict.PASS) or run.having(Verdict.FAIL)
    return "pass" if judged and not run.having(Verdict.INCONCLUSIVE) else "inconclusive"


def _bug(finding: Finding) -> Bug:
    result = clearest_of(finding)
    violation = result.violations[0]
    return Bug(
        cause=violation.cause,
        title=violation.bug,
        rule=violation.rule,
        scenario=result.scenario,
        message=violation.message,
        at_stake=at_stake(result),
        remedy=violation.remedy,
        failing_scenarios=len(finding.results),
        simulated=finding.simulated,
        known=violation.known,
    )


def _unproved(run: Run, verdict: Verdict) -> list[Unproved]:
    def names(results: list[Result]) -> list[str]:
        return [result.scenario for result in results[:_MOST_NAMES]]

    return [
        Unproved(reason=reason, count=len(results), scenarios=names(results), enable=enable)
        for (reason, enable), results in by_reason(run.having(verdict)).items()
    ]
