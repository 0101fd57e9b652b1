import pytest


def usd(value):
    return {"currency_code": "USD", "value": value}


def itemised(total, item, **parts):
    breakdown = {name: usd(value) for name, value in parts.items()}
    items = [{"name": "Hat", "quantity": 2, "unit_amount": usd("5"), **item}]
    return {"amount": {**usd(total), "breakdown": breakdown}, "items": items}


@pytest.mark.parametrize(
    ("value", "currency", "shown"),
    [
        (42.42, "EUR", "42.42"),
        (42, "usd", "42.00"),
        ("17.5", "USD", "17.50"),
        (".5", "USD", "0.50"),
        ("1000", "JPY", "1000"),
        ("999999999999999.99", "USD", "999999999999999.99"),
    ],
)
def test_accepted_amounts(paypal, value, currency, shown):
    amount = paypal.unit(paypal.create(value, currency)["id"])["amount"]
    assert amount == {"currency_code": currency.upper(), "value": shown}


@pytest.mark.parametrize(
    ("value", "currency", "status", "issue"),
    [
        (3 * 49.95, "USD", 422, "DECIMAL_PRECISION"),
        ("10.005", "USD", 422, "DECIMAL_PRECISION"),
        ("10.50", "JPY", 422, "DECIMALS_NOT_SUPPORTED"),
        ("10.00", "HUF", 422, "DECIMALS_NOT_SUPPORTED"),
        ("0.00", "USD", 422, "CANNOT_BE_ZERO_OR_NEGATIVE"),
        (-1, "USD", 422, "CANNOT_BE_ZERO_OR_NEGATIVE"),
        ("1" + "0" * 15, "USD", 422, "MAX_VALUE_EXCEEDED"),
        ("1,000.00", "USD", 400, "INVALID_PARAMETER_SYNTAX"),
        ("NaN", "USD", 400, "INVALID_PARAMETER_SYNTAX"),
        (None, "USD", 400, "MISSING_REQUIRED_PARAMETER"),
    ],
)
def test_refused_amounts(paypal, value, currency, status, issue):
    refused = paypal.create(value, currency)
    assert (*refused.brief, refused.answer.bad_amount) == (status, issue, True)


def test_an_unknown_currency_is_not_a_bad_sum(paypal):
    refused = paypal.create(currency="XYZ")
    assert (*refused.brief, refused.answer.bad_amount) == (422, "INVALID_CURRENCY_CODE", False)


@pytest.mark.parametrize(
    ("unit", "issue"),
    [
        (itemised("11", {}, item_total="10", shipping="3", discount="2", handling="-0.00"), None),
        (itemised("12", {"tax": usd("1")}, item_total="10", tax_total="2"), None),
        (itemised("12", {"tax": None, "sku": ""}, item_total="10", tax_total="2"), None),
        (itemised("11", {}, item_total="10"), "AMOUNT_MISMATCH"),
        (itemised("11", {}, item_total="11"), "ITEM_TOTAL_MISMATCH"),
        (itemised("10", {}), "ITEM_TOTAL_REQUIRED"),
        (itemised("11", {"tax": usd("1")}, item_total="10", tax_total="1"), "TAX_TOTAL_MISMATCH"),
        (itemised("10", {"tax": usd("1")}, item_total="10"), "TAX_TOTAL_REQUIRED"),
        (itemised("9", {}, item_total="10", discount="-1"), "CANNOT_BE_NEGATIVE"),
        (itemised("10", {"quantity": 0}, item_total="10"), "INVALID_PARAMETER_SYNTAX"),
        (itemised("10", {"tax": {"currency_code": "EUR", "value": 0}}), "MULTI_CURRENCY_ORDER"),
    ],
)
def test_breakdowns(paypal, unit, issue):
    answer = paypal.create(**unit).answer
    assert (answer.code, answer.bad_amount) == (issue, issue is not None)


def test_a_refusal_names_the_field_and_echoes_the_value(paypal):
    [detail] = paypal.create(**itemised("11", {}, item_total="11"))["details"]
    field = "/purchase_units/@reference_id=='default'/amount/breakdown/item_total/value"
    assert (detail["field"], detail["value"]) == (field, "11")


def test_a_captured_breakdown_gains_zeros(paypal):
    paypal.charge(**itemised("10", {}, item_total="10"))
    zeros = dict.fromkeys(("handling", "insurance", "shipping_discount", "tax_total"), usd("0.00"))
    breakdown = paypal.unit(paypal.entry.id)["amount"]["breakdown"]
    assert breakdown == {"item_total": usd("10.00"), **zeros}
