"""What the shop sells, and what it costs."""

import os
from decimal import ROUND_HALF_UP, Decimal

CURRENCY = os.environ.get("CURRENCY", "EUR")
HOME = "DE"
"""The prices hold for this country's tax alone."""
TAX_PERCENT = 10
COUPONS = {"TEN": 10, "WELCOME": 25}
SINGLE_USE = {"WELCOME"}

SMALLEST = Decimal("1" if CURRENCY == "JPY" else "0.01")
NAMES = {
    "kettle": "Cast-iron kettle",
    "whisk": "Bamboo whisk",
    "bowl": "Tea bowl",
    "set": "茶道具一式 (tea ceremony set) with a Hagi-ware bowl, a hundred-prong bamboo whisk, a "
    "lacquered 棗 caddy and a silk 袱紗 cloth, in a paulownia box of 30 × 20 cm",
}
_MINOR_PRICES = {"kettle": 31000, "whisk": 2000, "bowl": 4995, "set": 18000}
PRICES = {sku: price * SMALLEST for sku, price in _MINOR_PRICES.items()}


def percent_of(amount: Decimal, percent: int) -> Decimal:
    return (amount * percent / 100).quantize(SMALLEST, ROUND_HALF_UP)
