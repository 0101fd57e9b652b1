"""Discovers one product's whole way to the payment step, and how a few others are added."""

import secrets
from dataclasses import dataclass
from decimal import Decimal
from itertools import combinations

from tillproof.engine.events import Emit, Notice, Working
from tillproof.engine.stage import Stage
from tillproof.learn.adviser import Adviser
from tillproof.learn.discovery import discover
from tillproof.learn.drafting.buying.goods import products_of
from tillproof.learn.path import Access, Buyer, CheckoutPath, Known
from tillproof.learn.route.memory import Memory
from tillproof.learn.route.shopping import Shopping
from tillproof.learn.route.trail import Trail
from tillproof.learn.visit.setback import Setback
from tillproof.learn.visit.visiting import Visits

_PRODUCTS = 3
_MOST_PRODUCTS = 6


@dataclass(frozen=True)
class Found:
    paths: list[CheckoutPath]
    """One for each product."""
    signs_up: bool


def find_paths(stage: Stage, page: str, adviser: Adviser | None, emit: Emit) -> Found:
    site = stage.shop.site
    url, access = site.resolve(page) or site.url, Access(timeout_s=site.timeout_s)
    emit(Working("Finding a product, and the way to pay"))
    buyer = Buyer(email=f"buyer{secrets.token_hex(6)}@example.com")
    found = discover(url, buyer=buyer, access=access, adviser=adviser, chromium=stage.chromium)
    # Every buyer of a proof is new, and so must sign up where the shop demands it.
    first = found.path.model_copy(update={"steps": found.with_sign_up or found.path.steps})
    paths = [first]
    emit(Working("Finding more products"))
    with Visits(first.url, access, stage.chromium) as visits:
        # Many scenarios need a cheap product and a dear one, and some a price with cents.
        while len(paths) < (_PRODUCTS if _variety(paths) == (True, True) else _MOST_PRODUCTS):
            taken = [path.product.name for path in paths]
            try:
                with visits.visit({}, Known(), patient=True) as stepper:
                    shopping = Shopping(Trail(stepper, Memory(()), lambda _text: None), adviser)
                    basket = shopping.fill_the_basket(avoid=taken)
            except Setback:
                break
            if basket.product.name in taken:
                break
            steps = first.steps.model_copy(update={"add": basket.add})
            paths.append(first.model_copy(update={"product": basket.product, "steps": steps}))
    choices = ([first, *others] for others in combinations(paths[1:], _PRODUCTS - 1))
    paths = max(choices, key=_variety, default=paths)
    names = ", ".join(path.product.name[:40] for path in paths)
    emit(Notice(f"Found the way to the payment step, and these products: {names}."))
    return Found(paths, found.with_sign_up is not None)


def _variety(paths: list[CheckoutPath]) -> tuple[bool, bool]:
    prices = {Decimal(product["price"] or 0) for product in products_of(paths)}
    return len(prices) > 1, any(price % 1 for price in prices)
