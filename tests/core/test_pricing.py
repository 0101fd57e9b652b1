from decimal import Decimal

import pytest

from tillproof.core.pricing import Pricing


def totals(quantity, price="49.95", currency="EUR", **declared):
    pricing = Pricing(currency=currency, prices={"a": price}, **declared)
    return sorted(map(str, pricing.totals((("a", quantity),))))


@pytest.mark.parametrize(
    ("quantity", "declared", "expected"),
    [
        (1, {}, []),
        (1, {"tax_percent": "19"}, ["59.44"]),
        (1, {"tax_percent": "10"}, ["54.95"]),
        (1, {"tax_percent": "10", "tax_rounding": "down"}, ["54.94"]),
        (3, {"tax_percent": "10"}, ["164.83", "164.84", "164.85"]),
        (1, {"shipping": "5", "free_shipping_from": "99.90"}, ["54.95"]),
        (2, {"shipping": "5", "free_shipping_from": "99.90"}, ["99.90"]),
        (1, {"shipping": "5", "tax_percent": "20", "tax_on_shipping": True}, ["65.94"]),
        (1, {"tax_percent": "0", "discount_percent": "10"}, ["44.95", "44.96"]),
        (2, {"tax_percent": "19", "basket_totals": [([("a", 2)], "90.00")]}, ["90.00"]),
        (1, {"tax_percent": "8", "price": "1999", "currency": "JPY"}, ["2159"]),
    ],
)
def test_every_honest_rounding_is_a_right_total(quantity, declared, expected):
    assert totals(quantity, **declared) == expected


def test_with_nothing_declared_the_listed_price_is_a_floor():
    pricing, basket = Pricing(currency="EUR", prices={"a": "49.95"}), (("a", 2),)
    assert pricing.allows(basket, Decimal("120"))
    assert pricing.allows(basket, Decimal("99.90"))
    assert not pricing.allows(basket, Decimal("99.89"))
