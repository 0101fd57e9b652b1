"""What the desk stores beside the guard's commitments."""

from datetime import datetime
from decimal import Decimal
from typing import Literal, Self

from pydantic import Field

from tillproof.core.money import Money
from tillproof.core.record import Record
from tillproof.core.spending import Usage
from tillproof.desk.catalogue import Product
from tillproof.desk.planning import Need, Plan

Backend = Literal["twin", "sandbox"]
Limit = Decimal | Literal["as before"] | None


class Setup(Record):
    """What the owner last started the desk with. Every process works by it."""

    currency: str
    products: tuple[Product, ...]
    notes: tuple[str, ...] = ()
    merchant: str | None = None
    limit: Decimal | None = None


class Attempt(Record):
    planner: str
    counts: bool
    """A model's attempt draws on the allowance. The matcher's cost nothing."""
    at: datetime
    outcome: Literal["unfinished", "asked", "planned", "refused", "failed"] = "unfinished"
    remarks: tuple[str, ...] = ()
    """The server's objections, or why there was no plan."""
    usage: Usage = Field(default_factory=Usage)


class Request(Record):
    """One need. Its id is the name of its budget in the guard, and its quotes' reference."""

    id: str
    created_at: datetime
    text: str
    budget: Money
    proposer: str | None = None
    """The assistant that proposed it. Then the text and the budget are not the owner's."""
    revision: int = 1
    """Goes up when the owner rewrites it, which leaves its earlier quotes behind."""
    answers: tuple[tuple[str, str], ...] = ()
    objections: tuple[str, ...] = ()
    plan: Plan | None = None
    attempts_allowed: int = 0
    attempts: tuple[Attempt, ...] = ()
    is_planning: bool = False
    is_closed: bool = False

    def but(self, **changes: object) -> Self:
        return self.model_copy(update=changes)

    @property
    def need(self) -> Need:
        return Need(
            text=self.text,
            budget=self.budget.amount,
            answers=self.answers,
            objections=self.objections,
        )

    @property
    def attempts_left(self) -> int:
        return self.attempts_allowed - sum(attempt.counts for attempt in self.attempts)
