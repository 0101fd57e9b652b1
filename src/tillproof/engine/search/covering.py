"""What a search did and did not cover."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping

from tillproof.core.coverage import Coverage, Depth, LeftOut, Pruning, Shrunk
from tillproof.engine.search.logbook import Fate, Logbook
from tillproof.engine.search.planner import Planner
from tillproof.engine.search.schedule import Schedule, Story
from tillproof.engine.search.sharing import Standing, Tally, key_of

_UNPLAYED = {Fate.IDLE: Pruning.IDLE, Fate.SKIPPED: Pruning.LEFT_OUT}


def coverage(
    logbook: Logbook, planner: Planner, shrunk: Mapping[Schedule, bool], seconds: float
) -> Coverage:
    entries = logbook.entries
    deeper = _deeper(logbook)
    unclear = Counter(e.result.reason or "" for e in entries.values() if e.fate is Fate.UNCLEAR)
    # An interrupted search may have failures that it had no time to shrink.
    shortest = dict.fromkeys(logbook.unshrunk, None) | dict(shrunk)
    return Coverage(
        schedules=logbook.played,
        seconds=round(seconds, 3),
        singles=depth_of([_standing(s, logbook, planner) for s in planner.singles()]),
        pairs=depth_of([_standing(s, logbook, planner) for s in planner.pairs()]),
        deeper=len(deeper),
        most_twists=max((len(schedule.twists) for schedule in deeper), default=0),
        histories=len(logbook.new),
        inconclusive=dict(unclear.most_common()),
        left_out=tuple(_left_out(logbook, planner)),
        shrunk=tuple(
            Shrunk(scenario=entries[s].result.scenario, twists=len(s.twists), repeats=shortest[s])
            for s in sorted(shortest, key=lambda schedule: schedule.size)
        ),
    )


def tally(logbook: Logbook, planner: Planner) -> Tally:
    entries = {key_of(schedule): (schedule, entry) for schedule, entry in logbook.entries.items()}
    return Tally(
        played=frozenset(key for key, (_, entry) in entries.items() if entry.sight),
        singles={key_of(s): _standing(s, logbook, planner) for s in planner.singles()},
        pairs={key_of(s): _standing(s, logbook, planner) for s in planner.pairs()},
        deeper={key_of(schedule): len(schedule.twists) for schedule in _deeper(logbook)},
        histories=frozenset(likeness.hex() for likeness in logbook.likenesses),
        unclear={
            key: entry.result.reason or ""
            for key, (_, entry) in entries.items()
            if entry.fate is Fate.UNCLEAR
        },
    )


def depth_of(standings: Collection[Standing]) -> Depth:
    pruned = Counter(each for each in standings if isinstance(each, Pruning))
    played = sum(each == "played" for each in standings)
    return Depth(possible=len(standings), played=played, pruned=dict(pruned.most_common()))


def _standing(schedule: Schedule, logbook: Logbook, planner: Planner) -> Standing:
    if fate := logbook.fate(schedule):
        return _UNPLAYED.get(fate) or "played"
    return planner.why_not(schedule)


def _deeper(logbook: Logbook) -> list[Schedule]:
    entries = logbook.entries.items()
    return [s for s, entry in entries if len(s.twists) > 2 and entry.fate not in _UNPLAYED]


def _left_out(logbook: Logbook, planner: Planner) -> Iterator[LeftOut]:
    entries = logbook.entries.items()
    tried = {twist for s, entry in entries if entry.fate is not Fate.SKIPPED for twist in s.twists}
    partly = {twist.kind for twist in tried}
    kinds: dict[tuple[str, str | None], dict[str, None]] = {}
    for schedule, entry in entries:
        left = [t.kind for t in schedule.twists if t not in tried]
        if not schedule.twists and entry.result.reason:
            left = ["refunds" if schedule.story is Story.REFUND else "everything"]
        for kind in left:
            why = (entry.result.reason or "", entry.result.enable)
            kinds.setdefault(why, {})[f"some {kind}" if kind in partly else kind] = None
    for (reason, enable), named in kinds.items():
        yield LeftOut(kinds=tuple(named), reason=reason, enable=enable)
    if logbook.entries and not planner.strikes_tokens:
        yield LeftOut(kinds=("faults on token calls",), reason="A purchase asks for no new token.")
