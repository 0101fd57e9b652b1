"""How many schedules a second `explore` plays on the careful demo shop, in its default minute."""

from collections.abc import Iterator

from benchmarks.measuring import BenchmarkError, Figure
from benchmarks.proofs import CAREFUL_DEMO, timed_run


def measure() -> Iterator[Figure]:
    alone, usual = _rate("--jobs", "1"), _rate()
    baseline = f"with --jobs 1: {alone:.1f}"
    yield Figure("explore, schedules a second", f"{usual:.1f}", baseline, "25", usual >= 25)


def _rate(*flags: str) -> float:
    run, _ = timed_run("explore", *CAREFUL_DEMO, *flags)
    if run.coverage is None or run.exit_code():
        raise BenchmarkError("The search did not end well.")
    return run.coverage.schedules / run.coverage.seconds
