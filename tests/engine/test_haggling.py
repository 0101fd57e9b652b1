"""A buyer lowers the total that the shop's page sends back."""

from decimal import Decimal

import pytest
from histories import money
from support import prove_club, quirk

from tillproof.engine.haggling import lowered, sums_sent_back
from tillproof.shop.file.schema import Actions

SENDS_IT_BACK = (
    ('"{quantity}" } } }]', '"{quantity}" } }, save = { total = "json:total" } }]'),
    ('{ post = "/checkout" }', '{ post = "/checkout", json = { total = "{total}" } }'),
)


@pytest.mark.parametrize(
    ("value", "sent"),
    [
        ("49.95", "4.99"),
        ("59,50", "5,95"),
        (4995, 499),
        (Decimal("50.00"), Decimal("5.00")),
        ("21", "21"),
        ("700", "700"),
        ("€49.95", "€49.95"),
    ],
)
def test_only_a_sum_near_the_price_is_lowered_and_it_keeps_its_form(value, sent):
    assert repr(lowered(value, money("49.95"))) == repr(sent)


def test_a_sum_is_known_by_its_name_and_must_be_sent_back():
    names = ("grandTotal", "amount2", "amount_cents", "total", "total_id", "checksum")
    form = {name: f"{{{name}}}" for name in names if name != "total"}
    add = {"post": "/cart", "save": {name: f"json:{name}" for name in names}}
    actions = Actions.model_validate({"add": [add], "checkout": [{"post": "/pay", "form": form}]})
    assert sums_sent_back(actions) == {"grandTotal", "amount2", "amount_cents"}


def test_a_shop_that_trusts_the_total_fails(tmp_path):
    proof = prove_club(tmp_path, *SENDS_IT_BACK, quirk("trusts-the-page"), only="total-lowered")
    [violation] = proof.result("total-lowered")["violations"]
    assert (violation["cause"], violation["amount"]) == ("wrong-price", "108.00")
    assert "changed the page's total from 120.00 to 12.00" in proof.output


def test_a_shop_that_refuses_it_passes(tmp_path):
    proof = prove_club(tmp_path, *SENDS_IT_BACK, only="total-lowered")
    assert proof.verdicts == {"total-lowered": "pass"}, proof.output
