"""A run's results in the groups that every report shows."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from tillproof.core.results import Result, Run, Verdict, Violation

_ID = re.compile(r"\b[A-Z0-9-]{12,}\b")


@dataclass(frozen=True)
class Finding:
    """One bug, as the results that show it."""

    example: Violation
    results: list[Result]

    @property
    def simulated(self) -> bool:
        return all(result.simulated for result in self.results)

    @property
    def clearest(self) -> Result:
        """The result whose receipt tells it best."""
        return min(self.results, key=lambda r: (not r.history, not self.heads(r), r.simulated))

    def heads(self, result: Result) -> bool:
        return result.violations[0].cause == self.example.cause


def new_findings(run: Run) -> list[Finding]:
    return [finding for finding in _findings(run) if finding.example.known is None]


def known_findings(run: Run) -> list[Finding]:
    """One for each cause and reason."""
    return [finding for finding in _findings(run) if finding.example.known is not None]


def _findings(run: Run) -> Iterable[Finding]:
    found: dict[tuple[str, str | None], Finding] = {}
    for result in run.having(Verdict.FAIL):
        for violation in result.violations:
            key = (violation.cause, violation.known)
            results = found.setdefault(key, Finding(violation, [])).results
            if not results or results[-1] is not result:
                results.append(result)
    return found.values()


def by_reason(results: Iterable[Result]) -> dict[tuple[str, str | None], list[Result]]:
    """Under each reason, with the line that would lift it. The lines that lift most come first."""
    groups: dict[tuple[str, str | None], list[Result]] = {}
    for result in results:
        groups.setdefault((result.reason or "", result.enable), []).append(result)
    lifts = Counter(result.enable for group in groups.values() for result in group if result.enable)
    order = sorted(groups, key=lambda key: (-lifts[key[1] or ""], key[1] or "", -len(groups[key])))
    return {key: groups[key] for key in order}


def by_warning(results: Iterable[Result]) -> dict[str, list[Result]]:
    """Warnings that differ only in a payment's id come under the first of them."""
    examples: dict[str, str] = {}
    groups: dict[str, list[Result]] = {}
    for result in results:
        for example in dict.fromkeys(
            examples.setdefault(_ID.sub("", w), w) for w in result.warnings
        ):
            groups.setdefault(example, []).append(result)
    return groups


def charge(violation: Violation) -> str:
    known = f" (Known: {violation.known})" if violation.known else ""
    return f"{violation.rule}: {violation.message}{known}"


def at_stake(result: Result) -> str | None:
    if not (stake := result.at_stake) or not stake.amount:
        return None
    return f"{stake}{', a lost sale' if result.violations[0].rule == 'payable' else ''}"


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
