"""One proof for each shop file, and one test for each of its scenarios."""

import io
import warnings
from collections.abc import Iterator
from functools import cached_property
from hashlib import sha256
from pathlib import Path

import pytest
from filelock import FileLock
from rich.console import Console

from tillproof.core.errors import TillproofError
from tillproof.core.results import Problem, Result, Run, Verdict
from tillproof.engine import scenarios_of
from tillproof.library import load_shop, prove
from tillproof.report.lines import WIDEST
from tillproof.report.plain import plain
from tillproof.report.receipt import print_receipt
from tillproof.system.files import replace_file


class ProofWarning(UserWarning):
    """Untidiness that moves no money."""


class ShopTests(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        try:
            self._shop = load_shop(self.path)
            scenarios = scenarios_of(self._shop)
        except TillproofError as error:
            raise self.CollectError(_describe(Problem.of(error))) from None
        for scenario in scenarios:
            test = ScenarioTest.from_parent(self, name=scenario.id)
            test.add_marker("tillproof")
            yield test

    def result(self, scenario: str) -> Result | Problem:
        run = self._proof
        if isinstance(run, Problem):
            return run
        found = next((result for result in run.results if result.scenario == scenario), None)
        if found is None:
            return run.problem or Problem(message="The proof ended before this scenario.")
        # Where the run stopped after its last verdict, that must not go unseen.
        if run.problem and found is run.results[-1] and found not in run.new_failures():
            return run.problem
        if found is run.results[-1]:
            for stale in run.stale:
                warnings.warn_explicit(plain(stale), ProofWarning, str(self.path), 1)
        return found

    @cached_property
    def _proof(self) -> Run | Problem:
        try:
            return self._prove_once() if hasattr(self.config, "workerinput") else self._prove()
        except TillproofError as error:
            return Problem.of(error)

    def _prove(self) -> Run:
        option = self.config.getoption
        return prove(
            self._shop,
            only=[item.name for item in self.session.items if item.path == self.path],
            seed=option("tillproof_seed"),
            isolate=False if option("tillproof_no_isolate") else None,
            allow_remote=option("tillproof_allow_remote"),
        )

    def _prove_once(self) -> Run:
        """Under xdist, the first worker proves and the others read its run."""
        shared = Path(self.config.getoption("basetemp")).parent
        saved = shared / f"tillproof-{sha256(bytes(self.path)).hexdigest()[:16]}.json"
        with FileLock(saved.with_suffix(".lock")):
            if not saved.exists():
                replace_file(saved, self._prove().model_dump_json())
            return Run.model_validate_json(saved.read_text("utf-8"))


class ScenarioTest(pytest.Item):
    def setup(self) -> None:
        """pytest counts a failure here as an error, which is what `inconclusive` is."""
        assert isinstance(self.parent, ShopTests)
        result = self.parent.result(self.name)
        if isinstance(result, Problem):
            pytest.fail(f"inconclusive: {_describe(result)}", pytrace=False)
        self._result = result
        if result.simulated:
            self.user_properties.append(("simulated", "true"))
        if result.verdict is Verdict.INCONCLUSIVE:
            pytest.fail(f"inconclusive: {_reason(result)}", pytrace=False)
        if result.verdict is Verdict.SKIPPED:
            pytest.skip(_reason(result))

    def runtest(self) -> None:
        if known := self._result.known:
            pytest.xfail(plain(f"{_mark(self._result)}known: {known}"))
        if self._result.verdict is Verdict.FAIL:
            pytest.fail(_receipt(self._result), pytrace=False)
        for warning in self._result.warnings:
            warnings.warn_explicit(plain(warning), ProofWarning, str(self.path), 1)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


def _describe(problem: Problem) -> str:
    return plain("\n".join(filter(None, (problem.message, problem.hint, problem.output))))


def _mark(result: Result) -> str:
    return "[simulated] " if result.simulated else ""


def _reason(result: Result) -> str:
    mark = _mark(result)
    return plain(f"{mark}{result.reason}" + (f" Add: {result.enable}" if result.enable else ""))


def _receipt(result: Result) -> str:
    first, page = result.violations[0], io.StringIO()
    console = Console(file=page, width=WIDEST, color_system=None, markup=False, emoji=False)
    print_receipt(console, result)
    return plain(f"{first.rule}: {first.message}") + page.getvalue()
