"""Filters, sorts, groups and counts stored runs, without opening any."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from typing import Any, Literal

from pydantic import ConfigDict, Field
from sqlalchemy import ColumnElement, Select, bindparam, case, func, or_, select, tuple_
from sqlalchemy.orm import Session

from tillproof.core.archive import Day, Group, Kind, Outcome, RunList, RunSummary, ShopRuns
from tillproof.core.money import Money
from tillproof.core.record import Record
from tillproof.store.run_tables import RunRow
from tillproof.store.runs import money_of, storable, summary_of

Sort = Literal["started", "shop", "kind", "outcome", "bugs", "at_stake", "seconds"]
Grouping = Literal["shop", "kind", "outcome", "day"]

_RUNS = RunRow.__table__.c
# A repair is no verdict on the shop, which stays as it is until the patch is applied.
JUDGING: tuple[Kind, ...] = ("proof", "search")
_TALLY = (
    func.count().label("runs"),
    func.count(case((_RUNS.outcome == "pass", 1))).label("passed"),
    func.count(case((_RUNS.outcome == "fail", 1))).label("failed"),
    func.count(case((_RUNS.outcome == "inconclusive", 1))).label("inconclusive"),
)


class Choice(Record):
    """Which runs, and in what order."""

    model_config = ConfigDict(defer_build=False)  # FastAPI warns of a deferred one.

    shop: str | None = Field(default=None, max_length=2000)
    kind: Kind | None = None
    outcome: Outcome | None = None
    since: date | None = Field(default=None, description="The first day, in UTC.")
    until: date | None = Field(default=None, description="The last day, in UTC.")
    q: str | None = Field(default=None, max_length=200, description="In the id, shop or headline.")
    part_of: str | None = Field(
        default=None, max_length=200, description="A repair or search. Its parts are else left out."
    )
    sort: Sort = "started"
    order: Literal["desc", "asc"] = "desc"


def chosen(session: Session, choice: Choice, limit: int = 50, offset: int = 0) -> RunList:
    rows = session.execute(_ordered(choice).limit(limit).offset(offset))
    return RunList(total=_count(session, choice), runs=tuple(map(summary_of, rows)))


def every(session: Session, choice: Choice) -> Iterator[RunSummary]:
    return map(summary_of, session.execute(_ordered(choice).execution_options(yield_per=1000)))


def groups(session: Session, choice: Choice, by: Grouping, limit: int = 200) -> list[Group]:
    """The group with the latest run comes first."""
    latest = func.max(_RUNS.started).label("latest")
    query = select(_RUNS[by].label("key"), latest, *_TALLY).where(*_conditions(choice))
    rows = session.execute(query.group_by(_RUNS[by]).order_by(latest.desc()).limit(limit))
    return [Group(**row) for row in rows.mappings()]


def days(session: Session, choice: Choice, limit: int = 90) -> list[Day]:
    """The latest days that have a run, oldest first."""
    conditions, day = _conditions(choice), _RUNS.day
    query = select(day, *_TALLY).where(*conditions).group_by(day).order_by(day.desc())
    rows = session.execute(query.limit(limit)).mappings().all()[::-1]
    stakes: dict[str, list[Money]] = defaultdict(list)
    if rows:
        most = select(day, func.max(_RUNS.stake_minor), _RUNS.currency).where(*conditions)
        most = most.where(day >= rows[0]["day"], _RUNS.currency.is_not(None))
        for on, minor, currency in session.execute(most.group_by(day, _RUNS.currency)):
            stakes[on].append(money_of(minor, currency))
    return [Day(**row, most_at_stake=tuple(stakes[row["day"]])) for row in rows]


def pasts(
    session: Session, shops: Sequence[str], kinds: Sequence[Kind], limit: int
) -> dict[str, ShopRuns]:
    """Each `total` is of every kind."""
    counts = select(_RUNS.shop, func.count()).where(_RUNS.shop.in_(shops), _RUNS.part_of.is_(None))
    totals = dict(session.execute(counts.group_by(_RUNS.shop)).all())
    recent = _ordered(Choice()).where(_RUNS.shop == bindparam("shop"), _RUNS.kind.in_(kinds))
    recent, found = recent.limit(limit), {}
    for shop in shops:
        latest = tuple(map(summary_of, session.execute(recent, {"shop": shop})))
        found[shop] = ShopRuns(shop=shop, total=totals.get(shop, 0), recent=latest)
    return found


def latest_of_each(session: Session, kinds: Sequence[Kind], shops: int) -> dict[str, RunSummary]:
    """For the shops that ran last, newest first."""
    return _latest(session, _RUNS.kind.in_(kinds), shops)


def verdicts(session: Session, shops: int) -> dict[str, RunSummary]:
    """The run that says how each shop stands.

    After its broadest proof, a search or a narrower one can spoil a pass, and cannot clear a bug.
    """
    found = latest_of_each(session, JUDGING, shops)
    theirs = _RUNS.kind.in_(JUDGING) & _RUNS.shop.in_(found)
    is_proof = theirs & _RUNS.part_of.is_(None) & (_RUNS.breadth > 0)
    most = select(_RUNS.shop, func.max(_RUNS.breadth)).where(is_proof).group_by(_RUNS.shop)
    widths = [(shop, breadth) for shop, breadth in session.execute(most)]
    is_broadest = tuple_(_RUNS.shop, _RUNS.breadth).in_(widths)
    broadest = _latest(session, is_proof & is_broadest, shops)
    failed = _latest(session, theirs & (_RUNS.outcome == "fail"), shops)
    for shop, proof in broadest.items():
        if proof.outcome != "fail" and shop in failed and failed[shop].started > proof.started:
            found[shop] = failed[shop]
        elif proof.outcome == "fail" or found[shop].outcome == "pass":
            found[shop] = proof
    return found


def _latest(session: Session, which: ColumnElement[bool], shops: int) -> dict[str, RunSummary]:
    which, latest = which & _RUNS.part_of.is_(None), func.max(_RUNS.started)
    ends = select(_RUNS.shop, latest.label("latest")).where(which).group_by(_RUNS.shop)
    last = ends.order_by(latest.desc()).limit(shops).subquery()
    is_last = (_RUNS.shop == last.c.shop) & (_RUNS.started == last.c.latest)
    query = select(RunRow.__table__).join(last, is_last).where(which)
    rows = session.execute(query.order_by(_RUNS.started.desc()))
    return {row.shop: summary_of(row) for row in rows}


def _count(session: Session, choice: Choice) -> int:
    return session.scalar(select(func.count()).select_from(RunRow).where(*_conditions(choice))) or 0


def _ordered(choice: Choice) -> Select[Any]:
    # Sums in different currencies cannot be compared, so each currency's stay together.
    by_stake = (func.coalesce(_RUNS.currency, ""), _RUNS.stake_minor)
    keys = by_stake if choice.sort == "at_stake" else (_RUNS[choice.sort],)
    first = (key.desc() if choice.order == "desc" else key.asc() for key in keys)
    query = select(RunRow.__table__).where(*_conditions(choice))
    ties = () if choice.sort == "started" else (_RUNS.started.desc(),)
    return query.order_by(*first, *ties, _RUNS.id.desc())


def _conditions(choice: Choice) -> list[ColumnElement[bool]]:
    exact = {"shop": choice.shop, "kind": choice.kind, "outcome": choice.outcome}
    found = [_RUNS[name] == storable(value) for name, value in exact.items() if value]
    found.append(_RUNS.part_of == (storable(choice.part_of) if choice.part_of else None))
    if choice.since:
        found.append(_RUNS.day >= choice.since.isoformat())
    if choice.until:
        found.append(_RUNS.day <= choice.until.isoformat())
    for word in storable(choice.q or "").split():
        columns = (_RUNS.id, _RUNS.shop, _RUNS.headline)
        # SQLite knows the case of ASCII letters only.
        forms = {word} if word.isascii() else {word, word.lower(), word.upper(), word.title()}
        found.append(or_(*(c.icontains(form, autoescape=True) for c in columns for form in forms)))
    return found
