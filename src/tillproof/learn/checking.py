"""One check of a path: a replay, and what follows if that fails."""

import time
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from tillproof.browser.chromium import Chromium
from tillproof.core.checking import Check, CheckProblem, Heal, Status
from tillproof.core.errors import HarnessError
from tillproof.core.spending import Usage
from tillproof.learn.path import CheckoutPath
from tillproof.learn.path_file import difference
from tillproof.learn.replay import Replay, replay
from tillproof.learn.visit.visiting import Visits

if TYPE_CHECKING:
    from playwright.sync_api import Browser

    from tillproof.learn.adviser import Adviser


@dataclass(frozen=True)
class Checked:
    report: Check
    healed: CheckoutPath | None = None
    screenshot: bytes | None = None
    """A JPEG of the page, unless all was well."""


def check(
    path: CheckoutPath,
    *,
    heal: bool = True,
    adviser: "Adviser | None" = None,
    browser: "Chromium | Browser | None" = None,
) -> Checked:
    """Without `browser`, one is started for this check."""
    started, start = datetime.now(UTC), time.monotonic()
    healed: CheckoutPath | None = None
    refused: list[CheckProblem] = []
    with Visits(path.url, path.access, browser) as visits:
        done = replay(visits, path, patient=False)
        if done.setback and done.setback.healable:
            from tillproof.learn import healing  # Most checks never need the rules of discovery.

            done = healing.try_again(visits, path, done)
            if heal and done.setback and done.setback.healable:
                done, healed, refused = healing.heal(visits, path, done, adviser)
        address = visits.outgoing_address()
    notes = list(dict.fromkeys(done.notes))
    if path.access.address_lookup and address is None:
        if done.setback and done.setback.cause == "unreachable":
            message = "Neither the shop nor the address lookup can be reached."
            raise HarnessError(message, "Check this machine's connection, and access.proxy.")
        notes.append("The outgoing address could not be looked up.")
    problems = [*([done.problem] if done.setback else []), *refused, *done.troubles]
    report = Check(
        status=_status(done, is_healed=healed is not None),
        url=path.url,
        started=started,
        seconds=round(time.monotonic() - start, 3),
        steps=visits.redact.record(tuple(done.steps)),
        problems=tuple(_masked(problem, visits) for problem in problems),
        notes=tuple(map(visits.redact, notes)),
        usage=adviser.usage if adviser else Usage(),
        heal=_heal_of(path, healed, visits) if healed else None,
        healable=bool(not heal and done.setback and done.setback.healable),
        outgoing_address=address,
    )
    return Checked(report, healed, done.screenshot)


def _heal_of(old: CheckoutPath, new: CheckoutPath, visits: Visits) -> Heal:
    return Heal(version=new.version, difference=visits.redact(difference(old, new)))


def _status(done: Replay, *, is_healed: bool) -> Status:
    if done.setback:
        return "blocked" if done.setback.cause == "bot-wall" else "down"
    return "degraded" if done.troubles else "healed" if is_healed else "up"


def _masked(problem: CheckProblem, visits: Visits) -> CheckProblem:
    hidden = {key: visits.redact(getattr(problem, key)) for key in ("step", "message", "hint")}
    return problem.model_copy(update=hidden)
