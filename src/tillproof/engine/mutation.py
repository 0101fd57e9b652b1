"""Takes one safeguard at a time out of a copy of the shop, and sees whether the proof notices."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace

from tillproof.core.errors import TillproofError
from tillproof.core.mutation import Comparison, Fate, MutantResult, Mutation
from tillproof.core.results import Result, Run, Verdict
from tillproof.engine.bench import Bench, is_in_cache
from tillproof.engine.consent import check_reach
from tillproof.engine.copies import check_apart, check_port
from tillproof.engine.events import Emit, Event, Notice, Working
from tillproof.engine.job import Options
from tillproof.engine.mutants import Plan, plan_mutants, top_folder
from tillproof.engine.proof import prove
from tillproof.scenarios import PLAIN_PURCHASE
from tillproof.shop.file import ShopFile


def mutate(
    file: ShopFile,
    options: Options,
    emit: Emit = lambda _event: None,
    tell: Callable[[MutantResult], None] = lambda _result: None,
) -> Mutation:
    """`options.only` names mutants. Bad input raises before any scenario is played."""
    started, plans = time.monotonic(), plan_mutants(file, options.only)
    shops = {plan.shop.variant: plan.shop for plan in plans}
    for shop in shops.values():
        check_reach(shop, options)
        check_apart(shop, options)
        check_port(shop, options, isolated=bool(options.isolate))
    workshop, pool = _Workshop(plans, options, emit), ThreadPoolExecutor(options.jobs)
    results = []
    try:
        for plan in (plan for plan in plans if is_in_cache(plan.change)):
            workshop.check(plan)
        # These are handed in first, so a mutant never waits for one that has not begun.
        baselines = {variant: pool.submit(workshop.baseline, s) for variant, s in shops.items()}
        trials = [pool.submit(workshop.trial, p, baselines[p.shop.variant]) for p in plans]
        for number, (plan, trial) in enumerate(zip(plans, trials, strict=True), 1):
            emit(Working(f"{number}/{len(plans)} {plan.change.mutant.name}"))
            results.append(trial.result())
            tell(results[-1])
    finally:
        workshop.close(pool)
    seconds = round(time.monotonic() - started, 3)
    return Mutation(shop=file.spec.shop.name, seconds=seconds, mutants=tuple(results))


class _Workshop:
    """Lends out copies of the shop. Each is used again, since a set-up can take minutes."""

    def __init__(self, plans: Sequence[Plan], options: Options, emit: Emit) -> None:
        self._plans = plans
        self._options = options
        self._emit = emit
        self._benches: list[Bench] = []
        self._idle: defaultdict[str | None, list[Bench]] = defaultdict(list)
        self._said: set[str] = set()
        self._lock = threading.Lock()
        self._closing = False

    def check(self, plan: Plan) -> None:
        with self._bench(plan.shop) as bench:
            bench.check(plan.change, self._hear)

    def baseline(self, shop: ShopFile) -> Run:
        wanted = [s for p in self._plans if p.shop.variant == shop.variant for s in p.scenarios]
        with self._bench(shop) as bench:
            return self._prove(bench.prepare(self._hear), [PLAIN_PURCHASE, *wanted])

    def trial(self, plan: Plan, baseline: Future[Run]) -> MutantResult:
        before = baseline.result()
        needed = (PLAIN_PURCHASE, *plan.scenarios)
        if doubt := _why_not_green(before, needed, "On the unchanged shop"):
            return _result(plan, Fate.UNKNOWN, before, None, doubt)
        try:
            with self._bench(plan.shop) as bench, bench.mutated(plan.change, self._hear) as mutant:
                after = self._prove(mutant, plan.scenarios)
        except TillproofError as error:
            return _result(plan, Fate.UNKNOWN, before, None, f"On the mutant: {error}")
        return _judged(plan, before, after)

    def close(self, pool: ThreadPoolExecutor) -> None:
        self._closing = True
        try:
            for bench in self._benches:
                bench.interrupt()
            pool.shutdown(cancel_futures=True)
        finally:
            for bench in self._benches:
                bench.remove()

    @contextmanager
    def _bench(self, shop: ShopFile) -> Iterator[Bench]:
        with self._lock:
            if not (idle := self._idle[shop.variant]):
                idle.append(Bench(shop, top_folder(self._plans)))
                self._benches.append(idle[0])
            bench = idle.pop()
        yield bench
        idle.append(bench)  # Not after an error, which may have left a change in it.

    def _prove(self, shop: ShopFile, scenarios: Sequence[str]) -> Run:
        # With a command of its own, a failure is not one that `replay` offers: the copy is gone.
        variant = ("--variant", shop.variant) if shop.variant else ()
        repeat = ("tillproof", "prove", shop.source.name, *variant)
        options = replace(self._options, only=tuple(scenarios), jobs=1, repeat=repeat)
        return prove(shop, replace(options, is_a_copy=True), self._hear)

    def _hear(self, event: Event) -> None:
        if self._closing:  # Ctrl-C reaches only the main thread.
            raise KeyboardInterrupt
        with self._lock:
            if isinstance(event, Notice) and event.text not in self._said:
                self._said.add(event.text)
                self._emit(event)


def _judged(plan: Plan, before: Run, after: Run) -> MutantResult:
    failed = {result.scenario for result in after.having(Verdict.FAIL)}
    if PLAIN_PURCHASE in failed and PLAIN_PURCHASE not in plan.scenarios:
        reason = "The mutant fails a plain purchase, so more than a safeguard is gone."
        return _result(plan, Fate.UNKNOWN, before, after, reason)
    if after.new_failures():
        return _result(plan, Fate.CAUGHT, before, after)
    if failed:
        reason = "It fails only in ways that [[known]] excuses, so a proof would let it through."
        return _result(plan, Fate.SURVIVED, before, after, reason)
    doubt = _why_not_green(after, plan.scenarios, "On the mutant")
    return _result(plan, Fate.UNKNOWN if doubt else Fate.SURVIVED, before, after, doubt)


def _why_not_green(run: Run, scenarios: Sequence[str], where: str) -> str | None:
    for scenario in scenarios:
        result = _result_in(run, scenario)
        if result is None:
            cause = f"{run.problem.message} {run.problem.hint}".strip() if run.problem else ""
            return f"{where}, the run stopped before {scenario}. {cause}".strip()
        if result.verdict is Verdict.FAIL:
            return f"{where}, {scenario} fails already: {result.violations[0].message}"
        if result.verdict is not Verdict.PASS:
            add = f" Add: {result.enable}" if result.enable else ""
            return f"{where}, {scenario} is {result.verdict}: {result.reason}{add}"
    return None


def _result_in(run: Run | None, scenario: str) -> Result | None:
    return next((r for r in run.results if r.scenario == scenario), None) if run else None


def _result(
    plan: Plan, fate: Fate, before: Run, after: Run | None, reason: str | None = None
) -> MutantResult:
    def compared(scenario: str) -> Comparison:
        old, new = _result_in(before, scenario), _result_in(after, scenario)
        return Comparison(
            scenario=scenario,
            baseline=old.verdict if old else None,
            mutant=new.verdict if new else None,
            violations=new.violations if new else (),
        )

    deciding = after or before
    return MutantResult(
        name=plan.change.mutant.name,
        variant=plan.shop.variant,
        fate=fate,
        scenarios=tuple(map(compared, plan.scenarios)),
        reason=reason,
        output=deciding.problem.output if deciding.problem and reason else "",
        run=deciding.id,
    )
