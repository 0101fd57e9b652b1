"""A fix or an upgrade explained in plain text."""

from tillproof.core.repair import Fate, Objection, Outcome, Proved, Repair, Round
from tillproof.report.findings import count
from tillproof.report.sections import on_one_line, page, section

_MOST_OBJECTIONS = 5
_MEANINGS = {
    Outcome.VERIFIED: "The patch passed every gate.",
    Outcome.NOTHING_TO_DO: "The shop needed no change.",
    Outcome.AWAITS_ACCEPTANCE: "It is not verified until a person accepts its actions.",
    Outcome.PARTIAL: "The patch mends something, but is not verified.",
    Outcome.NOT_VERIFIED: "No change held up, so no patch is offered.",
    Outcome.REFUSED: "The change broke a rule of the repair, so no patch is offered.",
    Outcome.COULD_NOT_TELL: "This says nothing about the shop or the change.",
}


def explain_repair(repair: Repair) -> str:
    about = (
        f"{repair.task.capitalize()} {repair.id} of {on_one_line(repair.shop)}, "
        f"started {repair.started:%Y-%m-%d %H:%M %Z}."
    )
    parts = [[about, f"Outcome: {_spaced(repair.outcome)}. {_MEANINGS[repair.outcome]}"]]
    if problem := repair.problem:
        parts.append(section("Why it stopped", [problem.message, problem.hint]))
    parts += [_proved("Before", repair.before), _proved("After", repair.after)]
    if search := repair.search:
        played = f"Run {search.run}: {count(search.schedules, 'schedule')} with seed {search.seed}"
        parts.append(section("Search", [f"{played}, {len(search.failures)} fail."]))
    if repair.patch:
        makers = ", then ".join(repair.made_by)
        files = (f"{each.file} ({each.how})" for each in repair.files)
        parts.append(section("Patch", [f"SHA-256: {repair.sha256}", f"Made by: {makers}", *files]))
    parts.append(section("Not mended", map(_objection, repair.left)))
    proposed = (repair.proposed_actions or "").splitlines()
    parts.append(section("Proposed actions, which nobody has accepted", proposed))
    parts += map(_round, repair.rounds)
    return page([*parts, section("Notes", repair.notes)])


def _proved(title: str, proved: Proved | None) -> list[str]:
    if proved is None:
        return []
    return section(
        title,
        [
            f"Run {proved.run}: {proved.passed} pass, {len(proved.failures)} fail.",
            f"Bugs: {', '.join(proved.bugs)}" if proved.bugs else "",
            f"Failing: {', '.join(proved.failures)}" if proved.failures else "",
            f"{count(proved.old_code, 'finding')} of old code." if proved.old_code else "",
        ],
    )


def _round(done: Round) -> list[str]:
    """The agent's last words are left out, since they decide nothing."""
    fate = "lost to the harness" if done.fate is Fate.LOST else _spaced(done.fate)
    said = [f"By {done.by} ({done.maker}): {fate}."]
    said += [done.lost_to.message] if done.lost_to else []
    name = f"Round {done.number}" if done.number else "A round"
    return section(name, [*said, *map(_objection, done.objections)], len(said) + _MOST_OBJECTIONS)


def _spaced(word: str) -> str:
    return word.replace("-", " ")


def _objection(objection: Objection) -> str:
    place = objection.file and objection.file + (f":{objection.line}" if objection.line else "")
    return ": ".join(filter(None, (objection.gate, objection.scenario or place, objection.message)))
