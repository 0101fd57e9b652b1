"""Multiplies the real runs in a store, and adds monitors with a month of checks."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal
from random import Random

from sqlalchemy import insert, literal, select, text
from sqlalchemy.orm import Session

from tillproof import demo
from tillproof.archive import bundles, summaries
from tillproof.core.archive import RunSummary
from tillproof.core.checking import Check, TimedStep
from tillproof.core.repair import Fate, Maker, Outcome, Proved, Repair, Round, Task
from tillproof.jobs import board
from tillproof.store import listing, runs
from tillproof.store.database import Database
from tillproof.store.run_tables import RunFile, RunRow
from tillproof.store.schema import CheckRow, Incident, Monitor

SCANNED = demo.FOLDER
_SHOPS, _MONITORS = 40, 500
_SHARE_OF_THE_FIRST = 0.8
_MONTH = timedelta(days=29)
_NOW = datetime.now(UTC)
_CHECK = Check(
    status="up",
    url="https://shop.example/",
    started=_NOW,
    seconds=4,
    steps=tuple(TimedStep(step=f"click role:button:Step {n}", seconds=0.4) for n in range(10)),
)


def fill(database: Database, proofs: int, checks: int) -> list[str]:
    """Returns the addresses to time."""
    with database.writing() as session:
        real = {run.shop: run for run in listing.chosen(session, listing.Choice()).runs}
        careless, careful = real["demo-careless"], real["demo-careful"]
        _copy(session, (careless, careful), proofs)
        _add_monitors(session, checks)
        repair, check = _repair(careless, careful), bundles.of_check(_CHECK, None)
        for bundle in (repair, check):
            runs.add(session, bundle)
        batch = board.submit_demo(session)
    with database.writing() as session:
        session.execute(text("ANALYZE"))
    opened = (careless, careful, real[SCANNED.name], repair.summary, check.summary)
    choices = ("", "sort=at_stake", "q=distinct+bugs", "shop=shop-3&outcome=fail", "page=150")
    return [
        "/",
        *(f"/runs?{choice}" for choice in (*choices, "group=shop", "group=day")),
        *(f"/runs/{run.id}" for run in opened),
        "/runs/copy-0/scenarios/cart-shrunk-after-cancel",
        *("/monitors", "/monitors/monitor-0", "/batches", f"/batches/{batch}", "/ask"),
        *("/api/runs", "/api/runs/copy-2", "/api/monitors/monitor-0", "/metrics"),
    ]


def _copy(session: Session, real: tuple[RunSummary, ...], count: int) -> None:
    random, files = Random(0), RunFile.__table__.c
    for number in range(count):
        original, name = real[number % len(real)], f"copy-{number}"
        started = _NOW - timedelta(days=365) * random.random()
        changes = {"id": name, "shop": f"shop-{random.randrange(_SHOPS)}", "started": started}
        session.execute(insert(RunRow), [runs.row_of(original.model_copy(update=changes))])
        rest = (files.name, files.media_type, files.size, files.packed)
        copied = select(literal(name), *rest).where(files.run_id == original.id)
        session.execute(insert(RunFile).from_select([files.run_id, *rest], copied))


def _add_monitors(session: Session, checks: int) -> None:
    first = int(checks * _SHARE_OF_THE_FIRST)
    others = divmod(checks - first, _MONITORS - 1)
    for number, count in enumerate([first + others[1], *[others[0]] * (_MONITORS - 1)]):
        times = {"every_s": 30, "keep_s": 30 * 86400, "due": _NOW, "checked": _NOW}
        monitor = Monitor(name=f"monitor-{number}", url=_CHECK.url, cap_usd=Decimal(1), **times)
        monitor.stage, monitor.state, monitor.version = "check", "up", 1
        session.add(monitor)
        session.flush()
        _add_checks(session, monitor.id, count)


def _add_checks(session: Session, monitor_id: int, count: int) -> None:
    common = {"monitor_id": monitor_id, "stage": "check", "seconds": 4, "version": 1, "error": ""}
    rows, report = [], _CHECK.model_dump_json()
    for number in range(count):
        started, state = _NOW - _MONTH * (1 - number / count), "up" if number % 500 else "down"
        rows.append({"started": started, "result": state, "verdict": state, "report": report})
        if state == "down":
            span = {"opened": started, "closed": started + timedelta(minutes=1), "ending": "up"}
            about = {"subject": "checkout", "trouble": state, "step": "open /", "cause": "A 500."}
            session.add(Incident(monitor_id=monitor_id, **span, **about))
    if rows:
        session.execute(insert(CheckRow), [common | row for row in rows])


def _repair(before: RunSummary, after: RunSummary) -> runs.Bundle:
    def proved(run: RunSummary) -> Proved:
        return Proved(run=run.id, path="", passed=run.passed, failures=(), bugs=(), old_code=0)

    only = Round(number=1, maker=Maker.PREPARED, by="a.patch", fate=Fate.VERIFIED, seconds=1)
    repair = Repair(
        id="repair",
        task=Task.FIX,
        shop="shop-0",
        source="",
        folder="",
        started=_NOW,
        seconds=1,
        confinement="none",
        outcome=Outcome.VERIFIED,
        patch="repair.patch",
        before=proved(before.model_copy(update={"id": "copy-4"})),
        after=proved(after.model_copy(update={"id": "copy-5"})),
        rounds=(only,),
    )
    patch = b"".join(b"+line %d\n" % number for number in range(1000))
    return runs.Bundle(summaries.of_repair(repair), repair, {runs.PATCH: patch})
