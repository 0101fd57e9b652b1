"""Splitting and merging a search, on a model of a shop that answers at once."""

from functools import cache

import pytest
from jobs.working import claim_next, do, passing_run, read
from runs import failure
from search.test_search import Model, twists

from tillproof.core.errors import ExitCode, HarnessError
from tillproof.core.results import Problem
from tillproof.engine.search.covering import coverage, tally
from tillproof.engine.search.exploration import Limits, Search
from tillproof.engine.search.merging import merge
from tillproof.engine.search.sharing import Shard, Share
from tillproof.jobs import board, claims, shards
from tillproof.store import runs


def second_capture_is_struck(calls):
    return len(calls) > 1 and calls[1].fault is not None


def play(share, schedules, fails=lambda _calls: False):
    model = Model(fails)
    search = Search("model", 0, Limits(schedules=schedules), lambda _event: None, share=share)
    search.run(model)
    found = {
        "results": tuple(entry.result for entry in search.logbook.entries.values() if entry.sight),
        "coverage": coverage(search.logbook, search.planner, search.shrunk, 1),
    }
    shard = Shard(
        run=passing_run(f"shard-{share.index}").model_copy(update=found),
        tally=tally(search.logbook, search.planner),
        shortest=tuple(map(search.scenario, search.shrunk)),
    )
    return shard, model.played


@cache
def halves():
    return [play(Share(index, 2), 701) for index in range(2)]


def merged(found, lost=()):
    return merge(found, lost, found[0].run.started, 1)


def test_shards_share_only_singles_and_together_cover_what_one_search_does():
    (one, first), (other, second) = halves()
    assert {twists(scenario) for scenario in set(first) & set(second)} == {0, 1}
    whole, together = play(Share(0, 1), 701)[0], merged([one, other])
    covered = together.coverage
    assert covered.schedules == len({*first, *second}) == len(together.results) == 701
    assert (covered.singles, covered.pairs) == (
        whole.run.coverage.singles,
        whole.run.coverage.pairs,
    )
    assert covered.deeper == sum(twists(scenario) > 2 for scenario in first + second) > 0
    assert merged([whole]).coverage == whole.run.coverage
    assert together.exit_code() is ExitCode.OK
    again = play(Share(1, 2), 100)[1]
    assert again == second[: len(again)]


def test_a_shard_that_is_lost_or_stopped_is_no_pass():
    (one, _), (other, _) = halves()
    alone = merged([one], ["It hung."])
    assert (alone.problem.message, alone.problem.hint) == (
        "1 of 2 shards did not finish.",
        "It hung.",
    )
    assert alone.coverage.pairs.not_reached > 0
    stopped = other.run.model_copy(update={"problem": Problem(message="The shop died.")})
    for run in (alone, merged([one, other.model_copy(update={"run": stopped})])):
        assert run.exit_code() is ExitCode.COULD_NOT_TELL
    broken = stopped.model_copy(update={"results": (failure("plain-purchase"),), "coverage": None})
    assert merged([one, other.model_copy(update={"run": broken})]).digest().new_failures()


@pytest.mark.parametrize(
    ("database", "fails", "outcome"),
    [("sqlite", False, "inconclusive"), ("postgresql", True, "fail")],
    indirect=["database"],
)
def test_shards_are_stored_once_when_the_last_has_ended(database, tmp_path, fails, outcome):
    batch = do(database, board.submit_search, "demo-careful", schedules=90, shards=3, seed=0)
    shard, _ = play(Share(0, 3), 90, lambda calls: fails and second_capture_is_struck(calls))
    for attempt in "abc":
        claim_next(database, attempt)
    do(database, claims.finish, "a", None, shards.pack(shard, tmp_path, 0))
    do(database, claims.finish, "b", None, b"damaged")
    assert shards.merge_ended(database) == []
    do(database, claims.fail, "c", HarnessError("It hung."))
    assert not read(database, batch).is_over
    assert (shards.merge_ended(database), shards.merge_ended(database)) == (["shard-0"], [])
    assert read(database, batch).is_over and read(database, batch).runs == ("shard-0",)
    summary = do(database, runs.summary, "shard-0")
    assert (summary.kind, summary.origin, summary.outcome) == ("search", "worker", outcome)
    assert do(database, runs.whole, summary).problem.message == "2 of 3 shards did not finish."
    assert (
        shards.SCENARIOS in {file.name for file in do(database, runs.files, "shard-0")}
    ) == fails
