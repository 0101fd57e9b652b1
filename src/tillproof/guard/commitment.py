"""A commitment: its fixed terms, and how far its money has got."""

from datetime import datetime
from decimal import Decimal
from enum import StrEnum
from typing import Literal, Self

from pydantic import Field

from tillproof.core.gateway import Evidence, Movement, Result
from tillproof.core.record import Record
from tillproof.core.terms import Terms


class State(StrEnum):
    QUOTED = "quoted"
    APPROVED = "approved"
    AWAITING_BUYER = "awaiting_buyer"
    CAPTURING = "capturing"
    UNKNOWN = "unknown"
    DECLINED = "declined"
    PENDING = "pending"
    AUTHORIZED = "authorized"
    PAID = "paid"
    REVIEW = "review"
    REFUNDED = "refunded"
    VOIDED = "voided"
    CANCELLED = "cancelled"
    EXPIRED = "expired"


OPEN = (State.QUOTED, State.APPROVED, State.AWAITING_BUYER, State.DECLINED)
"""No money has moved, and no call that could move any is under way."""
UNRESOLVED = (State.CAPTURING, State.UNKNOWN)
CLOSED = (State.VOIDED, State.CANCELLED, State.EXPIRED)


class Approval(Record):
    by: str
    at: datetime
    fingerprint: str


class Call(Record):
    """A call that moves money. It is stored before it is sent, and until its outcome is known."""

    verb: Literal["collect", "capture", "void"]
    request_id: str
    sends: int
    sent_at: datetime
    earlier_at: datetime | None = None
    """Of the last sending before this one that got no answer."""


class Refund(Record):
    id: str
    key: str
    amount: Decimal
    currency: str
    by: str
    role: str
    note: str
    at: datetime
    state: Literal["unknown", "pending", "completed", "failed"] = "unknown"
    reason: str = ""
    provider_id: str | None = None

    # The guard's own bookkeeping.
    sends: int = 1
    sent_at: datetime | None = None
    """Of the last sending that got no answer, if that is not the first."""
    listed_before: tuple[str, ...] = ()


class Commitment(Terms):
    state: State = State.QUOTED
    reason: str = ""
    """Why it is in this state, in words for a person."""
    proposed_by: str
    created_at: datetime
    changed_at: datetime
    paid_at: datetime | None = None
    approval: Approval | None = None
    payment_id: str | None = None
    approval_url: str | None = None
    """Where to send the buyer, while the provider needs them."""
    evidence: Evidence | None = None
    problems: tuple[str, ...] = ()
    """What a person has to review."""
    refunds: tuple[Refund, ...] = ()
    """Those that were asked of the guard. `evidence.refunds` has the provider's own too."""

    # The guard's own bookkeeping.
    version: int = 0
    payments_opened: int = 0
    opened_at: datetime | None = None
    calls_made: int = 0
    call: Call | None = None
    accepted: tuple[str, ...] = ()
    given_up: dict[str, datetime] = Field(default_factory=dict)
    holds_stock: bool = False
    fulfilment_due: bool = False

    def but(self, **changes: object) -> Self:
        return self.model_copy(update=changes)

    def moved(self, state: State, reason: str = "", **changes: object) -> Self:
        return self.but(state=state, reason=reason, **changes)

    def without_payment(self, now: datetime) -> Self:
        """The provider cannot be told to drop a payment, so it is looked at again later."""
        used = self.evidence and (self.evidence.captures or self.evidence.authorizations)
        watched = {self.payment_id: now} if self.payment_id and not used else {}
        return self.but(payment_id=None, approval_url=None, given_up=self.given_up | watched)

    @property
    def capture(self) -> Movement | None:
        """The capture that has not failed."""
        captures = self.evidence.captures if self.evidence else ()
        return next((each for each in captures if each.result is not Result.FAILED), None)

    @property
    def authorization(self) -> Movement | None:
        holds = self.evidence.authorizations if self.evidence else ()
        return next((h for h in holds if h.result not in (Result.FAILED, Result.VOIDED)), None)

    @property
    def refunded(self) -> Decimal:
        """What has gone back, by whoever's doing."""
        if self.capture and self.capture.result is Result.RETURNED:
            return max(self.capture.money.amount - self.refunding, Decimal(0))
        return self._refunds_that_are(Result.DONE, "completed")

    @property
    def refunding(self) -> Decimal:
        """What the provider has agreed to give back, and has not yet."""
        return self._refunds_that_are(Result.PENDING, "pending")

    @property
    def unknown_refund(self) -> Refund | None:
        return next((refund for refund in self.refunds if refund.state == "unknown"), None)

    @property
    def held(self) -> Decimal:
        """What it counts for in its budget."""
        if self.approval is None or self.state in (*CLOSED, State.REFUNDED):
            return Decimal(0)
        return max(self.amount - self.refunded, Decimal(0))

    def _refunds_that_are(self, result: Result, state: str) -> Decimal:
        listed = {each.id: each for each in (self.evidence.refunds if self.evidence else ())}
        own = (r.amount for r in self.refunds if r.state == state and r.provider_id not in listed)
        theirs = (each.money.amount for each in listed.values() if each.result is result)
        return sum((*own, *theirs), Decimal(0))


class Entry(Record):
    """One line of the log."""

    at: datetime
    by: str
    before: State | None
    after: State | None
    note: str
