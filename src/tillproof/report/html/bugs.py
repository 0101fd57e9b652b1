"""Chooses which failures the page shows in full under each bug."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from tillproof.core.money import Money
from tillproof.core.results import Result, Run, Violation
from tillproof.report.findings import Finding, new_findings
from tillproof.report.html.pictures import Album, Exhibits
from tillproof.report.story import output_at_outage
from tillproof.report.timeline import Row, timeline

Exhibit = Callable[[Sequence[str]], Exhibits]
"""Takes a result's `evidence`."""


@dataclass(frozen=True)
class Receipt:
    result: Result
    violation: Violation
    at_stake: Money
    rows: list[Row]
    output: str
    exhibits: Exhibits

    @property
    def pictures(self) -> list[str]:
        return self.exhibits.pictures

    @property
    def pictures_left_out(self) -> int:
        return self.exhibits.left_out


@dataclass(frozen=True)
class Bug:
    finding: Finding
    receipts: list[Receipt]
    others: list[Result] = field(default_factory=list)
    """Failures with no history, or with their receipt under another bug."""

    @property
    def most_at_stake(self) -> Money:
        sums = (_at_stake(result, self.finding) for result in self.finding.results)
        return max(sums, key=lambda money: money.amount)


def bugs_of(
    run: Run, album: Album | Exhibit, room: int = 120, most: int | None = None
) -> list[Bug]:
    """The first `most` bugs. Each has a receipt, and there is `room` for so many more."""
    exhibit = album.take if isinstance(album, Album) else album
    # The first receipts are made first, so that they are the ones that get pictures.
    bugs = [Bug(f, [_receipt(f.clearest, f, exhibit)]) for f in new_findings(run)[:most]]
    for bug in bugs:
        for result in bug.finding.results:
            if result is bug.receipts[0].result:
                continue
            if room and result.history and bug.finding.heads(result):
                bug.receipts.append(_receipt(result, bug.finding, exhibit))
                room -= 1
            else:
                bug.others.append(result)
    return bugs


def _violations(result: Result, finding: Finding) -> tuple[Violation, ...]:
    return tuple(v for v in result.violations if v.cause == finding.example.cause and not v.known)


def _at_stake(result: Result, finding: Finding) -> Money:
    at_stake = result.model_copy(update={"violations": _violations(result, finding)}).at_stake
    assert at_stake is not None
    return at_stake


def _receipt(result: Result, finding: Finding, exhibit: Exhibit) -> Receipt:
    violations = _violations(result, finding)
    return Receipt(
        result,
        violations[0],
        _at_stake(result, finding),
        rows_of(result, violations),
        last_output(result),
        exhibit(result.evidence),
    )


def rows_of(result: Result, violations: Sequence[Violation]) -> list[Row]:
    blamed = {name for v in violations for name in (*v.orders, *v.payments)}
    return timeline(result.history, blamed) if result.history else []


def last_output(result: Result) -> str:
    return output_at_outage(result.history)
