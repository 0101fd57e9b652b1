"""Claims the jobs that this machine can do, and sees that no job is lost. No worker leads."""

import contextlib
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path

from sqlalchemy.orm import Session

from tillproof.core.errors import HarnessError
from tillproof.jobs import claims, rooms, roster, shelf
from tillproof.jobs.attempts import Attempt, title, what_now
from tillproof.jobs.chores import Chores, Routine
from tillproof.jobs.places import Place
from tillproof.jobs.queues import Queues
from tillproof.store.database import Database
from tillproof.store.job_tables import JobRow
from tillproof.system.files import remove_tree

_TICK_S = 0.5
_LONGEST_BEAT_S = 2.0
_STARTING_S = 10
_WIND_DOWN_S = 35


class Foreman:
    def __init__(
        self,
        database: Database,
        home: Path,
        jobs: int,
        tell: Callable[[str], None],
        silence_s: float,
        patience_s: float,
    ) -> None:
        self._database, self._home, self._jobs, self._tell = database, home, jobs, tell
        self._silence_s, self._patience_s = silence_s, patience_s
        self._routine = Routine(tell)
        self._chores = Chores(database, home, tell)
        self._attempts: dict[str, Attempt] = {}
        self._changed = threading.Condition()
        self._name, self._is_stopping = "", False
        self._last_beat = self._last_shown = self._in_touch_since = float("-inf")
        self._advertised: set[str] = set()

    def stop(self) -> None:
        """Takes no lock, so that a signal handler may call it."""
        self._is_stopping = True

    @contextlib.contextmanager
    def on_duty(self, name: str, queues: Queues) -> Iterator[None]:
        self._name = name
        remove_tree(self._desk)  # Left by a machine that lost its power.
        thread = threading.Thread(target=self._work, args=(queues,), name="foreman", daemon=True)
        thread.start()
        self._tell(f"Worker {name} takes {self._jobs} at a time from {self._database.location}.")
        try:
            with self._chores.being_done():
                yield
        finally:
            self.stop()
            self._routine.wake()
            thread.join(_WIND_DOWN_S)

    def make_attempt(self, attempt_id: str) -> None:
        """DBOS also calls it for what an earlier life left unfinished, which `_settle` sees to."""
        with self._changed:
            attempt = self._attempts.get(attempt_id)
            if attempt is None or attempt.has_begun:
                return
            attempt.has_begun = True
        try:
            self._tell(f"{title(attempt.job)} has begun.")
            news = attempt.make(self._database, self._patience_s)
            self._tell(f"{title(attempt.job)} {news or 'was stopped here.'}")
        finally:
            with self._changed:
                del self._attempts[attempt_id]
                self._changed.notify_all()
            self._routine.wake()
            self._chores.wake()

    @property
    def _desk(self) -> Path:
        return self._home / "work" / self._name

    def _work(self, queues: Queues) -> None:
        self._routine.repeat(lambda: self._tick(queues), _TICK_S, lambda: self._is_stopping)
        for attempt in self._current():
            self._call_off(attempt)
        with contextlib.suppress(HarnessError), claims.writing(self._database) as session:
            claims.lose(session, JobRow.worker == self._name, None)
            roster.sign_off(session, self._name)
        with self._changed:
            self._changed.wait_for(lambda: not self._attempts, _WIND_DOWN_S)

    def _tick(self, queues: Queues) -> None:
        places = shelf.places(self._home)
        self._beat(set(places))
        self._settle()
        self._show_progress()
        if len(self._attempts) < self._jobs:
            self._claim(places, queues)

    def _beat(self, shop_keys: set[str]) -> None:
        is_due = time.monotonic() - self._last_beat > min(self._silence_s / 10, _LONGEST_BEAT_S)
        if not is_due and shop_keys == self._advertised:
            return
        with claims.writing(self._database) as session:
            roster.sign_on(session, self._name, shop_keys, self._silence_s)
            lost = self._take_from_the_dead(session)
        self._last_beat, self._advertised = time.monotonic(), shop_keys
        self._report(lost, "its worker died")

    def _take_from_the_dead(self, session: Session) -> list[JobRow]:
        """What kept this worker from the database may have kept the others, so they get time."""
        now = time.monotonic()
        if now - self._last_beat > self._silence_s / 2:
            self._in_touch_since = now
        is_fair = now - self._in_touch_since > self._silence_s
        return claims.lose_those_of_the_dead(session) if is_fair else []

    def _settle(self) -> None:
        """Makes what runs here agree with what the database says runs here."""
        attempts = self._current()  # First, or one that ends meanwhile would look forgotten.
        with self._database.reading() as session:
            held = claims.held_by(session, self._name)
        for attempt in attempts:
            is_stuck = not attempt.has_begun and time.monotonic() - attempt.claimed > _STARTING_S
            if attempt.id not in held:
                self._call_off(attempt)
            elif is_stuck:  # DBOS waits up to a minute before it tries its database again.
                with claims.writing(self._database) as session:
                    claims.lose(session, JobRow.attempt == attempt.id, None)
        if forgotten := held - {attempt.id for attempt in attempts}:
            cause = "its worker started again or lost track of it"
            with claims.writing(self._database) as session:
                lost = claims.lose(session, JobRow.attempt.in_(forgotten), cause)
            self._report(lost, cause)

    def _show_progress(self) -> None:
        news = [(a, a.progress) for a in self._current() if a.progress is not a.shown]
        if not news or time.monotonic() - self._last_shown < _TICK_S:
            return
        self._last_shown = time.monotonic()
        with claims.writing(self._database) as session:
            for attempt, progress in news:
                claims.show(session, attempt.id, progress)
        for attempt, progress in news:
            attempt.shown = progress

    def _claim(self, places: dict[str, Place], queues: Queues) -> None:
        with self._database.reading() as session:
            waiting = claims.waiting(session, places.keys())
        busy: set[str | None] = set()
        for number, key, tries in waiting:
            if self._is_stopping or len(self._attempts) >= self._jobs:
                return
            # Lost jobs are kept apart, so that one that kills workers takes no other down with it.
            if key in busy or (tries and any(each.job.tries > 1 for each in self._current())):
                continue
            place = places.get(key or "")
            if room := rooms.enter(place, self._home) if place else rooms.Room():
                self._begin(number, place, room, queues)
            else:
                busy.add(key)

    def _begin(self, number: int, place: Place | None, room: rooms.Room, queues: Queues) -> None:
        with contextlib.ExitStack() as unless_claimed:
            unless_claimed.callback(room.leave)
            with claims.writing(self._database) as session:
                job = claims.claim(session, number, self._name, uuid.uuid4().hex)
            if job is None:
                return
            unless_claimed.pop_all()
        attempt = Attempt(job, place, room, self._home, self._desk)
        with self._changed:
            self._attempts[attempt.id] = attempt
        # On a thread, since DBOS blocks while its database is away.
        threading.Thread(target=self._start, args=(attempt, queues), daemon=True).start()

    def _start(self, attempt: Attempt, queues: Queues) -> None:
        try:
            queues.start(attempt.id)
        except Exception as error:
            if not self._is_stopping:
                self._tell(f"{title(attempt.job)} could not begin: {type(error).__name__}.")

    def _call_off(self, attempt: Attempt) -> None:
        with self._changed:
            attempt.called_off.set()
            if not attempt.has_begun and attempt.id in self._attempts:
                del self._attempts[attempt.id]
                attempt.room.leave()

    def _current(self) -> list[Attempt]:
        """In the order in which every transaction locks jobs."""
        with self._changed:
            return sorted(self._attempts.values(), key=lambda attempt: attempt.job.id)

    def _report(self, lost: list[JobRow], cause: str) -> None:
        for job in lost:
            self._tell(f"{title(job)} {what_now(job, cause)}")
