"""What a person agrees to when they approve a purchase."""

import hashlib
import json
from datetime import UTC, datetime
from decimal import Decimal
from typing import Literal

from tillproof.core.money import Money
from tillproof.core.record import Record

Intent = Literal["capture", "authorize"]
_SHORT_NAME_BYTES = 127


class Line(Record):
    sku: str
    name: str
    price: Decimal
    quantity: int

    @property
    def amount(self) -> Decimal:
        return self.price * self.quantity

    @property
    def short_name(self) -> str:
        """As much of the name as a provider takes."""
        return self.name.encode(errors="replace")[:_SHORT_NAME_BYTES].decode(errors="ignore")


class Terms(Record):
    id: str
    """It is the invoice id at the provider, too."""
    buyer: str
    merchant: str
    items: tuple[Line, ...]
    tax: Decimal
    shipping: Decimal
    discount: Decimal
    currency: str
    intent: Intent
    expires_at: datetime
    countries: tuple[str, ...]
    """Where the goods may go at this price. Empty means anywhere."""
    budget: str | None
    reference: str | None
    details: dict[str, str]

    @property
    def goods(self) -> Decimal:
        return sum((line.amount for line in self.items), Decimal(0))

    @property
    def amount(self) -> Decimal:
        return self.goods + self.tax + self.shipping - self.discount

    @property
    def total(self) -> Money:
        return Money(amount=self.amount, currency=self.currency)

    @property
    def fingerprint(self) -> str:
        # Stored approvals hold this, so what goes into it must never change.
        fixed = [self.id, self.expires_at.astimezone(UTC).isoformat(), *self.substance]
        return hashlib.sha256(json.dumps(fixed, sort_keys=True).encode()).hexdigest()

    @property
    def substance(self) -> list[object]:
        """Equal for two quotes of one purchase, whenever each was made."""
        items = [[line.sku, line.name, str(line.price), line.quantity] for line in self.items]
        sums = [str(each) for each in (self.tax, self.shipping, self.discount, self.amount)]
        parties = [self.buyer, self.merchant]
        bounds = [list(self.countries), self.budget, self.reference, self.details]
        return [*parties, items, *sums, self.currency, self.intent, *bounds]
