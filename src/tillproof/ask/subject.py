"""Finds what a question is about, without a model."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import get_args

from sqlalchemy import select
from sqlalchemy.orm import Session

from tillproof.core.archive import Kind, RunSummary, Whole
from tillproof.core.errors import HarnessError
from tillproof.core.results import Result, Run, Verdict
from tillproof.scenarios import catalogue
from tillproof.store import listing, runs
from tillproof.store.database import Database
from tillproof.store.run_tables import RunRow
from tillproof.store.schema import Monitor

RUN_ID = re.compile(r"(?<![^\W_])\d{8}-\d{6}(?:-[^\W_]{1,40})?")

_MOST_SHOPS = 2000
_MOST_OPENED = 10
_NAME = re.compile(r"\w[\w.-]*\w")
# Mostly "fix" and "check" are verbs, as in "how do I fix it?".
_KIND = re.compile(
    r"\b(?:the|last|latest|my|our|this|that) (?:\S+ )?"
    r"(proof|search|scan|repair|check|fix|upgrade)\b"
)
_TROUBLE = re.compile(r"\b(fail|los[est]|wrong|bugs?\b|broke|break|problem|trouble|stake)", re.I)
_KINDS: dict[str, Kind] = {kind: kind for kind in get_args(Kind)}
_KINDS |= {"fix": "repair", "upgrade": "repair"}


def has_evidence(database: Database) -> bool:
    with database.reading() as session:
        return any(session.scalar(select(key).limit(1)) for key in (RunRow.id, Monitor.name))


def runs_named(session: Session, question: str) -> tuple[list[RunSummary], list[str]]:
    """The runs whose ids it holds, and the ids that no run has."""
    words = list(dict.fromkeys([*RUN_ID.findall(question), *_NAME.findall(question)]))
    found = {row.id: row for row in session.scalars(select(RunRow).where(RunRow.id.in_(words)))}
    named = [runs.summary_of(found[word]) for word in words if word in found]
    return named, [word for word in words if word not in found and RUN_ID.fullmatch(word)]


def monitors_meant(session: Session, question: str) -> list[str]:
    """The one that it names, or all if it asks about monitors and names none.

    A shop of the same name comes first, unless the question says "monitor".
    """
    names = list(session.scalars(select(Monitor.name)))
    named = _best(question, ((name, name) for name in sorted(names)))
    is_about_outage = re.search(r"\bdown\b", question, re.I) and not _shop_named(session, question)
    is_about_monitors = is_about_outage or re.search(r"\b(monitor|incident|uptime)", question, re.I)
    if is_about_monitors or session.scalar(select(RunRow.id).limit(1)) is None:
        return [named] if named else names
    return [named] if named and not _shop_named(session, question) else []


def kind_meant(question: str) -> Kind | None:
    word = _KIND.search(question.lower())
    return _KINDS[word[1]] if word else None


def run_meant(session: Session, question: str) -> RunSummary | None:
    """The latest of the shop, the kind and the scenario that it names, as far as there is one."""
    shop, kind = _shop_named(session, question), kind_meant(question)
    wants_failure = bool(_TROUBLE.search(question))
    if "-" in question.replace(shop or "", "") or scenario_meant(question):
        played = []
        for run in _recent_proofs(session, shop):
            with suppress(HarnessError):  # One damaged run must not hide the others.
                fits = kind in (None, run.kind)
                if result := result_named(runs.whole(session, run), question) if fits else None:
                    if not wants_failure or result.verdict is Verdict.FAIL:
                        return run
                    played.append(run)
        if played:
            return played[0]
    choices = [listing.Choice(shop=shop, kind=kind), listing.Choice(shop=shop)]
    if wants_failure:  # A pass would read as an all-clear. Only a proof or a search loses money.
        kinds: Sequence[Kind | None] = [kind] if kind else [*listing.JUDGING, None]
        choices[:0] = (listing.Choice(shop=shop, kind=each, outcome="fail") for each in kinds)
    for choice in choices:
        if latest := listing.chosen(session, choice, 1).runs:
            return latest[0]
    return None


def scenario_meant(question: str) -> str | None:
    return _best(question, ((scenario.id, scenario.id) for scenario in catalogue()))


def result_named(whole: Whole, question: str) -> Result | None:
    results = {each.scenario: each for each in whole.results} if isinstance(whole, Run) else {}
    return results.get(_best(question, ((name, name) for name in results)) or "")


def _recent_proofs(session: Session, shop: str | None) -> list[RunSummary]:
    proofs = listing.chosen(session, listing.Choice(shop=shop, kind="proof"), _MOST_OPENED).runs
    search = listing.chosen(session, listing.Choice(shop=shop, kind="search"), 1).runs
    return sorted((*proofs, *search), key=lambda run: run.started, reverse=True)


def _shop_named(session: Session, question: str) -> str | None:
    shops = [group.key for group in listing.groups(session, listing.Choice(), "shop", _MOST_SHOPS)]
    return _best(question, ((name, shop) for shop in shops for name in _names_of(shop)))


def _names_of(shop: str) -> Iterator[str]:
    """A repository is also known by the end of its address, and the demo by its variant."""
    yield shop
    yield shop.removeprefix("www.").removeprefix("demo-")
    if "://" in shop:
        owner, name = ["", *shop.removesuffix(".git").partition("/tree/")[0].split("/")][-2:]
        yield from (f"{owner}/{name}", name)


def _best(question: str, names: Iterable[tuple[str, str]]) -> str | None:
    """What the longest name in the question stands for. Case and punctuation do not count."""
    asked = _words(question)
    found = [(words, meant) for name, meant in names if (words := _words(name)) in asked]
    longest, meant = max(found, key=lambda each: len(each[0]), default=("", None))
    return meant if longest.strip() else None


def _words(text: str) -> str:
    words = re.findall(r"[^\W_]+", text.casefold())
    return f" {' '.join(words)} "
