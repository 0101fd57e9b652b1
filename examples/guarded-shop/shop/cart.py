"""A visitor's cart. Its id is the purchase's reference, so one cart pays once."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from decimal import Decimal

from tillproof.guard import Commitment, InvalidError, Item

from . import goods
from .tables import carts
from .till import guard, is_spent

MOST_OF_ONE = 999


@dataclass
class Cart:
    id: str = field(default_factory=secrets.token_urlsafe)
    lines: dict[str, int] = field(default_factory=dict)
    coupon: str = ""

    def set(self, sku: str, quantity: int) -> None:
        if sku not in goods.PRICES or not 0 <= quantity <= MOST_OF_ONE:
            raise InvalidError(f"Choose one of our products, and up to {MOST_OF_ONE} of it.")
        self.lines = {name: n for name, n in (self.lines | {sku: quantity}).items() if n}

    def quote(self, email: str) -> Commitment:
        if not self.lines:
            raise InvalidError("Your cart is empty.")
        items = [Item(sku, goods.NAMES[sku], goods.PRICES[sku], n) for sku, n in self.lines.items()]
        worth = sum((goods.PRICES[sku] * n for sku, n in self.lines.items()), Decimal(0))
        discount = goods.percent_of(worth, goods.COUPONS.get(self.coupon, 0))
        return guard.quote(
            email,
            items,
            discount=discount,
            tax=goods.percent_of(worth - discount, goods.TAX_PERCENT),
            countries=[goods.HOME],
            intent="authorize" if os.environ.get("INTENT") == "authorize" else "capture",
            reference=self.id,
            details={"coupon": self.coupon},
        )


@contextmanager
def editing(cart_id: str) -> Iterator[Cart]:
    """A cart that has been paid for is gone, and the visitor gets a new one."""
    with guard.transaction() as connection:
        row = connection.execute(carts.select().where(carts.c.id == cart_id)).first()
        cart = Cart(row.id, dict(row.lines), row.coupon) if row else Cart()
        before = asdict(cart)
        yield cart
        if cart.coupon and is_spent(connection, cart.coupon):
            cart.coupon = ""
        if asdict(cart) != before:
            write = carts.update().where(carts.c.id == cart.id) if row else carts.insert()
            connection.execute(write.values(asdict(cart)))


def load(cart_id: str) -> Cart:
    with editing(cart_id) as cart:
        return cart
