"""Answers a question: by a model where there is one, and else with a plain explanation."""

import logging
from collections.abc import Callable
from decimal import Decimal

from tillproof.ask import subject
from tillproof.ask.consulting import consult
from tillproof.ask.evidence import (
    ReadOnly,
    citation_of,
    explained,
    monitor_explained,
    worst_monitor,
)
from tillproof.core.answer import Answer
from tillproof.core.archive import RunSummary
from tillproof.core.errors import InputError
from tillproof.core.results import Run
from tillproof.report.explanation import explain_result
from tillproof.report.plain import plain
from tillproof.store import runs
from tillproof.store.database import Database

LONGEST_QUESTION = 2000
NO_MODEL = "none"

_NOTHING = "No run is stored yet, so there is nothing to answer from."
_MOST_UNKNOWN = 3
_log = logging.getLogger(__name__)


def check_question(database: Database, question: str, run: str | None) -> None:
    """A run may be given without a question, to have it explained."""
    if not (question.strip() or run):
        raise InputError("The question is empty.", "Type one, or choose a run.")
    _given_run(database, question, run)


def answer(
    database: Database,
    question: str,
    run: str | None,
    model: str | None,
    max_cost_usd: Decimal,
    tell: Callable[[str], None] = _log.warning,
) -> Answer:
    """`tell` is given why a model failed, in words for the operator and not for a visitor."""
    store, question = ReadOnly(database), plain(question).strip()
    given = _given_run(store, question, run)
    name = (model or "").strip() or NO_MODEL
    tried = Answer(text="")
    if question and name.lower() != NO_MODEL and subject.has_evidence(store):
        tried = consult(store, question, given, name, max_cost_usd, tell)
    if tried.text:
        return tried
    explanation = _explanation(store, question, given)
    notes = (*tried.notes, *explanation.notes)
    return explanation.model_copy(update={"notes": notes, "usage": tried.usage})


def _given_run(database: Database, question: str, run: str | None) -> RunSummary | None:
    if len(question.strip()) > LONGEST_QUESTION:
        message = f"The question is longer than {LONGEST_QUESTION:,} characters."
        raise InputError(message, "Shorten it.")
    with database.reading() as session:
        return runs.summary(session, run.strip()) if run else None


def _explanation(store: ReadOnly, question: str, run: RunSummary | None) -> Answer:
    with store.reading() as session:
        named, unknown = subject.runs_named(session, question)
        run = run or next(iter(named), None)
        notes = tuple(f"There is no run {each}." for each in unknown[:_MOST_UNKNOWN])
        monitors = [] if run else subject.monitors_meant(session, question)
        if not (run or monitors):
            run, kind = subject.run_meant(session, question), subject.kind_meant(question)
            if run and kind not in (None, run.kind):
                notes += (f"No stored {kind} fits the question, so this is a {run.kind}.",)
    if monitors:
        monitor = monitors[0]
        if len(monitors) > 1:
            monitor, tally = worst_monitor(store)
            notes += (tally,)
        text, cited = monitor_explained(store, monitor)
        return Answer(text=text, monitors=(cited,), notes=notes)
    if run is None:
        return Answer(text=_NOTHING)
    with store.reading() as session:
        whole = runs.whole(session, run)
    result = subject.result_named(whole, question)
    if result and isinstance(whole, Run):
        text = explain_result(whole, result)
    else:
        text = explained(run, whole)
        if scenario := subject.scenario_meant(question):
            notes += (f"This run did not play {scenario}, so it says nothing of that.",)
    return Answer(text=text, citations=(citation_of(run, result),), notes=notes)
