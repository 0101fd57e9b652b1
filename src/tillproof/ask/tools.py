"""What a model may read, and a note of what it has read."""

import functools
import json
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, date, datetime

from pydantic import ValidationError

from tillproof.ask.evidence import ReadOnly, citation_of, explained, monitor_explained
from tillproof.core.answer import Citation, MonitorCitation
from tillproof.core.archive import Kind, Outcome, RunSummary, Whole
from tillproof.core.errors import TillproofError, UnknownError, suggest
from tillproof.core.redaction import Redactor
from tillproof.core.results import Result, Run, Verdict
from tillproof.core.secret_signs import secrets_in
from tillproof.models import ToolError
from tillproof.report.explanation import explain_result, explain_timeline
from tillproof.report.plain import plain
from tillproof.store import listing, runs

MOST_CALLS = 20
PAGE_CHARACTERS = 12_000

_TURNS_OF_GRACE = 4
_ROWS = 20
_LONGEST_FIELD = 200
_LONGEST_MISTAKE = 1000
# Seeing a shorter one masked, a visitor could test guesses at it by the hundred.
_SHORTEST_SECRET = 12


@dataclass
class Read:
    """Only what was sent to the model is here."""

    runs: dict[tuple[str, str | None], Citation] = field(default_factory=dict)
    """By id and scenario."""
    monitors: dict[str, MonitorCitation] = field(default_factory=dict)


class Tools:
    """The docstring of each tool is what the model is told."""

    def __init__(self, store: ReadOnly) -> None:
        self.read = Read()
        self.redact = _redactor(store)
        self.most_turns = MOST_CALLS + _TURNS_OF_GRACE
        self._store = store
        self._calls = 0
        self._open = functools.lru_cache(maxsize=2)(self._load)

    def all(self) -> list[Callable[..., str]]:
        tools: list[Callable[..., str]] = [self.list_runs, self.read_run, self.read_scenario]
        tools += [self.read_patch, self.list_monitors, self.read_monitor]
        return list(map(self._guarded, tools))

    def list_runs(
        self,
        words: str | None = None,
        kind: Kind | None = None,
        outcome: Outcome | None = None,
        since: date | None = None,
        until: date | None = None,
        sort: listing.Sort = "started",
        skip: int = 0,
    ) -> str:
        """Lists stored runs, newest or largest first.

        Args:
            words: Each must be in the run's id, shop or headline.
            kind: Only runs of this kind.
            outcome: Only runs with this outcome.
            since: The first day, in UTC.
            until: The last day, in UTC.
            sort: What to sort by.
            skip: How many runs to pass over, for the next page.
        """
        choice = listing.Choice(
            q=words, kind=kind, outcome=outcome, since=since, until=until, sort=sort
        )
        with self._store.reading() as session:
            found = listing.chosen(session, choice, _ROWS, min(max(skip, 0), 2**31))
        self.read.runs |= {(run.id, None): citation_of(run) for run in found.runs}
        return json.dumps({"total": found.total, "runs": list(map(self._row, found.runs))})

    def read_run(self, run: str, page: int = 1) -> str:
        """Reads a proof, search, scan, repair or check by its id. A long one has several pages."""
        summary, whole = self._open(run)
        text = explained(summary, whole)
        results = whole.digest().results if isinstance(whole, Run) else ()
        for verdict in Verdict:
            if names := [result.scenario for result in results if result.verdict is verdict]:
                text += f"\n\nScenarios with the verdict {verdict}: {', '.join(names)}"
        shown = self._page(text, page, run=summary.id, outcome=summary.outcome)
        self._note(summary, *(result for result in results if result.scenario in shown))
        return shown

    def read_scenario(self, run: str, scenario: str, page: int = 1) -> str:
        """Reads one scenario of a proof or search: its receipt, both records and its timeline."""
        summary, whole = self._open(run)
        if not (isinstance(whole, Run) and whole.results):
            raise ToolError("That run has no scenarios. Use read_run.")
        results = {result.scenario: result for result in whole.results}
        if (result := results.get(scenario)) is None:
            raise ToolError(f"That run has no such scenario. {suggest(scenario, results)}")
        receipt = explain_result(whole, result.model_copy(update={"evidence": ()}))
        text = f"{receipt}\n\n{explain_timeline(result)}"
        shown = self._page(text, page, run=summary.id, verdict=result.verdict)
        self._note(summary, result)
        return shown

    def read_patch(self, run: str, page: int = 1) -> str:
        """Reads the patch of a repair, as a unified diff."""
        with self._store.reading() as session:
            summary = runs.summary(session, run.strip())
            patch = runs.file(session, summary.id, runs.PATCH)[1].decode(errors="replace")
        shown = self._page(patch, page, run=summary.id, outcome=summary.outcome)
        self._note(summary)
        return shown

    def list_monitors(self, skip: int = 0) -> str:
        """Lists the monitors of live checkouts, with their status. `skip` passes over some."""
        from tillproof.monitor import overview

        monitors = overview.list_monitors(self._store, datetime.now(UTC)).monitors
        rows = []
        for each in monitors[max(skip, 0) :][:_ROWS]:
            cited = MonitorCitation(monitor=each.name, status=each.status, detail=each.detail)
            self.read.monitors[each.name] = cited
            rows.append({name: self._field(value) for name, value in cited})
        return json.dumps({"total": len(monitors), "monitors": rows})

    def read_monitor(self, name: str, page: int = 1) -> str:
        """Reads a monitor: its status, incidents, latest checks, heals and step timings."""
        text, cited = monitor_explained(self._store, name)
        shown = self._page(text, page, monitor=cited.monitor, status=cited.status)
        self.read.monitors[cited.monitor] = cited
        return shown

    def _guarded(self, tool: Callable[..., str]) -> Callable[..., str]:
        @functools.wraps(tool)
        def guarded(**arguments: object) -> str:
            self._calls += 1
            if self._calls > MOST_CALLS:
                raise ToolError("No more can be read. Answer now, from what you have read.")
            try:
                return tool(**arguments)
            except ValidationError:
                raise ToolError("An argument is too long, or the record is damaged.") from None
            except (ToolError, UnknownError) as mistake:
                raise ToolError(plain(self.redact(str(mistake)))[:_LONGEST_MISTAKE]) from None
            except TillproofError:  # Its message may name the database.
                raise ToolError("That cannot be read from the store.") from None

        return guarded

    def _load(self, run: str) -> tuple[RunSummary, Whole]:
        with self._store.reading() as session:
            summary = runs.summary(session, run.strip())
            return summary, runs.whole(session, summary)

    def _note(self, run: RunSummary, *results: Result) -> None:
        for cited in (citation_of(run), *(citation_of(run, result) for result in results)):
            self.read.runs[cited.run, cited.scenario] = cited

    def _page(self, text: str, page: int, **facts: str) -> str:
        """As a JSON string, a shop's text cannot pose as the facts beside it."""
        text = plain(self.redact(text))
        starts = range(0, len(text) or 1, PAGE_CHARACTERS)
        if not 1 <= page <= len(starts):
            raise ToolError(f"The pages go from 1 to {len(starts)}.")
        part = text[starts[page - 1] :][:PAGE_CHARACTERS]
        whole = {**facts, "page": page, "pages": len(starts), "stored_text": part}
        return json.dumps(whole, ensure_ascii=False)

    def _row(self, run: RunSummary) -> dict[str, str]:
        names = ("id", "kind", "shop", "started", "outcome", "headline", "bugs", "at_stake")
        values = {name: getattr(run, name) for name in names}
        return {name: self._field(value) for name, value in values.items() if value is not None}

    def _field(self, value: object) -> str:
        return plain(self.redact(str(value)))[:_LONGEST_FIELD]


def _redactor(store: ReadOnly) -> Redactor:
    named = {**os.environ, "password": store.location.url.password or ""}
    redact = Redactor()
    found = (secret for name, value in named.items() for secret in secrets_in(name, value))
    redact.add(secret for secret in found if len(secret) >= _SHORTEST_SECRET)
    return redact
