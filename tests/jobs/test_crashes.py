"""Runs scripts/crash_workers.py, and shows that its audit can fail."""

import json
import runpy
import subprocess
import sys

from jobs.working import bundle, claim_next, do
from support import ROOT, need

from tillproof.jobs import board, claims
from tillproof.store import runs


def test_each_job_is_recorded_once_though_a_worker_is_killed_and_the_database_crashes():
    need("postgres", "initdb")
    flags = ["--jobs=4", "--silence=3", "--outage=0.5"]
    command = [sys.executable, ROOT / "scripts" / "crash_workers.py", *flags]
    done = subprocess.run(command, capture_output=True, text=True, timeout=900, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    assert sum(json.loads(done.stdout)["done by each worker"]) == 4


def test_the_audit_finds_a_job_that_is_recorded_twice_or_never(store):
    faults = runpy.run_path(ROOT / "scripts" / "worker_crashes" / "audit.py")["faults"]
    batches = {n: do(store, board.submit_proof, "demo-careful", seed=n) for n in range(3)}
    for seed, name in enumerate("ab"):
        claim_next(store, name)
        do(store, claims.finish, name, bundle(name, seed), None)
    do(store, runs.add, bundle("again", 1))
    with store.reading() as session:
        assert list(faults(session, batches)) == [
            "job 1 is recorded 2 times",
            "job 2 is recorded 0 times",
            "job 2 is waiting.",
        ]
