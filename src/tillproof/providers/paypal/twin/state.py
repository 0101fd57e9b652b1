"""The things in the ledger, free of either API's wire format."""

from collections.abc import Iterable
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


class RefundStatus(StrEnum):
    COMPLETED = "COMPLETED"
    PENDING = "PENDING"
    FAILED = "FAILED"


class HoldStatus(StrEnum):
    CREATED = "CREATED"
    PENDING = "PENDING"
    DENIED = "DENIED"
    VOIDED = "VOIDED"
    EXPIRED = "EXPIRED"


@dataclass(frozen=True)
class Card:
    """What is kept of a card: never its number or its security code."""

    name: str | None
    last_digits: str
    expiry: str
    brand: str
    decline_code: str | None = None
    authentication: Json | None = None
    """The result of 3-D Secure, if it runs."""
    challenge_due: bool = False


@dataclass(eq=False)
class Refund:
    """Money that goes back. In a reversal, PayPal takes it without asking the merchant."""

    id: str
    capture: "Capture"
    amount: Money
    status: RefundStatus
    running_total: Money
    created: datetime
    updated: datetime
    details: Json
    reversal: bool = False


@dataclass(eq=False)
class Dispute:
    id: str
    capture: "Capture"
    amount: Money
    created: datetime
    updated: datetime
    buyer_won: bool | None = None
    """None while the dispute is open."""


@dataclass(eq=False)
class Capture:
    """Money taken for one unit. Without an authorization, v1 calls it a sale."""

    id: str
    checkout: "Checkout"
    unit: "Unit"
    amount: Money
    status: CaptureStatus
    created: datetime
    updated: datetime
    invoice: str | None
    authorization: "Authorization | None" = None
    final: bool = True
    was_pending: bool = False
    refunds: list[Refund] = field(default_factory=list)
    disputes: list[Dispute] = field(default_factory=list)

    @property
    def refunded(self) -> Decimal:
        return total_of(r for r in self.refunds if r.status is RefundStatus.COMPLETED)

    @property
    def refundable(self) -> Decimal:
        """A pending refund has not left yet, but it is spoken for."""
        promised = total_of(r for r in self.refunds if r.status is not RefundStatus.FAILED)
        return self.amount.amount - promised

    @property
    def open_dispute(self) -> Dispute | None:
        return next((dispute for dispute in self.disputes if dispute.buyer_won is None), None)

    @property
    def shown_status(self) -> str:
        if not self.refunded:
            return self.status
        return "REFUNDED" if self.refunded == self.amount.amount else "PARTIALLY_REFUNDED"


@dataclass(eq=False)
class Authorization:
    id: str
    hold: "Hold"
    amount: Money
    created: datetime


@dataclass(eq=False)
class Hold:
    """Money set aside for one unit. The first authorization and its renewals all draw on it."""

    checkout: "Checkout"
    unit: "Unit"
    status: HoldStatus
    expires: datetime
    updated: datetime
    authorizations: list[Authorization] = field(default_factory=list)

    @property
    def captures(self) -> list[Capture]:
        return [c for c in self.unit.captures if c.status is not CaptureStatus.DECLINED]

    @property
    def closed(self) -> bool:
        return any(capture.final for capture in self.captures)

    @property
    def used_up(self) -> bool:
        return self.closed or total_of(self.captures) >= self.authorizations[-1].amount.amount

    @property
    def shown_status(self) -> str:
        if self.status is not HoldStatus.CREATED or not self.captures:
            return self.status
        return "CAPTURED" if self.used_up else "PARTIALLY_CAPTURED"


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
    captures: list[Capture] = field(default_factory=list)
    hold: Hold | None = None

    @property
    def shipping(self) -> Json:
        """As v2 has it. A v1 transaction echoes unknown fields, so it may hold anything there."""
        shipping = self.details.get("shipping")
        return shipping if isinstance(shipping, dict) else {}

    @property
    def refunds(self) -> list[Refund]:
        return [refund for capture in self.captures for refund in capture.refunds]

    @property
    def authorizations(self) -> list[Authorization]:
        return self.hold.authorizations if self.hold else []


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
    card: Card | None = None
    approved: Money | None = None
    approved_at: datetime | None = None
    completed: datetime | None = None
    """When it was captured or authorized, whatever became of the money."""
    refusal: str | None = None
    """The issue of an ordered outcome, which every capture gets until its cause is gone."""
    planted: Forgery | None = None
    self_captured: bool = False
    address: Json | None = None
    """Where the buyer chose to have it sent, as a v2 address."""

    @property
    def total(self) -> Money:
        return self.units[0].amount.with_amount(total_of(self.units))

    @property
    def captures(self) -> list[Capture]:
        return [capture for unit in self.units for capture in unit.captures]

    @property
    def hold(self) -> Hold | None:
        """Only a checkout of one unit can be authorized."""
        return self.units[0].hold

    @property
    def cart(self) -> str:
        """The id in the form of an order's, which a v1 payment has too."""
        return self.token.removeprefix("EC-")

    @property
    def authorizes(self) -> bool:
        return self.intent.lower() == "authorize"

    @property
    def challenge_due(self) -> bool:
        return self.card is not None and self.card.challenge_due


@dataclass(frozen=True)
class Lapse:
    """An approved checkout ran out of time."""

    checkout: Checkout


Change = Checkout | Lapse | Authorization | Capture | Refund | Dispute
"""What has just reached a new state. For a checkout, that is its approval."""


def total_of(things: Iterable[Unit | Capture | Refund]) -> Decimal:
    return sum((thing.amount.amount for thing in things), Decimal(0))
