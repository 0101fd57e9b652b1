"""How a shop's own records keep step with the guard's."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Protocol

from sqlalchemy import Connection

from tillproof.guard.commitment import CLOSED, OPEN, Commitment, State

OnChange = Callable[[Connection, Commitment | None, Commitment], object]
OnPaid = Callable[[Commitment], object]
ReserveAt = Literal["quote", "payment"]


class Stock(Protocol):
    """Both run inside the guard's transaction, each exactly once for each time that it counts."""

    def reserve(self, connection: Connection, commitment: Commitment, /) -> None:
        """Raises SoldOutError to refuse. What it has written until then is undone."""

    def release(self, connection: Connection, commitment: Commitment, /) -> None: ...


@dataclass(frozen=True)
class Hooks:
    stock: Stock | None
    reserve_at: ReserveAt
    on_change: OnChange | None
    on_paid: OnPaid | None

    def needs_stock(self, commitment: Commitment) -> bool:
        if commitment.state is State.REVIEW or commitment.paid_at:
            return commitment.holds_stock or commitment.state is State.PAID
        if commitment.state in (*CLOSED, State.REFUNDED):
            return False
        return self.reserve_at == "quote" or commitment.state not in OPEN
