"""What several forms of a scan's report say alike."""

from collections import Counter

from tillproof.core.scanning import UNNAMED_API, Crash, RuleEntry, Scan, Severity
from tillproof.report.plain import plain

_IGNORED = {
    "comment": "by comment",
    "baseline": "by the baseline",
    "threshold": "below --min-severity or --min-confidence",
}


def one_line(text: str) -> str:
    return plain(text).replace("\n", "\ufffd").replace("\t", " ")


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def confirming(entry: RuleEntry) -> str | None:
    if entry.scenario is None:
        return None
    return f"tillproof prove --only {','.join((entry.scenario, *entry.further))}"


def crashed(crash: Crash) -> str:
    return f"{crash.part} hit a bug in tillproof ({crash.error}), so findings may be missing."


def conclusion(scan: Scan) -> str:
    counts = Counter(finding.severity for finding in scan.findings)
    if counts:
        each = ", ".join(counted(counts[level], level) for level in Severity if counts[level])
        return f"{counted(len(scan.findings), 'finding')}: {each}."
    if scan.crashes:
        return "The scan is incomplete."
    if scan.found_payment_code:
        return "No new findings." if scan.ignored.get("baseline") else "No findings."
    return f"No PayPal code found{' in the files that could be read' if scan.unread else ''}."


def summary(scan: Scan) -> list[tuple[str, str]]:
    """Headed lines on what was found, left out and read."""
    lines = []
    for use in scan.apis:
        support = "supports it" if use.provable else "does not support it"
        files = counted(len(use.files), "file")
        said = f"{use.provider} {use.api} in {files}; `tillproof prove` {support}"
        unnamed = f"{use.provider} in {files}, and no call that shows which API"
        lines.append(("Found", unnamed if use.api == UNNAMED_API else said))
    if ignored := [f"{n:,} {_IGNORED[why]}" for why, n in scan.ignored.items() if n]:
        lines.append(("Ignored", ", ".join(ignored)))
    if scan.stale:
        entries = counted(len(scan.stale), "baseline entry", "baseline entries")
        lines.append(("Stale", f"{entries} that no finding matches; --write-baseline drops them"))
    if scan.skipped:
        each = ", ".join(f"{why} ({count:,})" for why, count in scan.skipped.items())
        lines.append(("Skipped", each))
    commit = f" at {scan.commit[:12]}" if scan.commit else ""
    files = counted(scan.files, "source file")
    lines.append(("Scanned", f"{files}{commit}, {scan.parsed:,} parsed, in {scan.seconds:.1f} s"))
    return lines
