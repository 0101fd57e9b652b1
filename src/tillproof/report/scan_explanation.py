"""A scan explained in plain text."""

from tillproof.core.archive import RunSummary
from tillproof.core.scanning import Finding, RuleEntry, Scan, Severity
from tillproof.report.scan.wording import conclusion, confirming, crashed, summary
from tillproof.report.sections import on_one_line, page, section

_MOST_PLACES = 10


def explain_scan(run: RunSummary, scan: Scan) -> str:
    about = f"Scan {run.id} of {on_one_line(run.shop)}, started {run.started:%Y-%m-%d %H:%M %Z}."
    by_rule: dict[str, list[Finding]] = {}
    for finding in sorted(scan.findings, key=lambda each: list(Severity).index(each.severity)):
        by_rule.setdefault(finding.rule, []).append(finding)
    entries = {entry.id: entry for entry in scan.rules}
    return page(
        [
            [about, conclusion(scan), "A scan reads code and runs none, so it proves nothing."],
            *(_rule(findings, entries.get(rule)) for rule, findings in by_rule.items()),
            section("Why it is incomplete", map(crashed, scan.crashes)),
            section("Not read in full", (f"{each.file}: {each.reason}" for each in scan.unread)),
            section("What was read", (f"{head}: {line}" for head, line in summary(scan))),
        ]
    )


def _rule(findings: list[Finding], entry: RuleEntry | None) -> list[str]:
    title = f"{findings[0].severity.capitalize()} {findings[0].rule}"
    places = (f"{f.file}:{f.line}: {f.message} ({f.confidence} confidence)" for f in findings)
    lines = section(f"{title}: {entry.title}" if entry else title, places, _MOST_PLACES)
    if entry:
        lines += [f"  Risk: {entry.risk}", f"  To mend it: {entry.remedy}"]
        lines += [f"  To confirm it: {command}"] if (command := confirming(entry)) else []
    return lines
