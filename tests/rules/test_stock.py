from decimal import Decimal

import pytest
from histories import BOTH, CAP, checkout, found, history, order, payment, seen

from tillproof.core.history import Expectations, Mail, Step, StockCount
from tillproof.rules import judge

RESTOCK = Step(actor="merchant", action="restock", text="")
OTHER = checkout("p2", buyer="other")
BOTH_PAID = seen(order(), order(id="o2", buyer="other"), payment(), payment(id="p2"))


def caps(count):
    return StockCount(levels={"cap": count})


def judged(*events, **expects):
    whole = history(*events, coupons={"ONCE": Decimal(25)})
    return judge(
        whole.model_copy(update={"expects": Expectations(**{"counted": ["cap"], **expects})})
    )


@pytest.mark.parametrize(("left", "expected"), [(9, []), (8, ["48.00"]), (10, ["48.00"])])
def test_a_sale_takes_its_goods_once(left, expected):
    judgement = judged(caps(10), checkout(), seen(order(), payment()), caps(left))
    assert found(judgement.violations) == [("stock-drift", amount) for amount in expected]


def test_a_product_whose_stock_never_moves_is_not_counted():
    assert judged(caps(10), checkout(), seen(order(), payment()), counted=[]).verdict == "pass"


@pytest.mark.parametrize("left", [9, 10])
def test_refunded_goods_may_come_back_or_not(left):
    end = seen(order(refunded="48"), payment(refunded="48"))
    assert judged(caps(10), checkout(), end, caps(left)).verdict == "pass"


@pytest.mark.parametrize(
    ("held_by", "verdict", "warnings"),
    [(None, "pass", 1), (["unpaid"], "pass", 0), ([], "fail", 0)],
)
def test_the_file_says_whether_an_unpaid_order_may_hold_stock(held_by, verdict, warnings):
    end = seen(order("unpaid"), payment("created"))
    judgement = judged(caps(10), checkout(), end, caps(9), stock_held_by=held_by)
    assert (judgement.verdict, len(judgement.warnings)) == (verdict, warnings)


def boots(count):
    return StockCount(levels={"cap": 10, "boot": count})


GROWN = Step(actor="buyer", action="add", text="", baskets=(CAP, BOTH), wanted=BOTH)
SOLD_BOTH = StockCount(levels={"cap": 9, "boot": 4})


@pytest.mark.parametrize(
    ("boots_after_adding", "total", "others", "expected"),
    [
        (5, "48.00", [], [("stale-total", "310.00")]),
        (4, "48.00", [], []),
        (5, "358.00", [], []),
        (5, "250.00", [], []),
        (5, "48.00", [order("unpaid", id="o2", total="358.00")], []),
    ],
    ids=["shipped", "reserved for the cart", "paid for", "discounted", "held by another order"],
)
def test_goods_added_later_do_not_leave_with_the_smaller_payment(
    boots_after_adding, total, others, expected
):
    end = seen(order(total=total), *others, payment(amount=total))
    events = (boots(5), checkout(), GROWN, boots(boots_after_adding), end, SOLD_BOTH)
    assert found(judged(*events).violations) == expected


def test_a_basket_that_was_checked_out_may_have_an_undeclared_discount():
    again = checkout("p1", BOTH, CAP)
    events = (boots(5), checkout("p0"), GROWN, again, boots(5), seen(order(), payment()), SOLD_BOTH)
    assert judged(*events).verdict == "pass"


def test_the_last_unit_is_sold_once():
    events = (caps(50), RESTOCK, caps(1), checkout(), OTHER, BOTH_PAID, caps(0))
    assert found(judged(*events).violations) == [("oversold", "48.00")]
    assert judged(*events, rules_off=["stock"]).verdict == "pass"


@pytest.mark.parametrize(("second", "expected"), [("48.00", []), ("36.00", ["12.00"])])
def test_a_single_use_coupon_lowers_one_order(second, expected):
    steps = (step.model_copy(update={"coupon": "ONCE"}) for step in (checkout(), OTHER))
    end = seen(
        order(total="36.00"),
        order(id="o2", buyer="other", total=second),
        payment(amount="36.00"),
        payment(id="p2", amount=second),
    )
    violations = judged(*steps, end, single_use=["ONCE"]).violations
    assert found(violations) == [("coupon-reused", amount) for amount in expected]


def test_a_coupon_takes_off_no_more_than_its_share():
    step = checkout().model_copy(update={"coupon": "ONCE"})
    end = seen(order(total="27.00"), payment(amount="27.00"))
    assert [violation.rule for violation in judged(step, end).violations] == ["exact"]


@pytest.mark.parametrize(("sent", "verdict"), [("a", "pass"), ("abb", "pass"), ("aa", "fail")])
def test_only_the_mail_of_a_plain_purchase_is_counted(sent, verdict):
    mails = (Mail(buyer="buyer", subject="Thanks", likeness=likeness) for likeness in sent)
    early = Mail(buyer="buyer", subject="Thanks", likeness="a")
    events = (checkout(), early, Step(actor="buyer", action="approve", text=""), *mails)
    assert judged(*events, seen(order(), payment()), mail={"a": 1}).verdict == verdict


def test_goods_need_not_come_back_with_a_reversal():
    end = seen(order("unpaid"), payment(refunded="48"))
    events = (caps(10), checkout(), seen(order(), payment()), end, caps(9))
    assert judged(*events, stock_held_by=[]).verdict == "pass"


def test_a_coupon_may_be_added_to_a_discount():
    step = checkout().model_copy(update={"coupon": "TEN"})
    end = seen(order(total="38.40"), payment(amount="38.40"))
    assert judge(history(step, end, coupons={"TEN": 10}, discount_percent=10)).verdict == "pass"
