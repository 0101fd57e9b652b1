"""What passes between the worker that buys and the process that writes the file."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from tillproof.learn.adviser import Adviser
from tillproof.learn.drafting.draft import Place
from tillproof.learn.page.view import Control, View
from tillproof.shop.file.schema import Step


@dataclass(frozen=True)
class Plain:
    """The same actions as plain requests, and the products with the keys that those need."""

    products: list[dict[str, str]]
    actions: dict[str, list[Step]]


@dataclass
class Lessons:
    products: list[dict[str, str]] = field(default_factory=list)
    buyer: dict[str, str] = field(default_factory=dict)
    actions: dict[str, list[Step]] = field(default_factory=dict)
    shop: dict[str, str] = field(default_factory=dict)
    orders: dict[str, object] = field(default_factory=dict)
    gaps: dict[Place, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    scripts: set[str] = field(default_factory=set)
    """The addresses of those that the pages could not load."""
    output: str = ""
    """The shop's last lines."""
    plain: Plain | None = None
    signs_up: bool = False
    """The checkout makes an account."""
    shelves: list[tuple[str, str, str]] = field(default_factory=list)
    """The database, table and column of each stock that must be raised."""

    @property
    def person(self) -> dict[str, str]:
        return {f"buyer.{key}": value for key, value in self.buyer.items()}


@dataclass(frozen=True)
class Choice:
    goal: str
    view: View
    controls: Sequence[Control]


class RelayedAdviser(Adviser):
    """The worker has no network, so the model is asked by the process that started it."""

    def __init__(self, ask: Callable[[object], Any]) -> None:
        super().__init__("")
        self._ask = ask

    def pick(self, goal: str, view: View, choices: Sequence[Control]) -> Control | None:
        number: int | None = self._ask(Choice(goal, view, list(choices)))
        return None if number is None else choices[number]
