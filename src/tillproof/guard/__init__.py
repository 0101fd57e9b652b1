"""Purchases that a person approves once, and that pay once, whatever crashes or times out."""

from tillproof.guard.budgets import Budget
from tillproof.guard.commitment import Commitment, Entry, Refund, State
from tillproof.guard.errors import (
    BudgetError,
    ForgedEventError,
    GuardError,
    InvalidError,
    NotAllowedError,
    NotFoundError,
    SoldOutError,
    StateError,
    UnavailableError,
    UnresolvedError,
)
from tillproof.guard.following import Sweep
from tillproof.guard.guard import Guard
from tillproof.guard.hooks import Stock
from tillproof.guard.quoting import Item
from tillproof.guard.refunding import RefundLimit
from tillproof.providers.paypal.gateway import PayPal

__all__ = [
    "Budget",
    "BudgetError",
    "Commitment",
    "Entry",
    "ForgedEventError",
    "Guard",
    "GuardError",
    "InvalidError",
    "Item",
    "NotAllowedError",
    "NotFoundError",
    "PayPal",
    "Refund",
    "RefundLimit",
    "SoldOutError",
    "State",
    "StateError",
    "Stock",
    "Sweep",
    "UnavailableError",
    "UnresolvedError",
]
