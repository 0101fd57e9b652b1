"""The geometry of column charts, in percent of the plot. No I/O."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from tillproof.core.archive import Day
from tillproof.monitor.history import Glance, Rounds
from tillproof.web.pages import words

_FEWEST_COLUMNS, _MOST_DAYS = 14, 90
_FILLED = 0.76
_LOWEST = 2.0
Column = tuple[str, Sequence[tuple[str, float]]]
"""What it says, and the tone and size of each of its blocks, from the ground up."""


@dataclass(frozen=True)
class Block:
    x: float
    y: float
    width: float
    height: float
    tone: str
    says: str


def blocks(columns: Sequence[Column], top: float) -> list[Block]:
    """The columns end at the right. Whatever is more than nothing can be seen."""
    places = max(len(columns), _FEWEST_COLUMNS)
    step, found = 100 / places, []
    for place, (says, parts) in enumerate(columns, places - len(columns)):
        heights = [(tone, max(100 * size / top, _LOWEST)) for tone, size in parts if size > 0]
        x, y = (place + (1 - _FILLED) / 2) * step, 100.0
        squeeze = 100 / max(sum(height for _, height in heights), 100)
        for tone, height in heights:
            y -= height * squeeze
            found.append(Block(x, y, step * _FILLED, height * squeeze, tone, says))
    return found


def without_gaps(days: Sequence[Day]) -> list[Day]:
    """Every day up to the last one that has a run, so that a pause shows as a pause."""
    known, last = {day.day.toordinal(): day for day in days}, days[-1].day.toordinal()
    length = min(max(last - min(known) + 1, _FEWEST_COLUMNS), _MOST_DAYS, last)
    empty = Day(day=date.min, runs=0, passed=0, failed=0, inconclusive=0, most_at_stake=())
    return [
        known.get(number) or empty.model_copy(update={"day": date.fromordinal(number)})
        for number in range(last - length + 1, last + 1)
    ]


def of_outcomes(days: Sequence[Day]) -> tuple[list[Block], int]:
    """With the top of the scale, like the others."""
    top = max(day.runs for day in days)
    columns = [
        (
            f"{day.day}: {day.failed} failed, {day.inconclusive} inconclusive, {day.passed} passed",
            [("failed", day.failed), ("inconclusive", day.inconclusive), ("passed", day.passed)],
        )
        for day in days
    ]
    return blocks(columns, top), top


def currencies(days: Sequence[Day]) -> list[str]:
    return sorted({money.currency for day in days for money in day.most_at_stake if money.amount})


def of_stakes(days: Sequence[Day], currency: str) -> tuple[list[Block], str]:
    sums = [
        next((m.amount for m in day.most_at_stake if m.currency == currency), Decimal(0))
        for day in days
    ]
    top = max(sums)
    columns = [
        (f"{day.day}: {amount} {currency}", [("failed", float(amount / top))])
        for day, amount in zip(days, sums, strict=True)
    ]
    return blocks(columns, 1), f"{top} {currency}"


def of_uptime(days: dict[date, Rounds]) -> list[Block]:
    columns: list[Column] = []
    for day, its in days.items():
        parts = [("failed", its.down), ("inconclusive", its.degraded), ("passed", its.up)]
        if its.counted:
            shares = [(tone, number / its.counted) for tone, number in parts]
            # One round in a thousand must still catch the eye.
            columns.append((f"{day}: {its.uptime}%", [(t, s and max(s, 0.15)) for t, s in shares]))
        elif its.blocked:
            columns.append((f"{day}: blocked", [("known", 1)]))
        else:
            columns.append((f"{day}: no verdict", [("blank", 1)]))
    return blocks(columns, 1)


def of_durations(checks: Sequence[Glance]) -> tuple[list[Block], str]:
    top = max(check.seconds for check in checks)
    columns = [
        (
            f"{check.result}, {words.took(check.seconds)}",
            [(words.tone(check.result), check.seconds)],
        )
        for check in checks
    ]
    return blocks(columns, top), words.took(top)
