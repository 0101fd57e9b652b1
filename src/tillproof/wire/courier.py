"""Carries the provider's events to their listeners, as late and as often as it is told."""

import heapq
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from itertools import count
from operator import attrgetter
from typing import NamedTuple

from tillproof.core.clock import Clock
from tillproof.core.traffic import Delivery, Message, Outbox

MOST_ATTEMPTS = 26
# With these, the last attempt falls in the third day.
_FIRST_PAUSE = timedelta(seconds=20)
_REMEMBERED = 100
_LONGEST_PAUSE = timedelta(hours=4)

Send = Callable[[Delivery, Message, bool], int | None]
"""Posts a message, which may be forged, and returns the listener's status if it answered."""
Choice = Callable[[Delivery], bool]


class _Owed(NamedTuple):
    due: datetime
    number: int
    """Its place among what is held."""
    delivery: Delivery
    attempts: int = 0


_AT_ONCE = datetime.min.replace(tzinfo=UTC)
_PLACE = attrgetter("number")


def _every(_delivery: Delivery) -> bool:
    return True


class Courier:
    """Holds each delivery until it is released, and owes it until a listener accepts it."""

    def __init__(self, outbox: Outbox, send: Send, clock: Clock) -> None:
        self._outbox = outbox
        self._send = send
        self._clock = clock
        # A heap, since behind a listener that is down nearly all of it is not yet due.
        self._owed: list[_Owed] = []
        self._numbers = count()
        self._lock = threading.Lock()
        self._sent: deque[Delivery] = deque(maxlen=_REMEMBERED)

    @property
    def held(self) -> list[Delivery]:
        with self._lock:
            self._collect()
            return [owed.delivery for owed in sorted(self._owed, key=_PLACE)]

    def drop(self, only: Choice = _every) -> list[Delivery]:
        return [owed.delivery for owed in self._remove(only)]

    def owe_again(self, only: Choice = _every) -> None:
        """What has been accepted is due once more, as when an acceptance gets lost."""
        with self._lock:
            for sent in filter(only, dict.fromkeys(self._sent)):
                self._owe(sent)

    def release(
        self,
        only: Choice = _every,
        *,
        times: int = 1,
        reverse: bool = False,
        wait: bool = False,
        at_once: bool = False,
    ) -> int:
        """Sends what is held, and returns how many deliveries that was.

        With `wait`, one that failed before is left until its next retry is due. With `at_once`,
        the copies of each arrive together.
        """
        now = self._clock.now()
        going = deque(self._remove(only, now if wait else None))
        if reverse:
            going.reverse()
        how_many = len(going)
        try:
            while going:
                self._attempt(going[0], times, now, at_once=at_once)
                going.popleft()
        finally:
            with self._lock:
                for owed in going:
                    heapq.heappush(self._owed, owed)
        return how_many

    def forge(self, only: Choice = _every) -> int:
        """Sends a forged copy of what is held. The genuine deliveries stay owed."""
        copies = list(filter(only, self.held))
        for delivery in copies:
            self._post(delivery, forged=True)
        return len(copies)

    def _attempt(self, owed: _Owed, times: int, now: datetime, *, at_once: bool) -> None:
        def post(_number: int) -> int | None:
            return self._post(owed.delivery, forged=False)

        with ThreadPoolExecutor(times) as pool:
            statuses = list((pool.map if at_once else map)(post, range(times)))
        with self._lock:
            if any(status and 200 <= status < 300 for status in statuses):
                self._sent.append(owed.delivery)
            elif owed.attempts + 1 < MOST_ATTEMPTS:
                pause = min(_FIRST_PAUSE * 2**owed.attempts, _LONGEST_PAUSE)
                self._owe(owed.delivery, now + pause, owed.attempts + 1)

    def _post(self, delivery: Delivery, *, forged: bool) -> int | None:
        return self._send(delivery, self._outbox.sign(delivery, forged=forged), forged)

    def _remove(self, only: Choice, due_by: datetime | None = None) -> list[_Owed]:
        with self._lock:
            self._collect()
            due: list[_Owed] = []
            while self._owed and (due_by is None or self._owed[0].due <= due_by):
                due.append(heapq.heappop(self._owed))
            removed = []
            for owed in due:
                if only(owed.delivery):
                    removed.append(owed)
                else:
                    heapq.heappush(self._owed, owed)
        return sorted(removed, key=_PLACE)

    def _collect(self) -> None:
        for delivery in self._outbox.take():
            self._owe(delivery)

    def _owe(self, delivery: Delivery, due: datetime = _AT_ONCE, attempts: int = 0) -> None:
        heapq.heappush(self._owed, _Owed(due, next(self._numbers), delivery, attempts))
