import pytest

UNIT = "/purchase_units/@reference_id=='default'"


def usd(value):
    return {"currency_code": "USD", "value": value}


def op(verb, path, value=None):
    return {"op": verb, "path": path, "value": value}


@pytest.mark.parametrize(
    ("operation", "name", "expected"),
    [
        (op("replace", f"{UNIT}/amount", usd(7.5)), "amount", usd("7.50")),
        (op("replace", f"{UNIT}/amount/value", "8"), "amount", usd("8.00")),
        (op("replace", "/purchase_units/0/amount", usd("9")), "amount", usd("9.00")),
        (op("replace", UNIT, {"amount": usd("5")}), "amount", usd("5.00")),
        (op("replace", "/purchase_units", [{"amount": usd("6")}]), "amount", usd("6.00")),
        (op("add", f"{UNIT}/invoice_id", "A-1"), "invoice_id", "A-1"),
        (op("replace", f"{UNIT}/description", "d" * 200), "description", "d" * 127),
        (op("remove", f"{UNIT}/custom_id"), "custom_id", None),
        (op("add", f"{UNIT}/supplementary_data/card", {}), "supplementary_data", {"card": {}}),
        (op("add", "/payer", {"email_address": "a@example.com"}), "custom_id", "7"),
    ],
)
def test_an_approved_order_can_change(paypal, operation, name, expected):
    order = paypal.approved_order(custom_id="7")
    patched = paypal.patch(order, operation)
    assert (patched.status, patched.answer.response.body) == (204, b"")
    assert paypal.unit(order).get(name) == expected
    assert paypal.capture(order).status == 201


def test_a_replaced_unit_keeps_its_reference_and_a_new_one_is_added(paypal):
    order = paypal.create(reference_id="it's")["id"]
    paypal.patch(
        order,
        op("replace", "/purchase_units/@reference_id=='it's'", {"amount": usd("5")}),
        op("add", "/purchase_units/@reference_id=='b'", {"amount": usd("6")}),
    )
    assert [unit["reference_id"] for unit in paypal.order(order)["purchase_units"]] == ["it's", "b"]
    assert str(paypal.entry.amount) == "11.00 USD"


def test_the_payee_and_the_buyers_address_can_change(paypal):
    order = paypal.approved_order()
    paypal.patch(
        order,
        op("replace", f"{UNIT}/payee/email_address", "other@example.com"),
        op("replace", f"{UNIT}/shipping/address/postal_code", "10001"),
    )
    unit = paypal.unit(order)
    assert unit["payee"]["email_address"] == "other@example.com"
    assert unit["shipping"]["address"]["postal_code"] == "10001"


@pytest.mark.parametrize(
    ("operation", "expected"),
    [
        (op("replace", "/status", "COMPLETED"), (422, "NOT_PATCHABLE")),
        (op("replace", f"{UNIT}/reference_id", "x"), (422, "NOT_PATCHABLE")),
        (op("replace", "intent", "CAPTURE"), (422, "INVALID_JSON_POINTER_FORMAT")),
        (op("remove", "/purchase_units/@reference_id=='x'/items"), (422, "REFERENCE_ID_NOT_FOUND")),
        (op("replace", f"{UNIT}/amount", usd("1.005")), (422, "DECIMAL_PRECISION")),
        (op("replace", f"{UNIT}/amount"), (422, "PATCH_VALUE_REQUIRED")),
        (op("remove", None), (422, "PATCH_PATH_REQUIRED")),
        (op("remove", f"{UNIT}/description"), (400, "INVALID_PATCH_OPERATION")),
        (op("remove", UNIT), (400, "INVALID_PATCH_OPERATION")),
        (op("merge", f"{UNIT}/amount", 1), (400, "INVALID_PARAMETER_VALUE")),
    ],
)
def test_one_refused_operation_undoes_them_all(paypal, operation, expected):
    order = paypal.create()["id"]
    before = paypal.order(order).json
    assert paypal.patch(order, op("add", f"{UNIT}/custom_id", "7"), operation).brief == expected
    assert paypal.order(order).json == before


def test_a_completed_order_cannot_change(paypal):
    paypal.charge()
    refused = paypal.patch(paypal.entry.id, op("add", f"{UNIT}/custom_id", "7"))
    assert refused.brief == (422, "ORDER_ALREADY_COMPLETED")


@pytest.mark.parametrize(("cure", "kept"), [("approve", "23.01 USD"), ("lower", "23.00 USD")])
def test_raising_the_amount_too_far_needs_the_buyer_again(paypal, cure, kept):
    order = paypal.approved_order()
    assert paypal.patch(order, op("replace", f"{UNIT}/amount", usd("23.01"))).status == 204
    refused = paypal.capture(order)
    assert (*refused.brief, refused.rels[0]) == (422, "PAYER_ACTION_REQUIRED", "payer-action")
    if cure == "approve":
        paypal.approve(order)
    else:
        paypal.patch(order, op("replace", f"{UNIT}/amount", usd("23.00")))
    assert paypal.capture(order).status == 201
    assert str(paypal.entry.kept) == kept
