"""What a worker does beside its jobs, on threads that cannot hold a job up."""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from tillproof.archive import backlog
from tillproof.core.errors import TillproofError
from tillproof.jobs import claims, shards
from tillproof.jobs.attempts import FOR_REPLAY
from tillproof.monitor.wording import one_line
from tillproof.store.database import Database
from tillproof.system.files import remove_tree

_MERGING_S = 2
_TIDYING_S = 60


class Routine:
    """Repeats a step whatever goes wrong in it, and says so once."""

    def __init__(self, tell: Callable[[str], None]) -> None:
        self._tell, self._woken = tell, threading.Event()

    def wake(self) -> None:
        self._woken.set()

    def repeat(self, step: Callable[[], None], every_s: float, is_over: Callable[[], bool]) -> None:
        said = ""
        while not is_over():
            self._woken.clear()
            try:
                step()
                said = ""
            except Exception as error:
                is_ours = isinstance(error, TillproofError)
                complaint = one_line(str(error) if is_ours else f"The worker failed: {error!r}.")
                if complaint != said and not is_over():
                    self._tell(f"{complaint} Trying again.")
                said = complaint
            self._woken.wait(every_s)


class Chores:
    def __init__(self, database: Database, home: Path, tell: Callable[[str], None]) -> None:
        self._database, self._home, self._tell = database, home, tell
        self._merging, self._tidying = Routine(tell), Routine(tell)
        self._passed_over: set[Path] = set()

    def wake(self) -> None:
        self._merging.wake()

    @contextlib.contextmanager
    def being_done(self) -> Iterator[None]:
        over = threading.Event()
        chores = ((self._merging, self._merge, _MERGING_S), (self._tidying, self._tidy, _TIDYING_S))
        for routine, step, every_s in chores:
            given = (step, every_s, over.is_set)
            threading.Thread(target=routine.repeat, args=given, daemon=True).start()
        try:
            yield
        finally:
            over.set()
            for routine, *_ in chores:
                routine.wake()

    def _merge(self) -> None:
        for run in shards.merge_ended(self._database):
            self._tell(f"The shards of a search are merged into run {run}.")

    def _tidy(self) -> None:
        with claims.writing(self._database) as session:
            claims.prune(session)
        for folder in self._home.glob(f"{FOR_REPLAY}*"):
            with contextlib.suppress(OSError):
                if time.time() - folder.stat().st_mtime > claims.KEPT.total_seconds():
                    remove_tree(folder)
        for warning in backlog.take_in(self._database, self._home, self._passed_over):
            self._tell(warning)
