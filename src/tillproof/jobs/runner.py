"""`monitor run`: turns what is due into jobs, and sees that no job is lost.

Any number of runners may share a database. None leads: each claims under the monitor's lock.
"""

import contextlib
import threading
import time
from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path
from typing import Protocol

from sqlalchemy import delete

from tillproof.core.clock import Clock
from tillproof.core.errors import HarnessError, TillproofError
from tillproof.core.monitoring import Happening
from tillproof.jobs.courier import Courier
from tillproof.jobs.crew import Crew, RunErrand, Tell
from tillproof.jobs.identity import runner_name
from tillproof.jobs.lookout import Lookout
from tillproof.jobs.queues import Queues
from tillproof.monitor import outbox, results, schedule
from tillproof.monitor.errand import Outcome
from tillproof.monitor.supervising import run_errand
from tillproof.monitor.wording import one_line
from tillproof.store import retention, schema
from tillproof.store.database import Database

_TICK_S = 1.0
_UPKEEP = timedelta(seconds=5)
_PRUNING = timedelta(minutes=15)
_REMINDING = timedelta(hours=1)


class Partner(Protocol):
    """Does other work under the runner's name, since a process can have only one DBOS."""

    def make_attempt(self, attempt: str) -> None: ...

    def on_duty(self, name: str, queues: Queues) -> contextlib.AbstractContextManager[None]: ...


class Runner:
    def __init__(
        self,
        database: Database,
        home: Path,
        jobs: int,
        tell: Tell,
        clock: Clock | None = None,
        run: RunErrand = run_errand,
    ) -> None:
        self._database, self._home, self._jobs, self._tell = database, home, jobs, tell
        self._clock = clock or Clock()
        self._wake = threading.Event()
        self._crew = Crew(database, self._clock, run, tell, self._wake)
        self._courier = Courier(database, self._clock, tell, self._wake)
        self._lookout = Lookout(database)
        self._last_done: dict[timedelta, datetime] = {}
        self._is_stopping = False
        self._name = self._complaint = ""

    def stop(self) -> None:
        """Takes no lock, so that a signal handler may call it."""
        self._is_stopping = True

    def run(self, *, once: bool = False, partner: Partner | None = None) -> None:
        """Until `stop`, or with `once` until each monitor has had a round and its alerts a try."""
        with contextlib.ExitStack() as stack:
            self._name = stack.enter_context(runner_name(self._home))
            stack.callback(self._sign_off)
            stack.callback(self._courier.stop)
            now = self._clock.now()
            self._sign_on(now)
            outbox.retry_now(self._database, now)
            rounds_before = schedule.make_all_due(self._database, now) if once else None
            if not once:  # Before the queues open, where a recovered job would hide the gap.
                self._notice_gaps(now)
            given = (self._database.location, self._name, self._jobs, self._crew.work)
            queues = Queues(*given, partner.make_attempt) if partner else Queues(*given)
            stack.enter_context(queues)
            stack.callback(self._crew.stop)
            if partner:
                stack.enter_context(partner.on_duty(self._name, queues))
            while not self._is_stopping:
                self._wake.clear()
                if self._survive(lambda: self._tick(queues, rounds_before), once=once):
                    return
                self._wake.wait(_TICK_S)
                time.sleep(0.02)  # Lets a burst of finished jobs share one tick.

    def _tick(self, queues: Queues, rounds_before: dict[int, int] | None) -> bool:
        """Whether a single run is over."""
        database, now = self._database, self._clock.now()
        left = None if rounds_before is None else schedule.unfinished(database, rounds_before)
        is_sending = self._courier.tick()
        if self._is_time_for(_UPKEEP, now):
            self._sign_on(now)
            if left is None:
                self._notice_gaps(now)
            if self._crew.has_worked():
                schedule.note_progress(database, now)
            self._find_lost_jobs(queues, now)
            if left is None:
                self._notice_backlog(now)
        if running := self._crew.running():
            self._crew.cancel(running - schedule.still_wanted(database, running))
        for job in schedule.claim_due(database, now, left):
            queues.enqueue(job)
        if self._is_time_for(_PRUNING, now):
            retention.prune(database, now)
            queues.forget_ended(self._lookout.alive(now))
        return left is not None and not left and not is_sending

    def _find_lost_jobs(self, queues: Queues, now: datetime) -> None:
        """DBOS recovers a job only when its own runner comes back, which may be never."""
        jobs = schedule.claimed(self._database)
        found = queues.find(jobs)
        alive = self._lookout.alive(now)
        for job in jobs:
            if (place := found.get(job.id)) is None:
                queues.enqueue(job)
            elif place.keeps_dying:
                outcome = Outcome(error="The runner died again and again during this check.")
                saved = results.save(self._database, job.monitor_id, job.id, outcome, now)
                for happening in saved.happenings:
                    self._tell(happening)
            elif place.has_ended or (place.runner and place.runner not in alive):
                schedule.release(self._database, job.id)

    def _notice_gaps(self, now: datetime) -> None:
        for happening in schedule.notice_gaps(self._database, now):
            self._tell(happening)

    def _notice_backlog(self, now: datetime) -> None:
        said = schedule.backlog(self._database, now, self._crew.running())
        if said and self._is_time_for(_REMINDING, now):
            self._warn(said)

    def _survive(self, tick: Callable[[], bool], *, once: bool) -> bool:
        """A lasting runner waits for its database to come back, and says so once."""
        try:
            is_over = tick()
        except Exception as error:
            is_ours = isinstance(error, TillproofError)
            complaint = one_line(str(error) if is_ours else f"The queues failed: {error}")
            if once:
                raise HarnessError(complaint) from None
            if complaint != self._complaint:
                self._warn(f"{complaint} Trying again.")
            self._complaint = complaint
            self._last_done.pop(_UPKEEP, None)
            return False
        if self._complaint:
            self._warn("The database answers again.")
        self._complaint = ""
        return is_over

    def _warn(self, text: str) -> None:
        self._tell(Happening(at=self._clock.now(), monitor="", kind="warning", text=text))

    def _is_time_for(self, period: timedelta, now: datetime) -> bool:
        if period in self._last_done and abs(now - self._last_done[period]) < period:
            return False
        self._last_done[period] = now
        return True

    def _sign_on(self, now: datetime) -> None:
        with self._database.writing() as session:
            session.merge(schema.Runner(id=self._name, seen=now))

    def _sign_off(self) -> None:
        with contextlib.suppress(HarnessError), self._database.writing() as session:
            session.execute(delete(schema.Runner).filter_by(id=self._name))
