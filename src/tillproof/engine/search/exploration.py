"""One search from start to end."""

import math
import time
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from tillproof.core.results import Problem, Result, Run, Verdict, Violation
from tillproof.engine.crew import Crew, Stopped, Turn
from tillproof.engine.events import Emit, Notice, Working
from tillproof.engine.job import Options
from tillproof.engine.known import mark_known
from tillproof.engine.repeating import replay_command
from tillproof.engine.search.covering import coverage, tally
from tillproof.engine.search.detours import DETOURS
from tillproof.engine.search.logbook import Fate, Logbook
from tillproof.engine.search.planner import Planner
from tillproof.engine.search.schedule import Schedule, Story
from tillproof.engine.search.sharing import WHOLE, Shard, Share
from tillproof.engine.search.shrinking import shrink
from tillproof.engine.sitting import Sitting
from tillproof.scenarios import Scenario
from tillproof.shop.file import ShopFile
from tillproof.shop.file.known import Known

# Results are taken in order and this far behind, so that --jobs cannot change what is chosen.
_AHEAD = 16
_MOST_UNCLEAR_IN_A_ROW = 25
_MOST_UNCLEAR_SHARE = 0.2


@dataclass(frozen=True)
class Limits:
    seconds: float = math.inf
    schedules: float = math.inf


def explore(
    file: ShopFile,
    options: Options,
    limits: Limits,
    emit: Emit = lambda _event: None,
    keep: Callable[[Scenario], None] = lambda _scenario: None,
) -> Run:
    """Bad input raises; whatever goes wrong later is the run's `problem`.

    `keep` is given each of the shortest failures.
    """
    return _explore(file, options, limits, emit, keep, WHOLE)[0]


def explore_share(
    file: ShopFile, options: Options, limits: Limits, share: Share, emit: Emit
) -> Shard:
    """`limits.schedules` is for all shards together."""
    shortest: list[Scenario] = []
    run, search = _explore(file, options, limits, emit, shortest.append, share)
    return Shard(run=run, tally=tally(search.logbook, search.planner), shortest=tuple(shortest))


def _explore(
    file: ShopFile,
    options: Options,
    limits: Limits,
    emit: Emit,
    keep: Callable[[Scenario], None],
    share: Share,
) -> tuple[Run, "Search"]:
    shop = f"{file.spec.shop.name} {file.variant}"
    search = Search(shop, options.seed, limits, emit, file.spec.known, share)
    rehearsed = [search.scenario(Schedule(Story.REFUND, (twist,))) for twist in DETOURS]
    sitting = Sitting(file, options, rehearsed, emit)
    sitting.conduct(search.run)
    for schedule, entry in search.logbook.entries.items():
        result = entry.result
        if entry.fate is Fate.FAILED:
            if schedule not in search.shrunk and schedule not in search.logbook.unshrunk:
                result = result.model_copy(update={"history": None})
            repeat = replay_command(options, result.scenario)
            sitting.take(search.scenario(schedule), result, repeat)
        elif entry.sight:
            sitting.results.append(result)
    for schedule in search.shrunk:
        keep(search.scenario(schedule))
    covered = coverage(search.logbook, search.planner, search.shrunk, search.seconds)
    return sitting.conclude(coverage=covered if covered.schedules else None), search


class Search:
    def __init__(
        self,
        shop: str,
        seed: int,
        limits: Limits,
        emit: Emit,
        known: Sequence[Known] = (),
        share: Share = WHOLE,
    ) -> None:
        self.logbook = Logbook()
        self.planner = Planner(self.logbook, list(Story), seed, share)
        self.shrunk: dict[Schedule, bool] = {}
        """The shortest failures, and whether each failed again."""
        self.seconds = 0.0
        self._shop = shop
        self._known = known
        self._share = share
        self._limits = limits
        self._emit = emit
        self._start = 0.0
        self._causes: set[str] = set()
        self._unclear_in_a_row = 0

    def scenario(self, schedule: Schedule) -> Scenario:
        return schedule.scenario(self._shop)

    def run(self, crew: Crew) -> None:
        self._start, planner, logbook = time.monotonic(), self.planner, self.logbook
        self._play_all(crew, "clean stories", planner.clean)
        if logbook.fate(planner.clean[0]) not in (Fate.NEW, Fate.FAILED):
            raise self._cannot_tell("A purchase with no twist did not pass", planner.clean[0])
        if mark_known(logbook.entries[planner.clean[0]].result, self._known).known:
            hint = "Every twist holds that failure. Mend it, and explore again."
            raise Stopped(Problem(message="A plain purchase fails in a known way.", hint=hint))
        self._play_all(crew, "singles", planner.singles())
        own = self._share.of(self._limits.schedules - logbook.played)
        self._limits = replace(self._limits, schedules=logbook.played + own)
        self._play_all(crew, "pairs", filter(self._share.holds, planner.pairs()))
        self._play_all(crew, "deeper", planner.deeper())
        unclear = [s for s, entry in logbook.entries.items() if entry.fate is Fate.UNCLEAR]
        if len(unclear) > max(1, logbook.played * _MOST_UNCLEAR_SHARE):
            what = f"{len(unclear)} of {logbook.played} schedules were inconclusive"
            raise self._cannot_tell(what, unclear[-1])

    def _play_all(self, crew: Crew, stage: str, schedules: Iterable[Schedule]) -> None:
        logbook = self.logbook
        wanted = (s for s in schedules if s not in logbook.entries and not self.planner.why_not(s))
        under_way: deque[tuple[Schedule, Turn]] = deque()
        while self.seconds < self._limits.seconds:
            while len(under_way) < min(_AHEAD, self._limits.schedules - logbook.played) and (
                schedule := next(wanted, None)
            ):
                under_way.append((schedule, crew.hand_in(self.scenario(schedule))))
            if not under_way:
                return
            schedule, turn = under_way.popleft()
            self._note(schedule, crew.result_of(turn))
            self._shrink_failures(crew)
            self._emit(Working(f"{logbook.played} schedules, now {stage}"))

    def _note(self, schedule: Schedule, result: Result) -> None:
        self.logbook.note(schedule, result)
        self.seconds = time.monotonic() - self._start
        if self.logbook.fate(schedule) is Fate.UNCLEAR:
            self._unclear_in_a_row += 1
        elif result.verdict in (Verdict.PASS, Verdict.FAIL):
            self._unclear_in_a_row = 0
        if self._unclear_in_a_row == _MOST_UNCLEAR_IN_A_ROW:
            what = f"{_MOST_UNCLEAR_IN_A_ROW} schedules in a row were inconclusive"
            raise self._cannot_tell(what, schedule)

    def _shrink_failures(self, crew: Crew) -> None:
        while unshrunk := self.logbook.unshrunk:
            failure = self.logbook.entries[unshrunk[0]].result
            for violation in {v.cause: v for v in reversed(failure.violations)}.values():
                shortest = shrink(unshrunk[0], partial(self._fails_alike, crew, violation))
                if shortest not in self.shrunk:
                    self.shrunk[shortest] = _breaks(self._play(crew, shortest), violation)
                if violation.cause not in self._causes:
                    self._causes.add(violation.cause)
                    self._emit(Notice(f"Found after {self.seconds:.0f} s: {violation.bug}."))
            unshrunk.popleft()

    def _fails_alike(self, crew: Crew, violation: Violation, schedule: Schedule) -> bool:
        if schedule not in self.logbook.entries:
            self._note(schedule, self._play(crew, schedule))
        return _breaks(self.logbook.entries[schedule].result, violation)

    def _play(self, crew: Crew, schedule: Schedule) -> Result:
        return crew.result_of(crew.hand_in(self.scenario(schedule)))

    def _cannot_tell(self, what: str, example: Schedule) -> Stopped:
        reason = self.logbook.entries[example].result.reason or ""
        return Stopped(Problem(message=f"{what}.", hint=reason))


def _breaks(result: Result, like: Violation) -> bool:
    return any((found.rule, found.cause) == (like.rule, like.cause) for found in result.violations)
