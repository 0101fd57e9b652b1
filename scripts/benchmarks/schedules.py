"""A search of ten times the usual length, on the careful demo shop."""

from collections.abc import Iterator

from benchmarks.measuring import TENFOLD, BenchmarkError, Cost, Figure, growth
from benchmarks.proofs import CAREFUL_DEMO, timed_run

USUAL = 2_000


def measure() -> Iterator[Figure]:
    yield growth("schedules", USUAL, _search(USUAL), _search(USUAL * TENFOLD))


def _search(schedules: int) -> Cost:
    run, cost = timed_run("explore", *CAREFUL_DEMO, "--schedules", str(schedules))
    if run.exit_code() or run.coverage is None or run.coverage.schedules != schedules:
        raise BenchmarkError(f"The search did not play {schedules} schedules without a failure.")
    return cost
