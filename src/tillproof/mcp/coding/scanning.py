"""A scan, and the part of it that an agent is shown."""

from dataclasses import dataclass
from pathlib import Path

from tillproof.core.scanning import Confidence, Finding, RuleEntry, Severity
from tillproof.mcp.answer import Answer
from tillproof.mcp.coding.child import Tell
from tillproof.report.scan.wording import conclusion, crashed, summary
from tillproof.scan import scan_code

_MOST_GAPS = 20


class ScanFinding(Answer):
    rule: str
    file: str
    """Relative to the server's root."""
    line: int
    severity: Severity
    confidence: Confidence
    message: str
    source: str
    """The line of code, without secrets."""
    remedy: str
    scenario: str | None
    """The scenario of `prove` that would confirm it."""


class ScanAnswer(Answer):
    summary: str
    found_payment_code: bool
    """If false, the lack of findings says nothing about a checkout."""
    total: int
    findings: list[ScanFinding]
    """The most severe first."""
    left_off: int
    """How many findings come after these. Raise `offset` to see them."""
    gaps: list[str]
    """Where findings may be missing, such as files that could not be read."""
    notes: list[str]


@dataclass(frozen=True)
class Scanning:
    """Is called in the server's root, to which `path` is relative."""

    path: Path
    only: tuple[str, ...]
    exclude: tuple[str, ...]
    include_tests: bool
    min_severity: str
    limit: int
    offset: int

    def __call__(self, _tell: Tell) -> ScanAnswer:
        scan = scan_code(
            self.path.absolute(),  # Which can never be taken for a URL.
            only=self.only,
            exclude=self.exclude,
            include_tests=self.include_tests,
            min_severity=self.min_severity,
        )
        base = self.path if self.path.is_dir() else self.path.parent
        rules = {entry.id: entry for entry in scan.rules}
        ranked = [finding for severity in Severity for finding in scan.having(severity)]
        end = self.offset + self.limit
        gaps = [*map(crashed, scan.crashes), *(f"{base / u.file}: {u.reason}" for u in scan.unread)]
        if len(gaps) > _MOST_GAPS:
            gaps[_MOST_GAPS:] = [f"and {len(gaps) - _MOST_GAPS:,} more"]
        return ScanAnswer(
            summary=conclusion(scan),
            found_payment_code=scan.found_payment_code,
            total=len(ranked),
            findings=[_shown(each, rules[each.rule], base) for each in ranked[self.offset : end]],
            left_off=len(ranked[end:]),
            gaps=gaps,
            notes=[f"{head}: {said}" for head, said in summary(scan)],
        )


def _shown(finding: Finding, rule: RuleEntry, base: Path) -> ScanFinding:
    return ScanFinding(
        rule=finding.rule,
        file=(base / finding.file).as_posix(),
        line=finding.line,
        severity=finding.severity,
        confidence=finding.confidence,
        message=finding.message,
        source=finding.source.strip(),
        remedy=rule.remedy,
        scenario=rule.scenario,
    )
