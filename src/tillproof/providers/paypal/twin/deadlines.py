"""When each checkout next runs out of time, so that a call need not look at any other."""

import heapq
from collections.abc import Iterator
from datetime import datetime
from itertools import count

from tillproof.providers.paypal.twin.state import Checkout


class Deadlines:
    def __init__(self) -> None:
        self._heap: list[tuple[datetime, int, Checkout]] = []
        self._numbers = count()
        self._current: dict[Checkout, int] = {}

    def set(self, checkout: Checkout, deadline: datetime) -> None:
        """Replaces any that the checkout had."""
        number = self._current[checkout] = next(self._numbers)
        heapq.heappush(self._heap, (deadline, number, checkout))

    def passed(self, now: datetime) -> Iterator[Checkout]:
        """The earliest first, and each only once."""
        while self._heap and self._heap[0][0] < now:
            _, number, checkout = heapq.heappop(self._heap)
            if self._current.get(checkout) == number:
                del self._current[checkout]
                yield checkout
