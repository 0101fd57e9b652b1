import gzip
import json
from copy import deepcopy
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

UNIT = "/purchase_units/@reference_id=='default'"
USD = {"currency_code": "USD", "value": "10.00"}
V1_AMOUNT = {"total": "10", "currency": "USD", "details": {"subtotal": "9", "tax": "1"}}
RICH_UNIT = {
    "reference_id": "default",
    "invoice_id": "A-1",
    "amount": {**USD, "breakdown": {"item_total": {**USD}}},
    "items": [{"name": "Hat", "quantity": "1", "unit_amount": {**USD}}],
    "payee": {"email_address": "a@example.com"},
    "shipping": {"name": {"full_name": "Ann"}},
}
RICH_TRANSACTION = {
    "amount": V1_AMOUNT,
    "invoice_number": "A-1",
    "item_list": {
        "items": [{"name": "Hat", "currency": "USD", "price": "9", "quantity": 1}],
        "shipping_address": {"line1": "2 High St", "city": "Leeds", "country_code": "GB"},
    },
}
V1_PATCH = [
    {"op": "replace", "path": "/transactions/0/amount", "value": V1_AMOUNT},
    {"op": "add", "path": "/transactions/0/item_list", "value": RICH_TRANSACTION["item_list"]},
    {"op": "add", "path": "/transactions/0/payee/email", "value": "a@example.com"},
    {"op": "remove", "path": "/transactions/0/item_list/shipping_address/city"},
]
ELIGIBILITY = {
    "purchase_units": [{"amount": USD}],
    "preferences": {
        "payment_source_constraint": {"constraint_type": "INCLUDE", "payment_sources": ["PAYPAL"]}
    },
}
PATCH = [
    {"op": "replace", "path": UNIT, "value": RICH_UNIT},
    {"op": "replace", "path": f"{UNIT}/items/0/name", "value": "Cap"},
    {"op": "remove", "path": f"{UNIT}/shipping/name"},
]
TRICKY = ["", "\ud800", "-0", "9" * 40, "JPY", "add", "remove", "/purchase_units", UNIT, 1e300]
TRICKY += [f"{UNIT}/{rest}" for rest in ("items/-", "items/9", "amount/value/0", "payee/email")]
VALUES = st.sampled_from(TRICKY) | st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("value"), inner),
    max_leaves=3,
)


def card_call(paypal, kind):
    body = paypal.card("4868719166101368", "AVS_CVV", name="Ann", experience_context={})
    if kind == "card create":
        return "POST", "/v2/checkout/orders", paypal.order_body() | body
    verb = "capture" if kind == "card capture" else "confirm-payment-source"
    return "POST", f"/v2/checkout/orders/{paypal.create()['id']}/{verb}", body


def hold_call(paypal, kind):
    version, _, verb = kind.split()
    if version == "v2":
        path = f"/v2/payments/authorizations/{paypal.hold()}"
        body = {"amount": USD, "final_capture": True, "invoice_id": "A-1"}
    else:
        path = f"/v1/payments/authorization/{paypal.v1_hold()}"
        body = {"amount": V1_AMOUNT, "is_final_capture": True, "invoice_number": "A-1"}
    paypal.wait(days=4)
    return "POST", f"{path}/{verb}", body


def valid_call(paypal, kind):
    if "card" in kind:
        return card_call(paypal, kind)
    if "hold" in kind:
        return hold_call(paypal, kind)
    if kind == "eligibility":
        return "POST", "/v2/payments/find-eligible-methods", ELIGIBILITY
    if kind == "v1 patch":
        return "PATCH", f"/v1/payments/payment/{paypal.approved_payment()}", V1_PATCH
    if kind == "create":
        source = {"paypal": {"experience_context": {"return_url": "http://shop.test/"}}}
        body = paypal.order_body(**RICH_UNIT) | {"payment_source": source}
        return "POST", "/v2/checkout/orders", body
    if kind == "patch":
        return "PATCH", f"/v2/checkout/orders/{paypal.approved_order()}", PATCH
    if kind == "capture":
        body = {"payment_source": {"paypal": {}}}
        return "POST", f"/v2/checkout/orders/{paypal.approved_order()}/capture", body
    if kind == "refund":
        body = {"amount": USD, "note_to_payer": "Sorry"}
        return "POST", f"/v2/payments/captures/{paypal.charge()}/refund", body
    if kind == "v1 create":
        return "POST", "/v1/payments/payment", paypal.payment_body(**RICH_TRANSACTION)
    if kind == "v1 refund":
        return "POST", f"/v1/payments/sale/{paypal.charge()}/refund", {"amount": V1_AMOUNT}
    payment = paypal.approved_payment()
    payer_id = paypal.twin.way_back(payment).values["payer_id"]
    body = {"payer_id": payer_id, "transactions": [{"amount": V1_AMOUNT}]}
    return "POST", f"/v1/payments/payment/{payment}/execute", body


KINDS = ["create", "patch", "capture", "refund", "v1 create", "v1 execute", "v1 refund"]
KINDS += ["card create", "card confirm", "card capture", "v1 patch", "eligibility"]
KINDS += [f"{api} hold {verb}" for api in ("v1", "v2") for verb in ("capture", "reauthorize")]


def places(holder):
    for key in list(holder) if isinstance(holder, dict) else range(len(holder)):
        yield holder, key
        if isinstance(holder[key], dict | list):
            yield from places(holder[key])


def read_back(paypal):
    paths = {"Orders v2": "/v2/checkout/orders", "Payments v1": "/v1/payments/payment"}
    results = [paypal.get(f"{paths[entry.api]}/{entry.id}") for entry in paypal.twin.payments()]
    assert all(result.status == 200 for result in results)
    return [result.json for result in results]


@pytest.mark.parametrize("kind", KINDS)
def test_the_bodies_are_valid_before_mutation(paypal, kind):
    assert paypal.send(*valid_call(paypal, kind), paypal_request_id="k").status in (200, 201, 204)


@settings(max_examples=800, derandomize=True, database=None, deadline=None)
@given(kind=st.sampled_from(KINDS), data=st.data())
def test_a_mutated_body_is_served_or_refused(new_paypal, kind, data):
    paypal = new_paypal()
    method, path, body = valid_call(paypal, kind)
    root = [deepcopy(body)]
    for value in data.draw(st.lists(VALUES, min_size=1, max_size=3)):
        choices = list(places(root))[::-1]
        holder, key = choices[data.draw(st.integers(0, len(choices) - 1))]
        holder[key] = value
    before = read_back(paypal)
    result = paypal.send(method, path, root[0], paypal_request_id="k")
    assert result.status // 100 in (2, 4) or result.answer.missing_api
    assert read_back(paypal) == before or result.status < 300


@pytest.mark.parametrize("kind", KINDS)
def test_every_field_survives_every_wrong_type(new_paypal, kind):
    count = len(list(places([valid_call(new_paypal(), kind)[2]])))
    for index, value in product(range(count), (None, True, 7, "\ud800", [], [[]], {}, {"a": 1})):
        paypal = new_paypal()
        method, path, body = valid_call(paypal, kind)
        root = [json.loads(json.dumps(body))]
        holder, key = list(places(root))[index]
        holder[key] = value
        result = paypal.send(method, path, root[0], paypal_request_id="k")
        assert result.status // 100 in (2, 4) or result.answer.missing_api
        read_back(paypal)


@pytest.mark.parametrize(
    ("body", "encoding"),
    [
        (b"{", None),
        (b'{"intent": "\xff"}', None),
        (b'{"intent": NaN}', None),
        (b'{"intent": 1e99999999999999999999}', None),
        (b"[" * 100_000, None),
        (b"{}", "gzip"),
        (gzip.compress(b'{"intent": "CAPTURE"}')[:15], "gzip"),
    ],
    ids=["cut", "not-utf-8", "nan", "huge", "deep", "not-gzip", "cut-gzip"],
)
def test_unreadable_bodies(paypal, body, encoding):
    refused = paypal.post("/v2/checkout/orders", body, content_encoding=encoding)
    assert refused.brief == (400, "MALFORMED_REQUEST_JSON")


def test_lone_surrogates_never_reach_the_history(paypal):
    paypal.create(invoice_id="A\ud800")
    assert paypal.entry.invoice == "A?"
    assert paypal.create("\ud800").answer.detail.startswith("?: ")
