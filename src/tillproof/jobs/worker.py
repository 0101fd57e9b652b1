"""`tillproof worker`: a monitor runner that also takes proofs, shards of searches and scans."""

import os
import threading
from collections.abc import Callable
from pathlib import Path

from tillproof.core.monitoring import Happening
from tillproof.jobs.foreman import Foreman
from tillproof.jobs.runner import Runner
from tillproof.report.plain import plain
from tillproof.store.database import Database

SILENCE_S = 30
PATIENCE_S = 30 * 60
_FEWEST_JOBS, _MOST_JOBS = 2, 8


class Worker:
    def __init__(
        self,
        database: Database,
        home: Path,
        jobs: int | None,
        tell: Callable[[str], None],
        *,
        silence_s: float = SILENCE_S,
        patience_s: float = PATIENCE_S,
    ) -> None:
        """`tell` gets one line at a time, on any thread.

        After `silence_s` without a sign of life this worker counts as dead, and after `patience_s`
        without progress a job counts as hung.
        """
        jobs = jobs or min(max(os.cpu_count() or 1, _FEWEST_JOBS), _MOST_JOBS)
        self._tell, self._telling, self._told = tell, threading.Lock(), ""
        self._runner = Runner(database, home, jobs, self._relay)
        self._foreman = Foreman(database, home.absolute(), jobs, self._say, silence_s, patience_s)

    def run(self) -> None:
        """Until `stop`. Any thread may call it."""
        self._runner.run(partner=self._foreman)

    def stop(self) -> None:
        """Takes no lock, so that a signal handler may call it."""
        self._foreman.stop()
        self._runner.stop()

    def _relay(self, happening: Happening) -> None:
        about = f"{happening.monitor}: {happening.kind}: " if happening.monitor else ""
        self._say(f"{about}{happening.text}")

    def _say(self, text: str) -> None:
        with self._telling:
            # Every thread notices the same outage.
            if text != self._told or not text.endswith("Trying again."):
                self._tell(plain(" ".join(text.split())))
            self._told = text
