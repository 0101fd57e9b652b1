"""Limits that several purchases share. What is used is summed afresh, so it cannot drift."""

from decimal import Decimal

from sqlalchemy import func, select

from tillproof.core.money import Money
from tillproof.core.record import Record
from tillproof.guard import arguments
from tillproof.guard.books import Page
from tillproof.guard.commitment import Commitment
from tillproof.guard.errors import BudgetError, InvalidError, NotFoundError
from tillproof.guard.schema import budgets, commitments, from_minor, to_minor


class Budget(Record):
    name: str
    currency: str
    limit: Decimal
    used: Decimal
    """Spent and not refunded, or held for an approved purchase."""

    @property
    def left(self) -> Decimal:
        return self.limit - self.used


def subject_of(name: str) -> str:
    return f"budget:{name}"


def find(page: Page, name: str) -> Budget | None:
    if not arguments.could_be_stored(name):
        return None
    row = page.connection.execute(select(budgets).where(budgets.c.name == name)).first()
    if row is None:
        return None
    held = select(func.sum(commitments.c.held_minor)).where(commitments.c.budget == name)
    limit, used = row.limit_minor, page.connection.scalar(held) or 0
    return Budget(
        name=name,
        currency=row.currency,
        limit=from_minor(limit, row.currency),
        used=from_minor(used, row.currency),
    )


def get(page: Page, name: str) -> Budget:
    if budget := find(page, name):
        return budget
    raise NotFoundError(f"There is no budget {name!r:.60}.", "Make it with set_budget.")


def set_limit(page: Page, name: str, limit: Money, by: str) -> Budget:
    row = {"currency": limit.currency, "limit_minor": to_minor(limit.amount, limit.currency)}
    if (old := find(page, name)) is None:
        page.connection.execute(budgets.insert(), {"name": name, **row})
    elif old.currency != limit.currency:
        raise InvalidError(f"The budget {name} is in {old.currency}, not {limit.currency}.")
    elif limit.amount == old.limit:
        return old
    elif limit.amount < old.used:
        used = limit.with_amount(old.used)
        raise BudgetError(f"{used} of the budget {name} is used, so it cannot be {limit}.")
    else:
        page.connection.execute(budgets.update().where(budgets.c.name == name), row)
    page.note(subject_of(name), by, f"Set the budget to {limit}.")
    return get(page, name)


def check_room(page: Page, commitment: Commitment) -> None:
    if commitment.budget is None:
        return
    budget = get(page, commitment.budget)
    if budget.currency != commitment.currency:
        message = f"The budget {budget.name} is in {budget.currency}, not {commitment.currency}."
        raise InvalidError(message)
    if commitment.amount > budget.left:
        left = commitment.total.with_amount(budget.left)
        raise BudgetError(f"{commitment.total} is more than the {left} left of the budget.")
