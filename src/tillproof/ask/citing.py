"""Holds a model's citations to the store. Nothing that the model says of a run is taken over."""

import re
from collections.abc import Callable

from tillproof.ask.subject import RUN_ID
from tillproof.ask.tools import Read
from tillproof.core.answer import Citation, MonitorCitation

_MOST_NOTES = 5
_NAME = r"[\w./+-]{1,120}"
_CLAIM = r"(?: ?: ?([^][:\n]{1,40}))?\]"
_CITED = re.compile(
    rf"\[monitor:? ([^][\n]{{1,90}}?){_CLAIM}"
    rf"|\[(?:run:? |(?=\d{{8}}-))`?({_NAME})`?(?:[,;]? (?:scenario:? )?`?({_NAME})`?)?{_CLAIM}"
    rf"|({RUN_ID.pattern})(?:(?=: (\w+)(?:[]).,;]|$))|)",
    re.I | re.M,
)
_SPELLINGS = {"passed": "pass", "passes": "pass", "failed": "fail", "fails": "fail"}
_OUTCOMES = {"pass", "fail", "inconclusive", "skipped"}
_STATES = {"up", "degraded", "blocked", "down", "paused", "stopped"}


class Checked:
    """An answer in which each citation says what the store says."""

    def __init__(self, said: str, read: Read, exists: Callable[[str], bool]) -> None:
        self._read, self._exists = read, exists
        self._citations: list[Citation] = []
        self._monitors: list[MonitorCitation] = []
        self._notes: list[str] = []
        self.contradicts = False
        self.text = _CITED.sub(self._rewritten, said)
        self.citations = tuple(dict.fromkeys(self._citations))
        self.monitors = tuple(dict.fromkeys(self._monitors))
        self.notes = tuple(dict.fromkeys(self._notes))
        if (more := len(self.notes) - _MOST_NOTES) > 0:
            self.notes = (*self.notes[:_MOST_NOTES], f"{more} more citations are faulty.")

    def _rewritten(self, found: re.Match[str]) -> str:
        monitor, status, run, scenario, outcome, bare, after = found.groups()
        claim = _claim_in(status or outcome or after or "")
        if monitor:
            return self._monitor(monitor.strip("`"), claim)
        if scenario and not claim and _claim_in(scenario) in _OUTCOMES:
            claim, scenario = _claim_in(scenario), None
        marked = self._run(run or bare, scenario, claim)
        # A bare id may be part of a command, so a sound one stays as it is.
        return bare if (bare, None) in self._read.runs else marked

    def _run(self, run: str, scenario: str | None, claim: str) -> str:
        if (run, None) not in self._read.runs:
            exists = self._exists(run)
            fault = "it did not read" if exists else "does not exist"
            self._notes.append(f"The model names run {run}, which {fault}.")
            return f"[run {run}: {'not read' if exists else 'no such run'}]"
        if (cited := self._read.runs.get((run, scenario))) is None:
            self._notes.append(f"The model names {scenario}, which it did not read in run {run}.")
            return f"[run {run}, scenario {scenario}: not read]"
        self._citations.append(cited)
        name = f"run {run}, scenario {scenario}" if scenario else f"run {run}"
        return self._stated(
            name, claim if claim in _OUTCOMES else "", cited.verdict or cited.outcome
        )

    def _monitor(self, name: str, claim: str) -> str:
        if (cited := self._read.monitors.get(name)) is None:
            self._notes.append(f"The model names monitor {name}, which it did not read.")
            return f"[monitor {name}: not read]"
        self._monitors.append(cited)
        return self._stated(f"monitor {name}", claim if claim in _STATES else "", cited.status)

    def _stated(self, name: str, claim: str, stored: str) -> str:
        if claim and claim != stored:
            self.contradicts = True
            self._notes.insert(0, f"The model says {claim} of {name}. The store says {stored}.")
        return f"[{name}: {stored}]"


def _claim_in(written: str) -> str:
    word = written.strip(" .*`").lower()
    return _SPELLINGS.get(word, word)
