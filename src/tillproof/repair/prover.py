"""Plays scenarios and searches on what the yard has built."""

import math
import secrets
import time
from collections.abc import Collection
from dataclasses import dataclass, replace

from tillproof.core.repair import Searched
from tillproof.core.results import Problem, Run
from tillproof.engine import Options, home, scenarios_of
from tillproof.engine.copies import usual_jobs
from tillproof.engine.crew import Stopped
from tillproof.engine.events import Emit, Event
from tillproof.engine.proof import play_in_order
from tillproof.engine.search import Limits, explore
from tillproof.repair.journal import Journal
from tillproof.repair.settings import Settings
from tillproof.repair.yard import Yard
from tillproof.scenarios import PLAIN_PURCHASE, Scenario
from tillproof.shop.file import ShopFile

TOO_SLOW = "The proof was stopped after"

_SLOWER_BY = 10
_LEAST_PATIENCE_S = 300


@dataclass(frozen=True)
class Search:
    run: Run
    found: tuple[Scenario, ...]
    """The shortest failures that the shop file does not know of."""

    @property
    def summary(self) -> Searched:
        run = self.run
        return Searched(
            run=run.id,
            path=saved_at(run),
            seed=run.seed,
            schedules=run.coverage.schedules if run.coverage else 0,
            failures=tuple(scenario.id for scenario in self.found),
        )


def saved_at(run: Run) -> str:
    return str(home.home_folder() / "runs" / run.id / home.RUN)


class Prover:
    def __init__(self, file: ShopFile, yard: Yard, settings: Settings, journal: Journal) -> None:
        # Read from the user's tree, where no build can reach them.
        self._scenarios = {scenario.id: scenario for scenario in scenarios_of(file)}
        self._found: dict[str, Scenario] = {}
        self._journal = journal
        self._search_s = settings.caps.search_s
        self._patience_s = math.inf
        variant = ("--variant", file.variant) if file.variant else ()
        options = Options(
            seed=settings.seed,
            isolate=(None if settings.unconfined else True) if settings.isolate else False,
            repeat=("tillproof", "prove", file.source.name, *variant),
            cache=yard.cache,
            confinement=yard.confinement,
            disguise=True,
            is_a_copy=True,
        )
        self._options = replace(options, jobs=settings.jobs or usual_jobs(file, options))

    def expect_the_pace_of(self, run: Run) -> None:
        """Each wait is bounded, but a shop that hangs in every scenario would take hours."""
        self._patience_s = max(run.seconds * _SLOWER_BY, _LEAST_PATIENCE_S)

    def remember(self, search: Search) -> None:
        """What a search has found is played in every later proof."""
        self._found |= {scenario.id: scenario for scenario in search.found}

    def prove(self, file: ShopFile, only: Collection[str] | None = None) -> Run:
        offered = {**self._scenarios, **self._found}
        wanted = offered if only is None else {PLAIN_PURCHASE, *only}
        scenarios = [scenario for name, scenario in offered.items() if name in wanted]
        return play_in_order(file, scenarios, self._options, self._watch(self._patience_s))

    def search(self, file: ShopFile) -> Search:
        shortest: list[Scenario] = []
        options = replace(self._options, seed=secrets.randbelow(1_000_000_000))
        watch = self._watch(self._search_s + self._patience_s)
        run = explore(file, options, Limits(self._search_s), watch, shortest.append)
        failing = {result.scenario for result in run.new_failures()}
        return Search(run, tuple(scenario for scenario in shortest if scenario.id in failing))

    def _watch(self, seconds: float) -> Emit:
        deadline = time.monotonic() + seconds

        def emit(event: Event) -> None:
            nonlocal deadline
            self._journal.follow(event)
            if time.monotonic() > deadline:
                deadline = math.inf
                message = f"{TOO_SLOW} {seconds:.0f} s: the shop hangs, or has become very slow."
                raise Stopped(Problem(message=message))

        return emit
