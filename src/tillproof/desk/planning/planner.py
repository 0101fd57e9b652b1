"""What a planner is given, and what it hands back."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Protocol

from pydantic import Field

from tillproof.core.record import Record
from tillproof.core.spending import Allowance, Usage
from tillproof.desk.catalogue import Catalogue
from tillproof.desk.planning.plan import Plan

DEFAULT_ALLOWANCE = Allowance(seconds=90, tokens=60_000, cost_usd=Decimal("0.50"))
LONGEST_NEED = 10_000
"""Characters in a request and its answers together."""


class Need(Record):
    text: str
    budget: Decimal
    answers: tuple[tuple[str, str], ...] = ()
    """Every earlier question with the owner's answer, oldest first."""
    objections: tuple[str, ...] = ()
    """Why the server refused the previous attempt."""

    @property
    def own_words(self) -> str:
        """What the owner wrote, for `price_plan`. The questions are a planner's, so not those."""
        return "\n".join([self.text, *(answer for _, answer in self.answers)])


class Planned(Record):
    plan: Plan | None = None
    problem: str = ""
    """Why there is no plan."""
    usage: Usage = Field(default_factory=Usage)


class Planner(Protocol):
    label: str
    is_model: bool

    def plan(self, need: Need, catalogue: Catalogue, available: Mapping[str, int]) -> Planned:
        """One attempt. `available` is the stock left by sku, and lacks what is not counted."""


def too_long(need: Need) -> Planned | None:
    if len(need.own_words) <= LONGEST_NEED:
        return None
    return Planned(problem=f"The request is longer than {LONGEST_NEED:,} characters. Split it.")
