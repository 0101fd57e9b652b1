"""The store as a question sees it: explained in words, over connections that cannot write."""

import sqlite3
from collections import Counter
from datetime import UTC, datetime

from sqlalchemy import NullPool, create_engine

from tillproof.core.answer import Citation, MonitorCitation
from tillproof.core.archive import RunSummary, Whole
from tillproof.core.checking import Check
from tillproof.core.repair import Repair
from tillproof.core.results import Result
from tillproof.core.scanning import Scan
from tillproof.report.check_explanation import explain_check, explain_monitor
from tillproof.report.explanation import explain_run
from tillproof.report.repair_explanation import explain_repair
from tillproof.report.scan_explanation import explain_scan
from tillproof.store.database import Database

_BUSY_S = 30
_WORST_FIRST = (
    "down",
    "degraded",
    "blocked",
    "error",
    "stopped",
    "learning",
    "new",
    "up",
    "paused",
)


class ReadOnly(Database):
    """The same store. The database itself refuses every change, and there is nothing to close."""

    def __init__(self, database: Database) -> None:
        self.location = database.location
        if database.location.file:
            self.engine = create_engine("sqlite://", creator=self._connect, poolclass=NullPool)
        else:
            self.engine = database.engine.execution_options(postgresql_readonly=True)
        self._writer = self.engine.execution_options(writing=True)

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(str(self.location.file), timeout=_BUSY_S)
        connection.execute("PRAGMA query_only = ON")
        return connection


def explained(run: RunSummary, whole: Whole) -> str:
    match whole:
        case Scan():
            return explain_scan(run, whole)
        case Repair():
            return explain_repair(whole)
        case Check():
            return explain_check(run, whole)
    return explain_run(whole)


def monitor_explained(store: ReadOnly, name: str) -> tuple[str, MonitorCitation]:
    from tillproof.monitor import overview

    monitor = overview.describe(store, name, datetime.now(UTC))
    cited = MonitorCitation(monitor=monitor.name, status=monitor.status, detail=monitor.detail)
    return explain_monitor(monitor), cited


def worst_monitor(store: ReadOnly) -> tuple[str, str]:
    """Its name, and a note on how all of them stand."""
    from tillproof.monitor import overview

    found = overview.list_monitors(store, datetime.now(UTC)).monitors
    monitors = sorted(found, key=lambda each: _WORST_FIRST.index(each.status))
    counts = Counter(each.status for each in monitors)
    tally = ", ".join(f"{number} {status}" for status, number in counts.items())
    return monitors[0].name, f"There are {len(monitors)} monitors: {tally}. Name one to see it."


def citation_of(run: RunSummary, result: Result | None = None) -> Citation:
    return Citation(
        run=run.id,
        outcome=run.outcome,
        headline=run.headline,
        scenario=result.scenario if result else None,
        verdict=result.verdict.value if result else None,
    )
