"""Real workers, each with a home of its own, and what is done to them."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import psutil
from sqlalchemy import select

from tillproof.core.jobs import UNDER_WAY
from tillproof.jobs import board
from tillproof.shop.processes import wait_until
from tillproof.store.database import Database
from tillproof.store.job_tables import JobRow

_STALLED_S = 240
_DOWN_TO_THE_SHOP = 3
"""A job's process, the engine's, and the shop."""


class Trial:
    def __init__(self, database: Database, folder: Path) -> None:
        self._database, self._folder = database, folder
        self.workers: list[subprocess.Popen[bytes]] = []
        self._orphans: list[psutil.Process] = []

    def submit(self, count: int) -> dict[int, str]:
        with self._database.writing() as session:
            return {
                seed: board.submit_proof(
                    session, "demo-careful", only=["plain-purchase"], seed=seed
                )
                for seed in range(count)
            }

    def start_worker(self, url: str, silence_s: int) -> None:
        home = self._folder / f"home-{len(self.workers)}"
        env = {**os.environ, "TILLPROOF_DATABASE_URL": url, "TILLPROOF_HOME": str(home)}
        command = [
            sys.executable,
            "-m",
            "tillproof",
            "worker",
            "--jobs=1",
            f"--silence={silence_s}",
        ]
        with home.with_suffix(".log").open("wb") as log:
            self.workers.append(subprocess.Popen(command, env=env, stdout=log, stderr=log))

    def jobs(self, *states: str) -> Sequence[JobRow]:
        with self._database.reading() as session:
            return session.scalars(select(JobRow).where(JobRow.state.in_(states))).all()

    def wait_until_left(self, most: int) -> None:
        """Gives up when nothing has ended for minutes. The audit then says what is left."""
        left, since = -1, time.monotonic()
        while (now_left := len(self.jobs(*UNDER_WAY))) > most:
            left, since = now_left, since if now_left == left else time.monotonic()
            if time.monotonic() - since > _STALLED_S:
                return
            time.sleep(0.2)

    def kill_one_mid_job(self) -> JobRow:
        """While its shop runs. Returns the job that it had."""
        caught: list[JobRow] = []
        _need(lambda: any(self._catch(worker, caught) for worker in self.workers), "a job to kill")
        return caught[0]

    def stop(self) -> None:
        for worker in self.workers:
            worker.terminate()
        for worker in self.workers:
            with suppress(subprocess.TimeoutExpired):
                worker.wait(60)
            worker.kill()

    def leftovers(self) -> Iterator[str]:
        for process in self._orphans:
            with suppress(psutil.NoSuchProcess):
                if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                    yield f"{process.name()} outlived the worker that was killed"
        for pattern in ("home-*/runs/*", "home-*/work/*/*"):
            yield from (f"{path} was left behind" for path in self._folder.glob(pattern))
        for log in self._folder.glob("home-*.log"):
            if "Traceback" in log.read_text(encoding="utf-8"):
                yield f"{log.name} has a traceback"

    def _catch(self, worker: "subprocess.Popen[bytes]", caught: list[JobRow]) -> bool:
        process = psutil.Process(worker.pid)
        if len(family := process.children(recursive=True)) < _DOWN_TO_THE_SHOP:
            return False
        process.suspend()  # So that its job cannot end between the look and the kill.
        home = self._folder / f"home-{self.workers.index(worker)}"
        attempts = {folder.name for folder in home.glob("work/*/*")}
        caught += [job for job in self.jobs("running") if job.attempt in attempts]
        if not caught:
            process.resume()
            return False
        self._orphans = family
        worker.kill()
        worker.wait()
        return True


def _need(condition: Callable[[], object], what: str) -> None:
    if not wait_until(condition, _STALLED_S):
        raise SystemExit(f"Waited in vain for {what}.")
