"""What a piece of work tells the server from its own process."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    done: float
    total: int | None
    text: str


Tell = Callable[[Progress], None]
