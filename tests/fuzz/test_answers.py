"""What a shop answers: order rows, money, and the values that `save` takes out."""

import json
from decimal import Decimal
from fractions import Fraction
from types import SimpleNamespace

import pytest
from fuzz.mutating import changed, nested, seeded, spliced
from hypothesis import example, given
from hypothesis import strategies as st
from support import club

from tillproof.core.durations import parse_duration, written
from tillproof.core.errors import InputError, ReaderError
from tillproof.core.history import Order, Standing
from tillproof.core.money import Money
from tillproof.engine import load_shop
from tillproof.shop.extraction import check_expression, extract, parse_json
from tillproof.shop.readers.rows import to_orders
from tillproof.shop.templates import fill_url

DIGITS = {"EUR": 2, "JPY": 0, "KWD": 3}
CURRENCY = st.sampled_from(sorted(DIGITS))
ROW = {"id": 7, "status": "paid", "total": "5.90", "currency": "EUR", "refunded": 0, "effects": 1}
COLUMN = st.sampled_from([*ROW, "payment", "_id", "ID", "Total", "", "a[", "$"])
ODD = [None, True, "", "NaN", "sNaN", "-Infinity", "1e999999999", "1e21", "1,5", "-0", "٥", b"\xff"]  # noqa: RUF001
ODD += [Decimal("1e999999999"), Decimal("NaN"), float("inf"), float("nan"), 10**30, b"1", "kwd"]


@pytest.fixture(scope="module")
def shops(tmp_path_factory):
    return [
        load_shop(club(tmp_path_factory.mktemp("club"), ("paid =", f"{more}\npaid =")))
        for more in ("", "minor_units = true", 'fields = { payment = "$[", effects = "$..a" }')
    ]


@seeded(250)
@given(
    changed(ROW, nested(st.sampled_from(ODD) | st.floats() | st.text(max_size=3), COLUMN), COLUMN)
)
@example(ROW | {"effects": Decimal("1e999999999")})
@example(ROW | {"effects": float("inf")})
def test_a_row_is_an_order_that_can_be_stored_or_its_fault_is_named(shops, row):
    for shop in shops:
        try:
            (order,) = to_orders([row], shop, "buyer")
        except ReaderError as error:
            assert ", orders." in error.message
        else:
            assert Order.model_validate_json(order.model_dump_json()) == order
            assert str(order.total).endswith(order.total.currency)


@seeded(120)
@given(st.integers(0, 10**11), CURRENCY, st.sampled_from([str, float, Decimal]))
def test_a_total_is_the_same_however_the_shop_keeps_it(shops, minor, currency, kind):
    major = Decimal(minor).scaleb(-DIGITS[currency])
    for shop, total in zip(shops, (major, minor), strict=False):
        row = ROW | {"total": kind(total), "refunded": kind(-total), "currency": currency.lower()}
        (order,) = to_orders([row], shop, "buyer")
        assert (order.standing, order.refunded) == (Standing.PAID, major)
        assert str(order.total) == f"{major} {currency}"


@seeded(100)
@given(st.integers(0, 10**17), st.integers(-(10**6), 10**6), CURRENCY)
def test_money_rounds_and_agrees_as_fractions_do(millionths, gap, currency):
    unit, exact = Fraction(1, 10 ** DIGITS[currency]), Fraction(millionths, 10**6)
    money = Money(amount=Decimal(millionths).scaleb(-6), currency=currency)
    assert money.rounded() == (exact / unit + Fraction(1, 2)) // 1 * unit
    other = money.with_amount(money.amount + Decimal(gap).scaleb(-6))
    agree = abs(Fraction(gap, 10**6)) <= unit / 2
    assert (money.agrees_with(other), other.agrees_with(money)) == (agree, agree)


@seeded(60)
@given(st.lists(st.sampled_from([*"0159smhdw .-٥", "9" * 9])).map("".join))  # noqa: RUF001
def test_a_duration_is_within_its_bounds_or_refused(text):
    try:
        seconds = parse_duration(text, "--every", 1, 10**6)
    except InputError as error:
        assert error.message.startswith("--every")
    else:
        assert 0.95 * seconds <= parse_duration(written(seconds), "", 1, 10**6) <= seconds <= 10**6


def page(text):
    return SimpleNamespace(text=text, headers=[{"location": "/a"}], cookies={})


EXPRESSIONS = [
    "json:a.0.b",
    "json:$.a[?(@.b > 1)].b",
    "json:$..b",
    "css:a[b=c]@b",
    r"regex:b\W+(\d)",
]
PIECE = st.sampled_from([*'[]{}()"\\$.*?@:,-<>=\0 ', "1e999999999", "\\ud800", "NaN", "9" * 5000])
ANSWERS = ['{"a": [{"b": 2, "c": "d"}]}', '{"a": [{"b": "x"}]}', "<p><a b=c>b: 1</a>"]


def maybe_spliced(texts):
    return st.sampled_from(texts).flatmap(lambda text: st.just(text) | spliced(text, PIECE))


@seeded(250)
@given(maybe_spliced(EXPRESSIONS), maybe_spliced(ANSWERS))
@example("json:a", r'{"a": "cut \ud83d"}')
@example("json:$..b", '{"a":' * 150 + "1" + "}" * 150)
@example("json:a", '{"a":' * 900 + "1" + "}" * 900)
@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_an_expression_that_loads_gives_a_value_that_can_be_sent_or_none(expression, answer):
    try:
        check_expression(expression)
    except ValueError as error:
        assert repr(expression) in error.args[0]
    else:
        assert fill_url("/{saved}", {"saved": extract(expression, page(answer))}).count("/") == 1


@seeded(60)
@given(st.text(st.characters() | st.sampled_from("\\ud83😀")), st.sampled_from(["", "\ufeff"]))
def test_text_comes_out_of_json_as_it_went_in(text, mark):
    whole = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    assert parse_json(mark + json.dumps([text])) == [whole]
