"""The limit on all purchases together. A commitment's one budget in the guard is its request's."""

from decimal import Decimal

from sqlalchemy import Connection, func, select

from tillproof.core.money import Money, minor_unit
from tillproof.desk.records import Setup
from tillproof.desk.stages import ENDED
from tillproof.desk.store import commitments, forgotten
from tillproof.guard import BudgetError, Commitment, State


def left_of_limit(connection: Connection, setup: Setup, but_for: str = "") -> Money | None:
    """None without a limit. A purchase counts from its approval."""
    if setup.limit is None:
        return None
    columns = commitments.c
    is_stranded = (columns.state == State.PENDING.value) & columns.id.in_(select(forgotten))
    query = select(func.sum(columns.amount_minor - columns.refunded_minor)).where(
        columns.state.not_in([state.value for state in (State.QUOTED, State.REFUNDED, *ENDED)]),
        columns.currency == setup.currency,
        columns.id != but_for,
        ~is_stranded,
    )
    used = (connection.scalar(query) or 0) * minor_unit(setup.currency)
    return Money(amount=max(setup.limit - used, Decimal(0)), currency=setup.currency)


def check_limit(connection: Connection, setup: Setup, commitment: Commitment) -> None:
    left = left_of_limit(connection, setup, but_for=commitment.id)
    if left is None:
        return
    if commitment.currency != left.currency:
        message = f"The quote is in {commitment.currency}, and the limit in {left.currency}."
        raise BudgetError(message, "Make a new request.")
    if commitment.amount > left.amount:
        raise BudgetError(f"{commitment.total} is more than the {left} left of the desk's limit.")
