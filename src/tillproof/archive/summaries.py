"""The line that stands for a run in a list. No I/O."""

from collections import Counter, defaultdict
from datetime import datetime
from decimal import Decimal
from urllib.parse import urlsplit

from tillproof.core.archive import Outcome, RunSummary, listed_name
from tillproof.core.checking import Check
from tillproof.core.errors import ExitCode
from tillproof.core.money import Money
from tillproof.core.repair import Repair
from tillproof.core.results import Result, Run, Verdict, Violation
from tillproof.core.scanning import Scan, Severity
from tillproof.report.explanation import headline
from tillproof.report.findings import count, new_findings
from tillproof.report.plain import plain
from tillproof.report.scan.wording import conclusion
from tillproof.scenarios import catalogue

_OUTCOMES: dict[ExitCode, Outcome] = {ExitCode.OK: "pass", ExitCode.SHOP_AT_FAULT: "fail"}
_LONGEST_SHOP = 300


def of_run(run: Run) -> RunSummary:
    counted, search = run.digest(), run.coverage
    failures, passed = counted.new_failures(), len(counted.having(Verdict.PASS))
    unclear = len(counted.having(Verdict.INCONCLUSIVE))
    outcome = _outcome(run.exit_code())
    return RunSummary(
        id=run.id,
        kind="search" if search else "proof",
        shop=listed_name(run.shop, run.variant)[:_LONGEST_SHOP],
        started=run.started,
        seconds=run.seconds,
        # A run that skipped everything has proved nothing.
        outcome="inconclusive" if outcome == "pass" and not (passed or run.bugs()) else outcome,
        headline=headline(run).removeprefix(plain(f"{run.shop}: ")),
        backend=run.backend,
        breadth=len({each.id for each in catalogue()} & {each.scenario for each in run.results}),
        passed=passed,
        failed=len(failures),
        inconclusive=sum(search.inconclusive.values()) if search else unclear,
        skipped=len(counted.having(Verdict.SKIPPED)),
        simulated=sum(result.simulated for result in failures),
        bugs=len(new_findings(counted)),
        at_stake=at_stake(counted),
    )


def at_stake(run: Run) -> Money | None:
    """Each new bug counts with its worst purchase, in the currency that most of them have."""
    counted: dict[str, tuple[Violation, ...]] = defaultdict(tuple)
    for finding in new_findings(run):
        cause = finding.example.cause
        own = {
            result.scenario: tuple(v for v in result.violations if v.cause == cause and not v.known)
            for result in finding.results
        }
        scenario, violations = max(own.items(), key=lambda item: _stake_of(item[1]).amount)
        counted[scenario] += violations
    # Bugs that share a purchase share its money.
    worst = [_stake_of(violations) for violations in counted.values()]
    if not worst:
        return None
    [(currency, _)] = Counter(money.currency for money in worst).most_common(1)
    amount = sum((money.amount for money in worst if money.currency == currency), Decimal(0))
    return Money(amount=amount, currency=currency) if amount else None


def _stake_of(violations: tuple[Violation, ...]) -> Money:
    stake = Result(scenario="", title="", verdict=Verdict.FAIL, violations=violations).at_stake
    assert stake is not None
    return stake


def of_scan(scan: Scan, run_id: str, started: datetime, name: str) -> RunSummary:
    # Where it has found nothing to judge, it cannot say that all is well.
    has_judged = scan.found_payment_code or scan.findings
    return RunSummary(
        id=run_id,
        kind="scan",
        shop=name[:_LONGEST_SHOP],
        started=started,
        seconds=scan.seconds,
        outcome=_outcome(scan.exit_code()) if has_judged else "inconclusive",
        headline=conclusion(scan),
        bugs=len(scan.having(Severity.ERROR)) + len(scan.having(Severity.WARNING)),
    )


def of_repair(repair: Repair) -> RunSummary:
    before, left = repair.before, repair.after or repair.before
    said = f"{repair.task}: {repair.outcome.replace('-', ' ')}"
    if before:
        said += f"; {count(len(before.bugs), 'bug')} before"
        said += f", {len(repair.after.bugs)} after" if repair.after else ""
    return RunSummary(
        id=repair.id,
        kind="repair",
        shop=listed_name(repair.shop, repair.variant)[:_LONGEST_SHOP],
        started=repair.started,
        seconds=repair.seconds,
        outcome=_outcome(repair.exit_code()),
        headline=f"{said}.",
        passed=left.passed if left else 0,
        failed=len(left.failures) if left else 0,
        bugs=len(left.bugs) if left else 0,
    )


def of_check(check: Check, run_id: str) -> RunSummary:
    cause = f": {check.problems[0].message}" if check.problems else "."
    return RunSummary(
        id=run_id,
        kind="check",
        shop=urlsplit(check.url).netloc.rpartition("@")[2][:_LONGEST_SHOP],
        started=check.started,
        seconds=check.seconds,
        outcome=_outcome(check.exit_code()),
        headline=plain(f"{check.status}{cause}"),
        bugs=len(check.problems),
    )


def _outcome(code: ExitCode) -> Outcome:
    return _OUTCOMES.get(code, "inconclusive")
