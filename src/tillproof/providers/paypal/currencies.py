"""The currencies that PayPal takes."""

from decimal import Decimal

WHOLE_CURRENCIES = frozenset({"HUF", "JPY", "TWD"})
CURRENCIES = WHOLE_CURRENCIES | {
    *("AUD", "BRL", "CAD", "CHF", "CNY", "CZK", "DKK", "EUR", "GBP", "HKD", "ILS", "INR"),
    *("MXN", "MYR", "NOK", "NZD", "PHP", "PLN", "RUB", "SEK", "SGD", "THB", "USD"),
}


def smallest_amount(currency: str) -> Decimal:
    return Decimal(1) if currency in WHOLE_CURRENCIES else Decimal("0.01")
