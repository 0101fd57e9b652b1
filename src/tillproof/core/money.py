"""Amounts of money, always as decimals."""

from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache

from tillproof.core.record import Record

_MINOR_DIGITS = {
    **dict.fromkeys(("BIF", "CLP", "DJF", "GNF", "ISK", "JPY", "KMF", "KRW", "PYG"), 0),
    **dict.fromkeys(("RWF", "UGX", "VND", "VUV", "XAF", "XOF", "XPF"), 0),
    **dict.fromkeys(("BHD", "IQD", "JOD", "KWD", "LYD", "OMR", "TND"), 3),
}


@lru_cache
def minor_unit(currency: str) -> Decimal:
    """The smallest amount of a currency under ISO 4217, such as 0.01."""
    return Decimal(1).scaleb(-_MINOR_DIGITS.get(currency, 2))


class Money(Record):
    amount: Decimal
    currency: str

    def rounded(self) -> Decimal:
        return self.amount.quantize(minor_unit(self.currency), ROUND_HALF_UP)

    def agrees_with(self, other: "Money") -> bool:
        """Equal once rounded either way: some shops store totals with more digits than exist."""
        gap = abs(self.amount - other.amount)
        return self.currency == other.currency and gap <= minor_unit(self.currency) / 2

    def with_amount(self, amount: Decimal) -> "Money":
        return Money(amount=amount, currency=self.currency)

    def __str__(self) -> str:
        return f"{self.rounded()} {self.currency}"
