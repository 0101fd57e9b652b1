"""Time as something that is handed in, so that it can be moved."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta


class Clock:
    """Follows `source`, plus however far it has been advanced."""

    def __init__(self, source: Callable[[], datetime] = lambda: datetime.now(UTC)) -> None:
        self._source = source
        self._offset = timedelta()

    def now(self) -> datetime:
        return self._source() + self._offset

    def advance(self, seconds: float) -> None:
        self._offset += timedelta(seconds=seconds)
