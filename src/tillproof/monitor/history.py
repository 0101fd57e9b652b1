"""A monitor's past, added up for charts."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from decimal import ROUND_DOWN, Decimal
from itertools import pairwise
from typing import get_args

from sqlalchemy import bindparam, exists, func, select
from sqlalchemy.orm import Session

from tillproof.core.monitoring import Result, State
from tillproof.store.schema import CheckRow, Evidence, Monitor, PathVersion

DAYS = 30
WINDOWS = {
    "24 hours": timedelta(days=1),
    "7 days": timedelta(days=7),
    "30 days": timedelta(days=DAYS),
}


@dataclass(frozen=True)
class Rounds:
    """How many came to each verdict. A round that tillproof itself spoiled has none."""

    up: int = 0
    degraded: int = 0
    blocked: int = 0
    down: int = 0

    def __add__(self, other: "Rounds") -> "Rounds":
        return Rounds(*(getattr(self, state) + getattr(other, state) for state in get_args(State)))

    @property
    def counted(self) -> int:
        """A blocked round has not seen the checkout."""
        return self.up + self.degraded + self.down

    @property
    def uptime(self) -> Decimal | None:
        """In percent, rounded down, so that 100 means that it was never down."""
        if not self.counted:
            return None
        share = Decimal(100 * (self.counted - self.down)) / self.counted
        return share.quantize(Decimal("0.01"), ROUND_DOWN)


@dataclass(frozen=True)
class Uptime:
    windows: dict[str, Rounds]
    days: dict[date, Rounds]
    """In UTC, oldest first."""


@dataclass(frozen=True)
class Glance:
    """One check, without its report."""

    id: int
    started: datetime
    result: Result
    seconds: float


def uptimes(session: Session, names: Collection[str], now: datetime) -> dict[str, Uptime]:
    """Time is cut wherever a day or a window begins, so that each check is read once."""
    ids = {m.name: m.id for m in session.scalars(select(Monitor).where(Monitor.name.in_(names)))}
    midnight = datetime.combine(now.astimezone(UTC).date(), time(), UTC)
    mornings = [midnight - timedelta(days=back) for back in reversed(range(DAYS))]
    cuts = {*mornings, *(now - length for length in WINDOWS.values()), midnight + timedelta(days=1)}
    counts = (func.count().filter(CheckRow.verdict == state) for state in get_args(State))
    query = select(CheckRow.monitor_id, *counts).where(CheckRow.monitor_id.in_(ids.values()))
    query = query.where(CheckRow.started >= bindparam("since"), CheckRow.started < bindparam("end"))
    query = query.group_by(CheckRow.monitor_id)
    days = [morning.date() for morning in mornings]
    found = {
        number: Uptime(dict.fromkeys(WINDOWS, Rounds()), dict.fromkeys(days, Rounds()))
        for number in ids.values()
    }
    for since, end in pairwise(sorted(cuts)):
        day = since.astimezone(UTC).date()
        within = [name for name, length in WINDOWS.items() if since >= now - length]
        for number, *numbers in session.execute(query, {"since": since, "end": end}):
            uptime, rounds = found[number], Rounds(*numbers)
            for name in within:
                uptime.windows[name] += rounds
            if day in uptime.days:
                uptime.days[day] += rounds
    return {name: found[number] for name, number in ids.items()}


def latest(session: Session, monitor: Monitor, most: int) -> list[Glance]:
    """Oldest first."""
    query = select(CheckRow.id, CheckRow.started, CheckRow.result, CheckRow.seconds)
    query = query.filter_by(monitor_id=monitor.id).order_by(CheckRow.started.desc())
    return [Glance(*row) for row in session.execute(query.limit(most))][::-1]


def pictured(session: Session, monitor: Monitor, most: int) -> list[Glance]:
    """The latest checks that kept a screenshot, newest first. Few do, so it starts from those."""
    its_own = exists().where(CheckRow.id == Evidence.check_id, CheckRow.monitor_id == monitor.id)
    query = select(Evidence.check_id).where(its_own).order_by(Evidence.check_id.desc())
    rows = (session.get(CheckRow, check) for check in session.scalars(query.limit(most)).all())
    return [Glance(row.id, row.started, row.result, row.seconds) for row in rows if row]


def heals(session: Session, monitor: Monitor, most: int) -> list[tuple[int, datetime, str]]:
    """The version, the time and the difference of each, newest first."""
    query = select(PathVersion.number, PathVersion.saved, PathVersion.difference)
    query = query.filter_by(monitor_id=monitor.id, origin="heal")
    rows = session.execute(query.order_by(PathVersion.number.desc()).limit(most))
    return [(number, saved, difference) for number, saved, difference in rows]
