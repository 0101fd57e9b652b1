"""Kills one of three workers mid-job, crashes their PostgreSQL once, and audits every job.

Usage: .venv/bin/python scripts/crash_workers.py [--jobs N] [--silence SECONDS] [--outage SECONDS]
It needs initdb and postgres on PATH, and exits 1 unless each job is recorded exactly once.
"""

import argparse
import json
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from worker_crashes import audit
from worker_crashes.postgres import Postgres
from worker_crashes.trial import Trial

from tillproof.store.database import Database
from tillproof.store.location import Location

_WORKERS = 3


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=200)
    parser.add_argument("--silence", type=int, default=30, help="as for tillproof worker")
    parser.add_argument("--outage", type=float, default=40, help="how long the database is away")
    given = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="crash-")))
        server = Postgres(folder)
        stack.callback(server.crash)
        database = stack.enter_context(Database(Location.find(folder, server.url)))
        trial = Trial(database, folder)
        stack.callback(trial.stop)
        batches, began = trial.submit(given.jobs), time.monotonic()
        for _ in range(_WORKERS):
            trial.start_worker(server.url, given.silence)

        trial.wait_until_left(given.jobs - given.jobs // 5)
        killed = trial.kill_one_mid_job()
        trial.wait_until_left(given.jobs - given.jobs // 2)
        under_way = len(trial.jobs("running"))
        server.crash()
        time.sleep(given.outage)
        server.start()
        left_after_outage = len(trial.jobs("waiting", "running"))
        trial.wait_until_left(0)

        seconds = round(time.monotonic() - began)
        survivors = sum(worker.poll() is None for worker in trial.workers)
        trial.stop()
        done = trial.jobs("done")
        with database.reading() as session:
            faults = [*audit.faults(session, batches), *trial.leftovers()]
    if not any(job.id == killed.id and job.worker != killed.worker for job in done):
        faults.append("the job of the killed worker was not taken over")
    if survivors != _WORKERS - 1:
        faults.append(f"{survivors} workers lived to the end")
    if not left_after_outage:
        faults.append("the database crashed too late to show anything")
    report = {
        "jobs": given.jobs,
        "done by each worker": sorted(Counter(job.worker for job in done).values()),
        "running at the crash": under_way,
        "left after the outage": left_after_outage,
        "other jobs tried again": sum(job.tries > 1 and job.id != killed.id for job in done),
        "seconds": seconds,
        "faults": faults,
    }
    print(json.dumps(report, indent=2))
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
