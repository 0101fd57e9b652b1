"""What the shop sells, and what a cart of it costs."""

from dataclasses import dataclass

CURRENCY = "EUR"
TAX_PERCENT = 10

Cart = dict[str, int]


@dataclass(frozen=True)
class Product:
    name: str
    blurb: str
    cents: int


PRODUCTS = {
    "boot": Product("Walking boots", "Leather, welted, good for twenty winters.", 31000),
    "cap": Product("Canvas cap", "Five panels and a short peak.", 2000),
    "scarf": Product("Wool scarf", "Two metres of lambswool.", 4995),
}


def net_cents(cart: Cart) -> int:
    return sum(PRODUCTS[sku].cents * quantity for sku, quantity in cart.items())


def total_cents(cart: Cart) -> int:
    return (net_cents(cart) * (100 + TAX_PERCENT) + 50) // 100


def written(cents: int) -> str:
    whole, part = divmod(abs(cents), 100)
    return f"{'-' if cents < 0 else ''}{whole}.{part:02}"
