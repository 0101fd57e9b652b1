"""Makes one run of a search's shards. No I/O."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime

from tillproof.core.coverage import Coverage, Depth, Shrunk
from tillproof.core.results import Problem, Result, Run, Verdict
from tillproof.engine.search.covering import depth_of
from tillproof.engine.search.sharing import Shard, Standing


def merge(shards: Sequence[Shard], lost: Sequence[str], started: datetime, seconds: float) -> Run:
    """`lost` has the cause for each shard that brought nothing. The run has the first one's id."""
    runs = [shard.run for shard in shards]
    results: dict[str, Result] = {}
    for result in (result for run in runs for result in run.results):
        results[result.scenario] = max(results.get(result.scenario, result), result, key=_weight)
    merged = {
        "started": started,
        "seconds": round(seconds, 3),
        "isolated": all(run.isolated for run in runs),
        "results": tuple(results.values()),
        "refused_hosts": tuple(sorted({host for run in runs for host in run.refused_hosts})),
        "problem": _problem(runs, lost),
        "coverage": _coverage(shards),
    }
    return runs[0].model_copy(update=merged)


def _weight(result: Result) -> tuple[bool, bool, bool]:
    """A race can go either way, and one failure outweighs any number of passes."""
    has_failed = result.verdict is Verdict.FAIL
    return has_failed, result.history is not None, result.verdict is Verdict.INCONCLUSIVE


def _problem(runs: Sequence[Run], lost: Sequence[str]) -> Problem | None:
    problems = [run.problem for run in runs if run.problem]
    if not (problems or lost):
        return None
    if len(problems) == len(runs):
        return problems[0]
    cause = lost[0] if lost else f"{problems[0].message} {problems[0].hint}".strip()
    message = f"{len(problems) + len(lost)} of {len(runs) + len(lost)} shards did not finish."
    return Problem(message=message, hint=cause)


def _coverage(shards: Sequence[Shard]) -> Coverage | None:
    if not (covered := [shard.run.coverage for shard in shards if shard.run.coverage]):
        return None
    tallies = [shard.tally for shard in shards]
    deeper = {key: twists for tally in tallies for key, twists in tally.deeper.items()}
    unclear = {key: reason for tally in tallies for key, reason in tally.unclear.items()}
    shrunk: dict[str, Shrunk] = {}
    for each in (each for coverage in covered for each in coverage.shrunk):
        shrunk[each.scenario] = max(shrunk.get(each.scenario, each), each, key=_certainty)
    # A shard whose first purchase failed has searched nothing, and has found that.
    for run in (shard.run for shard in shards if not shard.run.coverage):
        for name in (result.scenario for result in run.having(Verdict.FAIL)):
            shrunk.setdefault(name, Shrunk(scenario=name, twists=0, repeats=None))
    return Coverage(
        schedules=len({key for tally in tallies for key in tally.played}),
        seconds=max(coverage.seconds for coverage in covered),
        singles=_depth(tally.singles for tally in tallies),
        pairs=_depth(tally.pairs for tally in tallies),
        deeper=len(deeper),
        most_twists=max(deeper.values(), default=0),
        histories=len({seen for tally in tallies for seen in tally.histories}),
        inconclusive=dict(Counter(unclear.values()).most_common()),
        left_out=tuple(dict.fromkeys(left for coverage in covered for left in coverage.left_out)),
        shrunk=tuple(sorted(shrunk.values(), key=lambda each: each.twists)),
    )


def _certainty(shrunk: Shrunk) -> tuple[bool, bool]:
    return shrunk.repeats is True, shrunk.repeats is not None


def _depth(views: Iterable[dict[str, Standing]]) -> Depth:
    best: dict[str, Standing] = {}
    for view in views:
        for key, standing in view.items():
            best[key] = standing if standing == "played" else best.get(key) or standing
    return depth_of(best.values())
