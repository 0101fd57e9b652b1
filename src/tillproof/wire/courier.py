"""Carries the provider's events to their listeners, as late and as often as it is told."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from tillproof.core.clock import Clock
from tillproof.core.traffic import Delivery, Message, Outbox

MOST_ATTEMPTS = 26
# With these, the last attempt falls in the third day.
_FIRST_PAUSE = timedelta(seconds=20)
_LONGEST_PAUSE = timedelta(hours=4)

Send = Callable[[Delivery, Message, bool], int | None]
"""Posts a message, which may be forged, and returns the listener's status if it answered."""
Choice = Callable[[Delivery], bool]


@dataclass(frozen=True)
class _Owed:
    delivery: Delivery
    attempts: int = 0
    due: datetime | None = None


def _every(_delivery: Delivery) -> bool:
    return True


class Courier:
    """Holds each delivery until it is released, and owes it until a listener accepts it."""

    def __init__(self, outbox: Outbox, send: Send, clock: Clock) -> None:
        self._outbox = outbox
        self._send = send
        self._clock = clock
        self._owed: list[_Owed] = []
        self._lock = threading.Lock()

    @property
    def held(self) -> list[Delivery]:
        with self._lock:
            self._collect()
            return [owed.delivery for owed in self._owed]

    def drop(self, only: Choice = _every) -> list[Delivery]:
        return [owed.delivery for owed in self._remove(lambda owed: only(owed.delivery))]

    def release(
        self, only: Choice = _every, *, times: int = 1, reverse: bool = False, wait: bool = False
    ) -> int:
        """Sends what is held, and returns how many deliveries that was.

        With `wait`, one that failed before is left until its next retry is due.
        """
        now = self._clock.now()

        def chosen(owed: _Owed) -> bool:
            return only(owed.delivery) and not (wait and owed.due and owed.due > now)

        going = self._remove(chosen)
        for owed in reversed(going) if reverse else going:
            statuses = [self._post(owed.delivery, forged=False) for _ in range(times)]
            accepted = any(status and 200 <= status < 300 for status in statuses)
            if not accepted and owed.attempts + 1 < MOST_ATTEMPTS:
                pause = min(_FIRST_PAUSE * 2**owed.attempts, _LONGEST_PAUSE)
                with self._lock:
                    self._owed.append(replace(owed, attempts=owed.attempts + 1, due=now + pause))
        return len(going)

    def forge(self, only: Choice = _every) -> int:
        """Sends a forged copy of what is held. The genuine deliveries stay owed."""
        copies = list(filter(only, self.held))
        for delivery in copies:
            self._post(delivery, forged=True)
        return len(copies)

    def _post(self, delivery: Delivery, *, forged: bool) -> int | None:
        return self._send(delivery, self._outbox.sign(delivery, forged=forged), forged)

    def _remove(self, chosen: Callable[[_Owed], bool]) -> list[_Owed]:
        with self._lock:
            self._collect()
            removed: list[_Owed] = []
            kept: list[_Owed] = []
            for owed in self._owed:
                (removed if chosen(owed) else kept).append(owed)
            self._owed = kept
        return removed

    def _collect(self) -> None:
        self._owed += map(_Owed, self._outbox.take())
