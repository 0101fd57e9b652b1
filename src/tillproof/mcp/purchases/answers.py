"""Amounts are text. No field holds an order's id, since its approval address is made of that."""

from tillproof.mcp.answer import Answer


class Offer(Answer):
    sku: str
    name: str
    price: str
    unit: str
    """What a quantity of 1 buys."""
    description: str
    available: int | None
    """Null where the stock is not counted."""


class Found(Answer):
    currency: str
    products: list[Offer]
    catalogue_size: int


class Line(Answer):
    sku: str
    quantity: int
    name: str | None = None
    price: str | None = None
    """The catalogue's, until there is a quote."""


class Proposal(Answer):
    id: str
    state: str
    """Only `paid` means that it was bought."""
    meaning: str
    backend: str
    """`twin` or `sandbox`. Neither moves real money."""
    proposed_by: str
    need: str
    lines: list[Line]
    """As they now stand. The owner may have changed the quantities."""
    total: str | None
    currency: str
    expires_at: str | None
    """When an unpaid quote runs out."""
    approved_by: str | None
    capture_id: str | None
    refunded: str | None


class Proposals(Answer):
    proposals: list[Proposal]
    """Newest first."""
