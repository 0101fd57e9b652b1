"""Runs `prove` or `explore` in a home of its own, and reads back what it saved."""

from pathlib import Path

from benchmarks.measuring import TILLPROOF, BenchmarkError, Cost, cost_of, scratch_folder
from tillproof import demo
from tillproof.core.results import Run

CAREFUL_DEMO = (str(Path(demo.__file__).parent), "--variant", "careful")


def timed_run(*arguments: str, home: Path | None = None) -> tuple[Run, Cost]:
    with scratch_folder() as scratch:
        home = home or scratch
        earlier = set(home.glob("runs/*/run.json"))
        cost = cost_of([TILLPROOF, *arguments], codes=(0, 1), env={"TILLPROOF_HOME": str(home)})
        (saved,) = set(home.glob("runs/*/run.json")) - earlier
        run = Run.model_validate_json(saved.read_bytes())
    if run.problem:
        raise BenchmarkError(run.problem.message)
    return run, cost
