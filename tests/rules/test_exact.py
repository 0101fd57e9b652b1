import pytest
from histories import BOTH, CAP, checkout, found, history, order, payment, seen

from tillproof.core.history import Step
from tillproof.rules.exact import exact


def judged(total, paid, *baskets, **pricing):
    end = seen(order(total=total), payment(amount=paid))
    return found(exact(history(checkout("p1", *baskets), end, **pricing)))


def test_the_receipt_names_both_sums():
    events = checkout("p0", BOTH), checkout(), seen(order(total="358"), payment(amount="58"))
    [violation] = exact(history(*events))
    assert violation.message == (
        "The buyer paid 58.00 EUR, and the shop marked an order of 358.00 EUR paid."
    )
    assert found([violation]) == [("stale-total", "300.00")]


@pytest.mark.parametrize(
    ("total", "paid", "expected"),
    [
        ("48.00", "48.00", []),
        ("58.00", "58.00", []),
        ("52.805", "52.80", []),
        ("52.805", "52.81", []),
        ("52.806", "52.80", [("rounding", "0.01")]),
        ("48.00", "48.00 MXN", [("total-not-sent", "48.00")]),
        ("40.00", "40.00", [("wrong-price", "8.00")]),
        ("40.00 USD", "40.00 USD", []),
    ],
)
def test_one_cap(total, paid, expected):
    assert judged(total, paid) == expected


def test_declared_figures_must_be_met_exactly():
    assert judged("58.00", "58.00", shipping="10") == []
    assert judged("68.00", "68.00", shipping="10") == [("wrong-price", "10.00")]
    assert judged("43.20", "43.20", discount_percent="10") == []


def test_any_basket_that_the_shop_may_hold_will_do():
    assert judged("48.00", "48.00", CAP, BOTH) == []
    assert judged("48.00", "48.00", BOTH) == [("wrong-price", "310.00")]


def test_the_basket_may_change_until_the_money_is_taken_and_not_after():
    shrink = Step(actor="buyer", action="remove", text="", baskets=(CAP,))
    end = seen(order(), payment())
    assert exact(history(checkout("p1", BOTH), shrink, end)) == []
    assert len(exact(history(checkout("p1", BOTH), end, shrink, end))) == 1


def test_an_overcharge_that_was_given_back_is_put_right():
    end = seen(order(), payment(amount="358.00", refunded="310.00"))
    assert exact(history(checkout(), end)) == []


def test_a_payment_that_is_offered_again_is_for_the_new_cart_unless_that_may_be_empty():
    end = seen(order(), payment())
    assert len(exact(history(checkout("p1", CAP), checkout("p1", BOTH), end))) == 1
    assert exact(history(checkout("p1", CAP), checkout("p1", (), BOTH), end)) == []
