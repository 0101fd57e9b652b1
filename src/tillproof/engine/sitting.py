"""One run from start to end: consent, set-up, a crew to play on, and what is saved."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from tillproof.core.coverage import Coverage
from tillproof.core.errors import HarnessError
from tillproof.core.ids import new_run_id
from tillproof.core.results import Problem, Result, Run, Verdict
from tillproof.engine import home
from tillproof.engine.consent import check_reach
from tillproof.engine.copies import check_apart, copies_of
from tillproof.engine.crew import Crew, Stopped
from tillproof.engine.events import Emit, Notice, ScenarioFinished
from tillproof.engine.job import INTERRUPTED, Job, Options
from tillproof.engine.known import mark_known, stale_entries
from tillproof.engine.repeating import prove_command
from tillproof.engine.sandboxing import check_backend
from tillproof.providers import default_provider
from tillproof.scenarios import PLAIN_PURCHASE, Scenario, catalogue
from tillproof.shop.file import ShopFile, reach
from tillproof.shop.ports import is_open
from tillproof.shop.setup import cache_folder, folder_name, needs_setup
from tillproof.system.scratch import new_place


class ProofInterrupted(KeyboardInterrupt):
    """Ctrl-C, with the run as far as it got."""

    def __init__(self, run: Run) -> None:
        super().__init__()
        self.run = run


class Sitting:
    """Bad input raises; whatever goes wrong later is the run's `problem`."""

    def __init__(
        self, file: ShopFile, options: Options, rehearsed: list[Scenario], emit: Emit
    ) -> None:
        check_backend(file, options, default_provider())
        unisolated_because = check_reach(file, options)
        check_apart(file, options)
        self.results: list[Result] = []
        self._failed: list[Scenario] = []
        self._emit = emit
        self._crew = Crew(emit)
        self._problem: Problem | None = None
        self._interrupted = False
        self._started, self._clock = datetime.now(UTC), time.monotonic()
        run_id = new_run_id(self._started)
        self._job = Job(
            file=file,
            options=options,
            scenarios=rehearsed,
            run_id=run_id,
            run_folder=home.run_folder(run_id),
            attach_folder=home.home_folder() / "attach" / folder_name(file),
            cache=options.cache or cache_folder(file, home.home_folder()),
            # Not under `home`: databases put sockets here, and a socket's path must be short.
            scratch=new_place(),
            unisolated_because=unisolated_because,
            bridged_ports=frozenset(filter(is_open, reach.local_ports(file))),
        )
        self._is_saved = _make_run_folder(run_id, emit)
        if options.is_a_copy:
            home.keep_unlisted(self._job.run_folder)

    @property
    def job(self) -> Job:
        return self._job

    def conduct(self, work: Callable[[Crew], None]) -> None:
        job = self._job
        try:
            if needs_setup(job.file, job.cache):
                with Crew(self._emit).at_work([replace(job, setup_only=True)]):
                    pass
            with self._crew.at_work(copies_of(job, job.options.jobs)):
                work(self._crew)
        except Stopped as stop:
            self._problem = stop.problem
        except KeyboardInterrupt:
            self._problem, self._interrupted = INTERRUPTED, True

    def report(self, scenario: Scenario, result: Result, repeat: str | None = None) -> None:
        self.take(scenario, result, repeat)
        self._emit(ScenarioFinished(self.results[-1]))

    def take(self, scenario: Scenario, result: Result, repeat: str | None = None) -> None:
        repeat = repeat or prove_command(self._job.file, self._job.options, scenario.id)
        result = mark_known(result, self._job.file.spec.known)
        self.results.append(result.model_copy(update={"repeat": repeat}))
        if result.verdict is Verdict.FAIL:
            self._failed.append(scenario)

    def conclude(self, offered: Sequence[str] = (), coverage: Coverage | None = None) -> Run:
        """With the ids of all the shop's scenarios, it tells which known findings are stale."""
        if self._problem and not self.results:
            self._report_first_purchase(self._problem)
        job, endings = self._job, self._crew.endings
        run = Run(
            id=job.run_id,
            shop=job.file.spec.shop.name,
            variant=job.file.variant,
            backend=job.options.backend,
            seed=job.options.seed,
            started=self._started,
            seconds=round(time.monotonic() - self._clock, 3),
            isolated=bool(endings) and all(ending.isolated for ending in endings),
            results=tuple(self.results),
            refused_hosts=tuple(sorted({host for e in endings for host in e.refused_hosts})),
            problem=self._problem,
            coverage=coverage,
        )
        run = run.model_copy(update={"stale": tuple(stale_entries(job.file, run, offered))})
        # A caller that names its own command has changed the shop, or has no file for it.
        if self._is_saved and self._failed and not job.options.repeat:
            failures = home.Failures(
                shop_file=job.file.path,
                variant=run.variant,
                seed=run.seed,
                scenarios=tuple(self._failed),
            )
            home.save(failures, job.run_folder / home.FAILURES, self._emit)
        if self._is_saved:  # Last, as it marks a whole folder.
            home.save(run, job.run_folder / home.RUN, self._emit)
        if self._interrupted:
            raise ProofInterrupted(run)
        return run

    def _report_first_purchase(self, problem: Problem) -> None:
        """Keeps a report of a stopped run from looking like that of a clean one."""
        plain, crew = catalogue()[0], self._crew
        if crew.first_purchases and crew.first_purchase.verdict is Verdict.FAIL:
            self.report(plain, crew.first_purchase)
            return
        reason = f"{problem.message} {problem.hint}".strip()
        verdict = Verdict.INCONCLUSIVE
        self.results.append(
            Result(scenario=PLAIN_PURCHASE, title=plain.title, verdict=verdict, reason=reason)
        )


def _make_run_folder(run_id: str, emit: Emit) -> bool:
    try:
        home.make_run_folder(run_id)
    except HarnessError as error:  # The verdicts are worth having all the same.
        emit(Notice(str(error), warning=True))
        return False
    return True
