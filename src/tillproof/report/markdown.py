"""A proof and a scan as GitHub's Markdown. Each part has its share of a comment's size."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import zip_longest

from tillproof.core.history import History
from tillproof.core.results import Problem, Result, Run, Verdict
from tillproof.core.scanning import Finding as ScanFinding
from tillproof.core.scanning import Scan, Severity
from tillproof.report.findings import (
    Finding,
    by_reason,
    by_warning,
    count,
    known_findings,
    new_findings,
)
from tillproof.report.html.bugs import Bug
from tillproof.report.lines import label
from tillproof.report.markdown_text import code, fenced, text
from tillproof.report.scan.wording import conclusion, crashed, summary
from tillproof.report.story import charged_first, order_lines, payment_lines, tell
from tillproof.report.summary import tally

_LIST_OF_BUGS_BYTES, _RECEIPTS_BYTES, _FINDINGS_BYTES, _ASIDE_BYTES = 6_000, 22_000, 10_000, 1_800
_PROBLEM_BYTES = 6_000
_MOST_STEPS, _MOST_RECORDS, _MOST_NAMES, _OPEN_RECEIPTS = 25, 6, 5, 3


def proof(run: Run) -> str:
    bugs = list(enumerate(new_findings(run), 1))
    parts = [f"**Proof of {code(run.shop)}:** {text(tally(run).plain)}."]
    if run.problem:
        parts.append(problem(run.problem))
    if bugs:
        rows = [
            f"| {n} | {_name(bug)} | {_at_stake(bug)} | {len(bug.results)} |" for n, bug in bugs
        ]
        head = "| | Bug | Most at stake in one scenario | Failing scenarios |\n|-:|---|--:|--:|\n"
        parts.append(head + _fitted(rows, _LIST_OF_BUGS_BYTES))
        parts.append(_fitted([_receipt(*each) for each in bugs], _RECEIPTS_BYTES, "\n\n"))
    return _joined([*parts, *_asides(run)])


def problem(stop: Problem) -> str:
    said = [f"**The proof stopped.** {text(stop.message)} {text(stop.hint)}".rstrip()]
    return _fitted([*said, *([fenced(stop.output)] if stop.output else [])], _PROBLEM_BYTES, "\n\n")


def findings(scan: Scan, changed: Collection[str] = ()) -> str:
    """`changed` holds paths from the repository's root."""
    base, levels = scan.folder or "", list(Severity)

    def row(found: ScanFinding) -> str:
        mark = " (changed)" if base + found.file in changed else ""
        place = code(f"{base}{found.file}:{found.line}") + mark
        return f"| {found.severity} | {place} | {text(found.message)} {code(found.rule)} |"

    ordered = sorted(
        scan.findings, key=lambda f: (base + f.file not in changed, levels.index(f.severity))
    )
    left = [f"{name}: {said}." for name, said in summary(scan) if name == "Ignored"]
    parts = [f"**Scan:** {text(' '.join([conclusion(scan), *left]))}"]
    if ordered:
        head = "| Severity | Place | Finding |\n|---|---|---|\n"
        parts.append(head + _fitted(list(map(row, ordered)), _FINDINGS_BYTES))
    gaps = [text(crashed(crash)) for crash in scan.crashes]
    gaps += [f"{code(base + unread.file)}: {text(unread.reason)}" for unread in scan.unread]
    return _joined([*parts, _aside("Not fully scanned", gaps, is_open=bool(scan.crashes))])


def _name(bug: Finding) -> str:
    return text(bug.example.bug) + (" (simulated)" if bug.simulated else "")


def _at_stake(bug: Finding) -> str:
    stake = Bug(bug, []).most_at_stake
    lost_sale = ", a lost sale" if bug.example.rule == "payable" else ""
    return text(f"{stake}{lost_sale}") if stake.amount else "none"


def _receipt(number: int, bug: Finding) -> str:
    result = bug.clearest
    violation = next(v for v in result.violations if v.cause == bug.example.cause and not v.known)
    parts = [f"**{number}. {_name(bug)}**", f"In {code(label(result))}: {text(violation.message)}"]
    if result.history:
        parts += [_records(result.history), _steps(result.history)]
    parts.append(f"To mend it: {text(violation.remedy)}")
    if result.repeat:
        parts.append(f"To repeat it: {code(result.repeat)}")
    parts.append(f"The cause {code(violation.cause)} fails {_names(bug.results)}.")
    return _details(f"Receipt of bug {number}", _joined(parts), is_open=number <= _OPEN_RECEIPTS)


def _records(history: History) -> str:
    def cells(entries: Iterable[tuple[str, str]], nothing: str) -> list[str]:
        each = [f"{text(fact)} {code(ids.replace(chr(10), ', '))}" for fact, ids in entries]
        return _first(each, _MOST_RECORDS) or [nothing]

    ours = cells(map(order_lines, history.end.orders), "no order")
    theirs = cells(map(payment_lines, charged_first(history)), "no payment")
    rows = (f"| {left} | {right} |" for left, right in zip_longest(ours, theirs, fillvalue=""))
    head = f"| The shop's record | {text(history.provider)}'s record |"
    return "\n".join([head, "|---|---|", *rows])


def _steps(history: History) -> str:
    beats = [text("; ".join([beat.text, *beat.notes])) for beat in tell(history)]
    return "\n".join(f"{n}. {beat}" for n, beat in enumerate(_first(beats, _MOST_STEPS), 1))


def _asides(run: Run) -> Iterator[str]:
    unknown = by_reason(run.having(Verdict.INCONCLUSIVE)).items()
    lines = [f"{_names(results)}: {text(reason)}" for (reason, _), results in unknown]
    yield _aside("Inconclusive", lines, is_open=True)
    lines = [
        f"{_name(bug)}, at stake {text(str(bug.example.at_stake))}. "
        f"Reason: {text(bug.example.known or '')}"
        for bug in known_findings(run)
    ]
    yield _aside("Known findings", lines)
    lines = [f"{_names(some)}: {text(words)}" for words, some in by_warning(run.results).items()]
    lines += [f"The shop was refused {code(host)}." for host in run.refused_hosts]
    yield _aside("Warnings", [*map(text, run.stale), *lines])
    lines = [
        f"{count(len(results), 'scenario')}: {text(reason)}" + (f" Add {code(key)}" if key else "")
        for (reason, key), results in by_reason(run.having(Verdict.SKIPPED)).items()
    ]
    yield _aside("Skipped", lines)
    passes = sorted(run.having(Verdict.PASS), key=lambda result: not result.simulated)
    yield _aside("Passed", [code(label(result)) for result in passes])


def _aside(title: str, lines: Sequence[str], *, is_open: bool = False) -> str:
    items = [f"- {line}" for line in lines]
    return _details(title, _fitted(items, _ASIDE_BYTES), is_open=is_open) if items else ""


def _details(title: str, body: str, *, is_open: bool) -> str:
    return (
        f"<details{' open' if is_open else ''}><summary>{title}</summary>\n\n{body}\n\n</details>"
    )


def _names(results: Sequence[Result]) -> str:
    return ", ".join(_first([code(label(result)) for result in results], _MOST_NAMES))


def _first(items: list[str], most: int) -> list[str]:
    return items if len(items) <= most else [*items[:most], f"and {len(items) - most} more"]


def _fitted(pieces: Sequence[str], room_bytes: int, between: str = "\n") -> str:
    """Leaves out whole pieces, since a cut could end inside a code span."""
    kept = []
    for piece in pieces:
        if (size := len(f"{piece}{between}".encode())) <= room_bytes:
            kept.append(piece)
            room_bytes -= size
    left_out = len(pieces) - len(kept)
    more = f"\n\n_{left_out} more did not fit here. The report files have all._" if left_out else ""
    return between.join(kept) + more


def _joined(parts: Iterable[str]) -> str:
    return "\n\n".join(filter(None, parts))
