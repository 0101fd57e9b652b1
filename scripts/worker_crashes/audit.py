"""Holds the store to what was asked. Each proof has a seed of its own, which tells them apart."""

from collections import Counter
from collections.abc import Iterator, Mapping

from sqlalchemy import select
from sqlalchemy.orm import Session

from tillproof.core.results import Run
from tillproof.jobs import board
from tillproof.store import runs
from tillproof.store.run_tables import RunRow


def faults(session: Session, batches: Mapping[int, str]) -> Iterator[str]:
    """`batches` has the batch of each seed."""
    seeds = {}
    for summary in map(runs.summary_of, session.scalars(select(RunRow)).all()):
        run = runs.whole(session, summary)
        assert isinstance(run, Run)
        seeds[run.id] = run.seed
        if summary.outcome != "pass" or run.seed not in batches:
            yield f"run {run.id}, of seed {run.seed}, was not expected: {summary.headline}"
    recorded = Counter(seeds.values())
    for seed, batch in batches.items():
        [job] = board.batch(session, batch).jobs
        if recorded[seed] != 1:
            yield f"job {seed} is recorded {recorded[seed]} times"
        if job.state != "done":
            yield f"job {seed} is {job.state}. {job.error}".strip()
        elif seeds.get(job.run or "") != seed:
            yield f"job {seed} does not name its own run"
