"""What the guard needs of a payment provider, in words that name none."""

from collections.abc import Mapping
from decimal import Decimal
from enum import StrEnum
from typing import Literal, Protocol

from tillproof.core.money import Money
from tillproof.core.record import Record
from tillproof.core.terms import Line, Terms

Kind = Literal["authorizations", "captures", "refunds"]
KINDS: tuple[Kind, ...] = ("authorizations", "captures", "refunds")


class Result(StrEnum):
    DONE = "done"
    PENDING = "pending"
    FAILED = "failed"
    VOIDED = "voided"
    PARTLY_RETURNED = "partly-returned"
    RETURNED = "returned"
    STRANGE = "strange"


class Movement(Record):
    """A capture, an authorization or a refund."""

    id: str
    status: str
    """The provider's own word."""
    result: Result
    money: Money
    invoice: str | None = None
    reason: str = ""
    at: str = ""


class Evidence(Record):
    """One payment, as the provider shows it."""

    payment_id: str
    status: str
    approved: bool
    """The buyer has agreed at the provider, and it has not been collected."""
    parts: int
    """How many purchases the payment holds."""
    merchant: str | None
    intent: str | None
    total: Money | None
    items: tuple[Line, ...]
    invoice: str | None
    fingerprint: str | None
    payer: str | None = None
    ship_to: dict[str, str]
    country: str | None = None
    card_unverified: bool = False
    authorizations: tuple[Movement, ...] = ()
    captures: tuple[Movement, ...] = ()
    refunds: tuple[Movement, ...] = ()


class Opened(Record):
    payment_id: str
    approval_url: str
    merchant: str | None


class Event(Record):
    """A verified event. It says where to look, and nothing in it is believed."""

    id: str
    kind: str
    names: tuple[str, ...]
    """The ids that it mentions."""


class Remedy(StrEnum):
    """What can follow a refusal."""

    BUYER_AGAIN = "buyer-again"
    NEW_PAYMENT = "new-payment"
    NEW_INVOICE = "new-invoice"


class NoAnswer(Exception):
    """The call may have been carried out, or not."""


class Refusal(Exception):
    """The provider says that it did not carry out this call."""

    def __init__(
        self, message: str, remedy: Remedy, approval_url: str | None = None, *, is_ruling: bool
    ) -> None:
        super().__init__(message)
        self.remedy = remedy
        self.approval_url = approval_url
        self.is_ruling = is_ruling
        """It comes from a look at the payment, which no earlier call can have collected."""


class Gateway(Protocol):
    """Each call may raise NoAnswer, and each that takes a request id may raise Refusal."""

    @property
    def name(self) -> str: ...

    @property
    def merchant_id(self) -> str: ...

    def smallest_amount(self, currency: str) -> Decimal | None:
        """None for a currency that the provider does not take."""

    def open(
        self, terms: Terms, request_id: str, return_url: str | None, cancel_url: str | None
    ) -> Opened: ...

    def read(self, payment_id: str) -> Evidence | None:
        """None when the provider knows no such payment."""

    def read_movement(self, kind: Kind, movement_id: str) -> Movement: ...

    def collect(self, payment_id: str, terms: Terms, request_id: str) -> Evidence | None:
        """Captures or authorizes. None when the answer is not as good as a reading."""

    def capture(self, authorization_id: str, terms: Terms, request_id: str) -> None: ...

    def void(self, authorization_id: str, request_id: str) -> None: ...

    def refund(self, capture_id: str, money: Money, invoice: str, request_id: str) -> Movement: ...

    def verified(self, headers: Mapping[str, str], body: bytes) -> Event | None:
        """None unless the provider signed these very bytes for this shop."""
