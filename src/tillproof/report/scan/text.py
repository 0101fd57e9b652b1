"""A scan as a compiler would print it."""

import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from rich.cells import cell_len
from rich.style import Style

from tillproof.core.scanning import AGE_RULES, Finding, Place, RuleEntry, Scan, Severity
from tillproof.report.scan.wording import (
    conclusion,
    confirming,
    counted,
    crashed,
    one_line,
    summary,
)

_STYLES = {Severity.ERROR: "bold red", Severity.WARNING: "bold yellow", Severity.NOTE: "bold cyan"}
_FRAME = "blue"
_WIDTH = 100
_GLIMPSE = 60
_MOST_IN_FULL = 3
_MOST_UNREAD = 20


def render(scan: Scan, base: str = "", colour: bool = False) -> str:
    """`base` leads from where the reader is to the scanned folder."""
    return "".join(f"{line}\n" for line in _Page(base, colour).of(scan))


def explanation(entries: Sequence[RuleEntry], colour: bool = False) -> str:
    page = _Page("", colour)
    return "\n\n".join("\n".join(page.explained(entry)) for entry in entries) + "\n"


def _glimpse(place: Place) -> str:
    code = place.source.strip()
    if len(code) > _GLIMPSE:
        code = place.source[place.mark[0] :]
    return one_line(code if len(code) <= _GLIMPSE else f"{code[: _GLIMPSE - 1]}…")


class _Page:
    def __init__(self, base: str, colour: bool) -> None:
        self._base = base
        self._colour = colour

    def of(self, scan: Scan) -> Iterator[str]:
        yield from self._findings(scan)
        for notice in scan.notices:
            yield self._headline(Severity.WARNING, "", notice.message)
            yield f" {self._paint('-->', _FRAME)} {self._path(notice.file)}:{notice.line}\n"
        for crash in scan.crashes:
            yield self._headline(Severity.ERROR, "", crashed(crash)) + "\n"
        if scan.unread:
            yield self._paint(
                f"Not fully read: {counted(len(scan.unread), 'file')} that may matter", "bold"
            )
            for unread in scan.unread[:_MOST_UNREAD]:
                yield f"  {self._path(unread.file)}: {one_line(unread.reason)}"
            if len(scan.unread) > _MOST_UNREAD:
                yield f"  and {len(scan.unread) - _MOST_UNREAD:,} more, which --format json lists"
            yield ""
        for heading, line in summary(scan):
            yield self._paint(f"{heading:<9}", "bold") + one_line(line)
        worst = next((level for level in Severity if scan.having(level)), None)
        yield self._paint(conclusion(scan), _STYLES[worst] if worst else "bold")

    def explained(self, entry: RuleEntry) -> Iterator[str]:
        yield self._headline(entry.severity, entry.id, entry.title)
        yield from self._remark(" ", "risk", entry.risk)
        yield from self._advice(" ", entry)

    def _findings(self, scan: Scan) -> Iterator[str]:
        """An age rule's many findings are one list, and come first, where they scroll away."""
        entries = {entry.id: entry for entry in scan.rules}
        counts = Counter(finding.rule for finding in scan.findings)
        listed: dict[tuple[str, Severity], list[Finding]] = defaultdict(list)
        single: list[Finding] = []
        for finding in scan.findings:
            many = finding.rule in AGE_RULES and counts[finding.rule] > _MOST_IN_FULL
            (listed[finding.rule, finding.severity] if many else single).append(finding)
        for first, *others in (*listed.values(), *([finding] for finding in single)):
            gutter = " " * max(len(str(place.line)) for place in (first, *first.related))
            yield self._headline(first.severity, first.rule, first.message)
            yield from self._quoted(gutter, "-->", first, "^", _STYLES[first.severity])
            for place in first.related:
                yield from self._quoted(gutter, ":::", place, "-", _FRAME)
            yield from self._remark(gutter, "confidence", first.confidence)
            if entry := entries.pop(first.rule, None):
                yield from self._advice(gutter, entry)
            if others:
                yield from self._remark(gutter, "also", f"in {counted(len(others), 'more place')}")
            for other in others:
                where = f"{self._path(other.file)}:{other.line}"
                yield f"{gutter}     {where}  {self._paint(_glimpse(other), 'dim')}"
            yield ""

    def _headline(self, severity: Severity, rule: str, message: str) -> str:
        lead = self._paint(f"{severity}[{rule}]" if rule else severity, _STYLES[severity])
        return lead + self._paint(f": {one_line(message)}", "bold")

    def _quoted(
        self, gutter: str, arrow: str, place: Place, sign: str, style: str
    ) -> Iterator[str]:
        start, end = place.mark
        before = one_line(place.source[:start]).lstrip()
        marked, after = one_line(place.source[start:end]), one_line(place.source[end:])
        signs = f"{sign * max(cell_len(marked), 1)} {one_line(place.label)}".rstrip()
        bar = self._paint(f"{gutter} |", _FRAME)
        where = f"{self._path(place.file)}:{place.line}:{place.column}"
        yield f"{gutter}{self._paint(arrow, _FRAME)} {where}"
        yield bar
        yield f"{self._paint(f'{place.line:>{len(gutter)}} |', _FRAME)} {before}{marked}{after}"
        yield f"{bar} {' ' * cell_len(before)}{self._paint(signs, style)}"

    def _advice(self, gutter: str, entry: RuleEntry) -> Iterator[str]:
        yield from self._remark(gutter, "remedy", entry.remedy)
        if command := confirming(entry):
            yield from self._remark(gutter, "confirm", command)

    def _remark(self, gutter: str, name: str, words: str) -> Iterator[str]:
        indent = len(f"{gutter} = {name}: ")
        first, *rest = textwrap.wrap(words, _WIDTH - indent, break_on_hyphens=False) or [""]
        yield f"{gutter} {self._paint('=', _FRAME)} {self._paint(name, 'bold')}: {first}"
        yield from (" " * indent + line for line in rest)

    def _path(self, file: str) -> str:
        return one_line(self._base + file)

    def _paint(self, words: str, style: str) -> str:
        return Style.parse(style).render(words) if self._colour else words
