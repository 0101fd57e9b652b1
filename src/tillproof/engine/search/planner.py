"""Which schedules to play: the clean stories, every single twist, pairs, and then deeper ones.

A schedule grows only by a twist that its own history has room for. So a fault that makes the shop
retry, or read after a lost answer, opens those calls to a second fault.
"""

from collections.abc import Iterator
from random import Random

from tillproof.core.coverage import Pruning
from tillproof.engine.search.logbook import Fate, Logbook
from tillproof.engine.search.schedule import Schedule, Story, Twist
from tillproof.engine.search.sharing import WHOLE, Share
from tillproof.engine.search.sight import twists_in

_MOST_TWISTS = 5
_RANKS_LOST_BY_THE_SLOW = 2
_DRAWS_UNTIL_EXHAUSTED = 2000


class Planner:
    def __init__(
        self, logbook: Logbook, stories: list[Story], seed: int, share: Share = WHOLE
    ) -> None:
        self.clean = [Schedule(story) for story in stories]
        self._logbook = logbook
        self._share = share
        self._random = Random(seed)

    @property
    def strikes_tokens(self) -> bool:
        """A shop that keeps its token asks for one in no schedule that can be foreseen."""
        entry = self._logbook.entries.get(self.clean[0])
        return bool(entry and entry.sight and entry.sight.asks_for_tokens)

    def singles(self) -> list[Schedule]:
        return [clean.plus(twist) for clean in self.clean for twist in self._room_in(clean)]

    def pairs(self) -> list[Schedule]:
        """First those whose second twist only the first makes possible."""
        order: dict[Schedule, tuple[int, ...]] = {}
        told: set[Twist] = set()
        for clean in self.clean:
            usual = self._room_in(clean)
            # A later story is played for its own twists, so each of its pairs has one of them.
            own = set(usual) - told
            for first in usual:
                single = clean.plus(first)
                for second in self._room_in(single):
                    if first in own or second in own:
                        rank = second.rank + first.is_slow * _RANKS_LOST_BY_THE_SLOW
                        revealed = (0, rank, first.fault is None, first.rank)
                        order[single.plus(second)] = (1,) if second in usual else revealed
            told |= own
        pairs = list(order)
        self._random.shuffle(pairs)
        return sorted(pairs, key=order.__getitem__)

    def deeper(self) -> Iterator[Schedule]:
        """Adds a twist to any schedule that showed something new, until none is left to find."""
        drawn: set[Schedule] = set()
        usual, misses = set(self._room_in(self.clean[0])), 0
        while self._logbook.new and misses < _DRAWS_UNTIL_EXHAUSTED * self._share.count:
            misses += 1
            parent = self._random.choice(self._logbook.new)
            room = self._room_in(parent) if len(parent.twists) < _MOST_TWISTS else []
            revealed = [twist for twist in room if twist not in usual]
            if not (choices := self._random.choice([room, revealed or room])):
                continue
            child = parent.plus(self._random.choice(choices))
            if not self._share.holds(child):
                continue
            if child in drawn or child in self._logbook.entries or self.why_not(child):
                continue
            drawn.add(child)
            misses = 0
            yield child

    def why_not(self, schedule: Schedule) -> Pruning | None:
        logbook = self._logbook
        if logbook.holds_a_failure(schedule):
            return Pruning.HOLDS_A_FAILURE
        alone = {logbook.fate(Schedule(schedule.story, (twist,))) for twist in schedule.twists}
        if Fate.SKIPPED in alone:
            return Pruning.LEFT_OUT
        # Twists that are alike alone may differ in company, which the deeper ones try.
        return Pruning.ALIKE if Fate.ALIKE in alone and len(schedule.twists) == 2 else None

    def _room_in(self, schedule: Schedule) -> list[Twist]:
        entry = self._logbook.entries.get(schedule)
        if not (entry and entry.sight and entry.fate in (Fate.NEW, Fate.ALIKE, Fate.FAILED)):
            return []
        return list(filter(schedule.allows, twists_in(entry.sight, tokens=self.strikes_tokens)))
