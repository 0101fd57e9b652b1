"""What a scenario's browser left, and where a page gets it from."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

BUDGET_BYTES = 3_000_000
_MOST_FOR_ONE = 4


@dataclass(frozen=True)
class Exhibits:
    pictures: list[str]
    """Their addresses."""
    left_out: int
    traces: list[tuple[str, str]] = field(default_factory=list)
    """The name and the address of each."""

    def __bool__(self) -> bool:
        return bool(self.pictures or self.left_out or self.traces)


class Album:
    """Screenshots as data addresses, within one budget for the whole file."""

    def __init__(self) -> None:
        self._left = BUDGET_BYTES

    def take(self, evidence: Sequence[str]) -> Exhibits:
        """The last screenshots that fit."""
        paths = [Path(name) for name in evidence if name.endswith(".jpg")]
        taken: list[str] = []
        for path in reversed(paths[-_MOST_FOR_ONE:]):
            try:
                if path.stat().st_size <= self._left:
                    picture = path.read_bytes()
                    self._left -= len(picture)
                    taken.insert(0, f"data:image/jpeg;base64,{b64encode(picture).decode()}")
            except OSError:
                continue  # The run's folder may have been deleted since.
        return Exhibits(taken, len(paths) - len(taken))
