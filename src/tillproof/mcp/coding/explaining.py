"""Finds what a name stands for: a saved run, a result in one, or something in the catalogues."""

import inspect
from collections.abc import Iterator
from difflib import get_close_matches
from functools import cache
from pathlib import Path

from tillproof.core.errors import InputError
from tillproof.core.results import Run
from tillproof.engine.saved_runs import read_run, run_ids
from tillproof.engine.scenario_files import as_toml
from tillproof.mcp.answer import Answer
from tillproof.providers import default_provider
from tillproof.report import explanation
from tillproof.rules import RULES
from tillproof.rules.causes import Cause
from tillproof.scan.rules import all_rules
from tillproof.scenarios import catalogue

LATEST = "latest"


class Explanation(Answer):
    run: str | None
    """The id of the saved run that the text draws on, if any."""
    text: str


def explained(home: Path, subject: str, run_id: str | None) -> Explanation:
    subject = subject.strip().lower() or LATEST
    run_id = None if run_id in ("", LATEST) else run_id
    saved = run_ids(home)
    if subject == LATEST or subject in saved:
        whole = read_run(home, run_id if subject == LATEST else subject)
        return Explanation(run=whole.id, text=explanation.explain_run(whole))
    # A cause can share its name with a scan rule or a scenario.
    rules = [text for name, text in _rules() if name == subject]
    if rules and subject not in _scenarios():
        return Explanation(run=None, text="\n\n".join(rules))
    run = read_run(home, run_id) if saved or run_id else None
    if run and (results := [result for result in run.results if result.scenario == subject]):
        told = explanation.explain_result(run, results[-1])
        return Explanation(run=run.id, text="\n\n".join([told, *rules]))
    if subject not in _scenarios():
        raise _unknown(subject, run)
    unplayed = f"Run {run.id} did not play it." if run else "No run is saved."
    return Explanation(run=None, text="\n\n".join([_scenarios()[subject], unplayed, *rules]))


def _unknown(subject: str, run: Run | None) -> InputError:
    played = [run.id, *(result.scenario for result in run.results)] if run else []
    names = [*played, *_scenarios(), *(name for name, _ in _rules())]
    near = "".join(f"Did you mean {like}? " for like in get_close_matches(subject, names, 1))
    hint = "Give one id from an answer of scan or prove, or none for the latest run."
    return InputError(f"There is no run, scenario, rule or cause {subject!r}.", near + hint)


@cache
def _scenarios() -> dict[str, str]:
    provider = default_provider().name
    titled = (each.model_copy(update={"title": each.title_for(provider)}) for each in catalogue())
    return {s.id: explanation.explain_scenario(s.id, s.title, as_toml(s)) for s in titled}


def _rules() -> Iterator[tuple[str, str]]:
    provider = default_provider().name
    for name, rule in RULES.items():
        holds_when = (inspect.getdoc(inspect.getmodule(rule)) or "").partition("\n")[0]
        yield name, explanation.explain_money_rule(name, holds_when)
    for cause in Cause:
        bug, remedy = (text.format(provider=provider) for text in cause.value)
        yield cause.id, explanation.explain_cause(cause.id, bug, remedy)
    for entry in (scan_rule.entry for scan_rule in all_rules()):
        yield entry.id, explanation.explain_scan_rule(entry)
