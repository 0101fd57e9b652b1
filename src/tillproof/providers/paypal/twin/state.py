"""The things in the ledger, free of either API's wire format."""

from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from enum import StrEnum
from typing import Any

from tillproof.core.faults import Forgery
from tillproof.core.money import Money
from tillproof.providers.paypal.codes import Api

Json = dict[str, Any]


@dataclass(frozen=True)
class Account:
    id: str
    email: str


MERCHANT = Account("TWNMERCHANT42", "merchant@business.example.com")
STRANGER = Account("TWNSTRANGER77", "stranger@business.example.com")


class CaptureStatus(StrEnum):
    COMPLETED = "COMPLETED"
    PENDING = "PENDING"
    DECLINED = "DECLINED"


@dataclass
class Refund:
    id: str
    capture: "Capture"
    amount: Money
    running_total: Money
    created: datetime
    details: Json


@dataclass(eq=False)
class Capture:
    """Money taken for one unit: a capture in v2, a sale in v1."""

    id: str
    checkout: "Checkout"
    unit: "Unit"
    amount: Money
    status: CaptureStatus
    created: datetime
    refunds: list[Refund] = field(default_factory=list)

    @property
    def refunded(self) -> Decimal:
        return sum((refund.amount.amount for refund in self.refunds), Decimal(0))

    @property
    def shown_status(self) -> str:
        if not self.refunds:
            return self.status
        return "REFUNDED" if self.refunded == self.amount.amount else "PARTIALLY_REFUNDED"


@dataclass(eq=False)
class Unit:
    """A purchase unit in v2, a transaction in v1."""

    amount: Money
    payee: Account
    invoice: str | None
    custom: str | None
    details: Json
    """The other fields that the shop sent, to be echoed."""
    breakdown: Json = field(default_factory=dict)
    """The fields that must add up to the amount, to be echoed while the amount stands."""
    capture: Capture | None = None


@dataclass(eq=False)
class Checkout:
    """An order in v2, a payment in v1."""

    id: str
    token: str
    api: Api
    intent: str
    units: list[Unit]
    created: datetime
    return_url: str | None = None
    cancel_url: str | None = None
    details: Json = field(default_factory=dict)
    payer: Account | None = None
    approved: Money | None = None
    approved_at: datetime | None = None
    refusal: str | None = None
    """The issue of an ordered outcome, which every capture gets until its cause is gone."""
    planted: Forgery | None = None
    address: Json | None = None
    """Where the buyer chose to have it sent, as a v2 address."""

    @property
    def total(self) -> Money:
        return self.units[0].amount.with_amount(
            sum((unit.amount.amount for unit in self.units), Decimal(0))
        )

    @property
    def captures(self) -> list[Capture]:
        return [unit.capture for unit in self.units if unit.capture]

    @property
    def updated(self) -> datetime:
        return self.captures[0].created if self.captures else self.created
