"""What a repair's page shows: its proofs side by side, and its patch."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from sqlalchemy.orm import Session

from tillproof.core.archive import RunSummary
from tillproof.core.errors import UnknownError
from tillproof.core.repair import Proved, Repair
from tillproof.core.results import Result, Run
from tillproof.store import runs
from tillproof.web.pages import addresses, words
from tillproof.web.pages.shelf import Shelf


@dataclass(frozen=True)
class Pair:
    """One scenario. Either proof may lack it."""

    before: Result | None
    after: Result | None

    @property
    def is_changed(self) -> bool:
        before, after = (side and words.standing(side) for side in (self.before, self.after))
        return before != after


def values(session: Session, shelf: Shelf, repair: Repair) -> dict[str, Any]:
    named = (
        *(repair.before, repair.after, repair.search),
        *(each for done in repair.rounds for each in (done.after, done.search)),
        *repair.steps,
    )
    stored: dict[str, RunSummary] = {}
    for run_id in {each.run for each in named if each and each.run}:
        with suppress(UnknownError):
            stored[run_id] = runs.summary(session, run_id)

    def results(proved: Proved | None) -> dict[str, Result]:
        whole = proved and proved.run in stored and shelf.whole(session, stored[proved.run])
        return {each.scenario: each for each in whole.results} if isinstance(whole, Run) else {}

    before, after = results(repair.before), results(repair.after)
    scenarios = before | after if before and after else {}
    pairs = [Pair(before.get(name), after.get(name)) for name in scenarios]
    return {"repair": repair, "stored": stored, "pairs": pairs, "patch": _patch(session, repair)}


def _patch(session: Session, repair: Repair) -> dict[str, Any] | None:
    try:
        _, content = runs.file(session, repair.id, runs.PATCH)
    except UnknownError:
        return None
    return {
        "text": content.decode(errors="replace"),
        "address": addresses.file(repair.id, runs.PATCH),
        "sha256": hashlib.sha256(content).hexdigest(),
    }
