"""Every schedule that has been played, and how it went."""

from collections import deque
from dataclasses import dataclass
from enum import Enum, auto
from itertools import combinations

from tillproof.core.history import Doubt
from tillproof.core.results import Result, Verdict
from tillproof.engine.search.schedule import Schedule, Story, Twist
from tillproof.engine.search.sight import Sight, likeness


class Fate(Enum):
    NEW = auto()
    """It passed, with a history unlike any before."""
    ALIKE = auto()
    RACED = auto()
    """It passed, with a history that another play need not give."""
    FAILED = auto()
    IDLE = auto()
    """One of its twists found nothing to act on."""
    SKIPPED = auto()
    UNCLEAR = auto()


@dataclass(frozen=True)
class Entry:
    result: Result
    """Only a failure keeps its history."""
    fate: Fate
    sight: Sight | None
    """None where it could not be played."""


class Logbook:
    def __init__(self) -> None:
        self.entries: dict[Schedule, Entry] = {}
        self.played = 0
        """Not those that the shop had no room for."""
        self.new: list[Schedule] = []
        self.unshrunk: deque[Schedule] = deque()
        self.likenesses: set[bytes] = set()
        self._failed: set[tuple[Story, frozenset[Twist]]] = set()

    def note(self, schedule: Schedule, result: Result) -> None:
        if schedule in self.entries:
            return
        fate, history = self._fate(schedule, result), result.history
        if fate is Fate.FAILED:
            self.unshrunk.append(schedule)
            self._failed.add((schedule.story, frozenset(schedule.twists)))
        else:
            result = result.model_copy(update={"history": None})
        self.played += history is not None
        if fate is Fate.NEW:
            self.new.append(schedule)
        self.entries[schedule] = Entry(result, fate, Sight.of(history) if history else None)

    def fate(self, schedule: Schedule) -> Fate | None:
        entry = self.entries.get(schedule)
        return entry.fate if entry else None

    def holds_a_failure(self, schedule: Schedule) -> bool:
        """Whether some of its twists have failed without the others. A refund holds a purchase."""
        return bool(self._failed) and any(
            (story, frozenset(some)) in self._failed
            for count in range(len(schedule.twists) + 1)
            for some in combinations(schedule.twists, count)
            for story in (Story.PURCHASE, schedule.story)
        )

    def _fate(self, schedule: Schedule, result: Result) -> Fate:
        if result.verdict is Verdict.FAIL:
            return Fate.FAILED
        if result.history is None or result.enable:
            return Fate.SKIPPED
        if result.verdict is Verdict.SKIPPED:
            return Fate.IDLE
        if result.verdict is Verdict.INCONCLUSIVE:
            doubts = result.history.all(Doubt)
            return Fate.IDLE if doubts and all(doubt.idle for doubt in doubts) else Fate.UNCLEAR
        if any(twist.races for twist in schedule.twists):
            return Fate.RACED
        if (seen := likeness(result.history)) in self.likenesses:
            return Fate.ALIKE
        self.likenesses.add(seen)
        return Fate.NEW
