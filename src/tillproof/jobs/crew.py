"""Carries out the jobs that the queues hand to this runner, each on its own thread."""

import threading
from collections.abc import Callable, Collection

from tillproof.core.clock import Clock
from tillproof.core.errors import InputError
from tillproof.core.monitoring import Happening
from tillproof.monitor import heartbeat, results, schedule
from tillproof.monitor.errand import Errand, Outcome
from tillproof.store.database import Database

Tell = Callable[[Happening], None]
RunErrand = Callable[[Errand, threading.Event], Outcome | None]
_WIND_DOWN_S = 20


class Crew:
    def __init__(
        self, database: Database, clock: Clock, run: RunErrand, tell: Tell, wake: threading.Event
    ) -> None:
        self._database, self._clock, self._run = database, clock, run
        self._tell, self._wake = tell, wake
        self._running: dict[str, threading.Event] = {}
        self._changed = threading.Condition()
        self._has_worked = self._is_stopping = False

    def work(self, monitor_id: int, job_id: str) -> None:
        with self._changed:
            if self._is_stopping or job_id in self._running:
                return
            self._running[job_id] = cancelled = threading.Event()
        try:
            self._carry_out(monitor_id, job_id, cancelled)
        finally:
            with self._changed:
                del self._running[job_id]
                self._has_worked = True
                self._changed.notify_all()
            self._wake.set()

    def running(self) -> set[str]:
        with self._changed:
            return set(self._running)

    def has_worked(self) -> bool:
        """Since it was last asked."""
        with self._changed:
            answer, self._has_worked = self._has_worked or bool(self._running), False
            return answer

    def cancel(self, job_ids: Collection[str]) -> None:
        with self._changed:
            for job_id in self._running.keys() & job_ids:
                self._running[job_id].set()

    def stop(self) -> None:
        with self._changed:
            self._is_stopping = True
            self.cancel(self.running())
            self._changed.wait_for(lambda: not self._running, _WIND_DOWN_S)

    def _carry_out(self, monitor_id: int, job_id: str, cancelled: threading.Event) -> None:
        database, now = self._database, self._clock.now
        try:
            errand = results.errand_for(database, monitor_id, job_id, now())
            outcome = self._run(errand, cancelled) if errand else None
            saved = results.save(database, monitor_id, job_id, outcome, now()) if outcome else None
        except Exception as error:
            # Left unsaved, the job would be made again and again, and nobody would be told.
            cause = str(error) if isinstance(error, InputError) else f"{error!r}"
            outcome = Outcome(error=f"tillproof could not finish the check: {cause}")
            saved = results.save(database, monitor_id, job_id, outcome, now())
        if saved is None:
            schedule.release(database, job_id)
            return
        for happening in saved.happenings:
            self._tell(happening)
        self._wake.set()
        if saved.heartbeat:
            for happening in heartbeat.beat(database, monitor_id, saved.heartbeat, now()):
                self._tell(happening)
