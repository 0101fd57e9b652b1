"""Times every page of the dashboard, with 100,000 checks and 10,000 proofs in its store.

The proofs are copies of real runs of the demo, whole. The store is SQLite, unless
BENCHMARK_DATABASE_URL names an empty PostgreSQL.
"""

import os
import re
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager

import httpx2

from benchmarks import dashboard_store
from benchmarks.measuring import TILLPROOF, Figure, scratch_folder
from tillproof.store.database import Database
from tillproof.store.location import VARIABLE, Location

LIMIT_MS = 300
VIEWS = 5
PROOFS, CHECKS = 10_000, 100_000


@contextmanager
def dashboard(env: dict[str, str]) -> Iterator[str]:
    command = [TILLPROOF, "serve", "--port", "0", "--no-worker", "--model", "none"]
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout is not None
            yield re.findall(r"http://\S+", server.stdout.readline())[0]
        finally:
            server.terminate()


def timed(client: httpx2.Client, address: str) -> float:
    start = time.perf_counter()
    client.get(address).raise_for_status()
    return (time.perf_counter() - start) * 1000


def measure() -> Iterator[Figure]:
    database_url = os.environ.get("BENCHMARK_DATABASE_URL", "")
    with scratch_folder() as folder:
        env = {name: value for name, value in os.environ.items() if "TILLPROOF_" not in name}
        env |= {"TILLPROOF_HOME": str(folder), VARIABLE: database_url}
        for words in (("demo", "--all"), ("scan", str(dashboard_store.SCANNED))):
            subprocess.run([TILLPROOF, *words], env=env, stdout=subprocess.DEVNULL, check=False)
        with Database(Location.find(folder, database_url)) as database:
            addresses = dashboard_store.fill(database, PROOFS, CHECKS)
        with dashboard(env) as url, httpx2.Client(base_url=url, trust_env=False) as client:
            client.get("/health").raise_for_status()
            floor = statistics.median(timed(client, "/health") for _ in range(VIEWS))
            times = {each: [timed(client, each) for _ in range(VIEWS)] for each in addresses}
    slowest = max(times, key=lambda address: max(times[address]))
    usual = statistics.median(view for views in times.values() for view in views)
    yield Figure(
        f"The slowest view of {len(times)} pages, with {PROOFS:,} proofs and {CHECKS:,} checks",
        f"{max(times[slowest]):.0f} ms, of `{slowest}`. The median is {usual:.0f} ms",
        f"`/health`: {floor:.0f} ms",
        f"under {LIMIT_MS} ms",
        max(times[slowest]) < LIMIT_MS,
    )
