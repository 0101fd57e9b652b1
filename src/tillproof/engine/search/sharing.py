"""How shards divide a search without a word between them, and what each brings back.

Every shard plays the clean stories and the singles, since they show which pairs there are.
"""

import math
from dataclasses import dataclass
from hashlib import sha256
from typing import Literal

from tillproof.core.coverage import Pruning
from tillproof.core.record import Record
from tillproof.core.results import Run
from tillproof.engine.search.schedule import Schedule
from tillproof.scenarios import Scenario

Standing = Literal["played"] | Pruning | None
"""None for a schedule that was not reached."""


def key_of(schedule: Schedule) -> str:
    return sha256(schedule.title.encode()).hexdigest()[:12]


@dataclass(frozen=True)
class Share:
    index: int
    count: int

    def holds(self, schedule: Schedule) -> bool:
        """By its title alone, so shards agree even if a race has shown them different pairs."""
        return self.count == 1 or int(key_of(schedule), 16) % self.count == self.index

    def of(self, schedules: float) -> float:
        if math.isinf(schedules):
            return schedules
        each, rest = divmod(max(schedules, 0), self.count)
        return each + (self.index < rest)


WHOLE = Share(0, 1)


class Tally(Record):
    """Coverage by the key of each schedule, so that what two shards played can count once."""

    played: frozenset[str]
    singles: dict[str, Standing]
    pairs: dict[str, Standing]
    deeper: dict[str, int]
    """How many twists each has."""
    histories: frozenset[str]
    unclear: dict[str, str]


class Shard(Record):
    run: Run
    tally: Tally
    shortest: tuple[Scenario, ...]
