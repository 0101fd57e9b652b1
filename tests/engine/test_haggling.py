"""A buyer lowers the total that the shop's page sends back."""

from decimal import Decimal

import pytest
from support import prove_club, quirk

from tillproof.engine.haggling import lowered

SENDS_IT_BACK = (
    ('"{quantity}" } } }]', '"{quantity}" } }, save = { total = "json:total" } }]'),
    ('{ post = "/checkout" }', '{ post = "/checkout", json = { total = "{total}" } }'),
)


@pytest.mark.parametrize(
    ("name", "value", "sent"),
    [
        ("total", "49.95", "4.99"),
        ("grandTotal", "1200,50", "120,05"),
        ("amount_cents", 4995, 499),
        ("price", Decimal("20.00"), Decimal("2.00")),
        ("amount", "1", "1"),
        ("total", "€49.95", "€49.95"),
        ("price_id", "4995", "4995"),
        ("checksum", "4995", "4995"),
    ],
)
def test_only_a_sum_is_lowered_and_it_keeps_its_form(name, value, sent):
    assert repr(lowered(name, value)) == repr(sent)


def test_a_shop_that_trusts_the_total_fails(tmp_path):
    proof = prove_club(tmp_path, *SENDS_IT_BACK, quirk("trusts-the-page"), only="total-lowered")
    [violation] = proof.result("total-lowered")["violations"]
    assert (violation["cause"], violation["amount"]) == ("wrong-price", "108.00")
    assert "changed the page's total from 120.00 to 12.00" in proof.output


def test_a_shop_that_refuses_it_passes(tmp_path):
    proof = prove_club(tmp_path, *SENDS_IT_BACK, only="total-lowered")
    assert proof.verdicts == {"total-lowered": "pass"}, proof.output
