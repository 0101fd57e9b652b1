import gzip
import json
import re

import pytest

ORDERS = "/v2/checkout/orders"
UNIT = {"amount": {"currency_code": "USD", "value": "20.00"}}


def test_create_answers_minimally_unless_asked(paypal):
    created = paypal.create()
    assert (created.status, created["status"]) == (201, "CREATED")
    assert set(created.json) == {"id", "status", "links"}
    assert re.fullmatch("[0-9A-Z]{17}", created["id"])
    assert created.rels == ["self", "approve", "update", "capture"]
    approve = f"https://www.sandbox.paypal.com/checkoutnow?token={created['id']}"
    assert created["links"][1]["href"] == approve
    whole = paypal.post(ORDERS, paypal.order_body(), prefer="return=representation")
    payee = {"email_address": "merchant@business.example.com", "merchant_id": "TWNMERCHANT42"}
    assert whole["purchase_units"] == [{"reference_id": "default", **UNIT, "payee": payee}]


def test_a_wallet_source_asks_for_payer_action(paypal):
    context = {"return_url": "http://shop.test/back?cart=7#top", "cancel_url": "http://shop.test/x"}
    body = paypal.order_body() | {"payment_source": {"paypal": {"experience_context": context}}}
    created = paypal.post(ORDERS, body)
    assert (created.status, created["status"]) == (200, "PAYER_ACTION_REQUIRED")
    assert created.rels == ["self", "payer-action"]
    order = paypal.approve(created["id"])
    payer = paypal.order(order)["payer"]["payer_id"]
    way = paypal.twin.way_back(order)
    assert way.return_url == f"http://shop.test/back?cart=7&token={order}&PayerID={payer}#top"
    assert way.cancel_url == f"http://shop.test/x?token={order}"


def test_an_order_is_captured_once_and_only_after_approval(paypal):
    order = paypal.create(custom_id=7, invoice_id="A-1")["id"]
    assert paypal.capture(order).brief == (422, "ORDER_NOT_APPROVED")
    paypal.approve(order)
    assert (paypal.order(order)["status"], paypal.entry.status) == ("APPROVED", "approved")
    captured = paypal.capture(order)
    assert (captured.status, captured["status"], captured.rels) == (201, "COMPLETED", ["self"])
    [unit] = captured["purchase_units"]
    assert set(unit) == {"reference_id", "shipping", "payments"}
    [capture] = unit["payments"]["captures"]
    assert (capture["status"], capture["amount"]) == ("COMPLETED", UNIT["amount"])
    assert (capture["custom_id"], capture["invoice_id"]) == ("7", "A-1")
    assert capture["seller_receivable_breakdown"]["net_amount"]["value"] == "18.81"
    assert (str(paypal.entry.kept), paypal.entry.charges) == ("20.00 USD", (capture["id"],))
    assert paypal.capture(order).brief == (422, "ORDER_ALREADY_CAPTURED")
    assert not paypal.twin.approve(order, "ann@example.com")


def test_each_unit_gets_a_capture(paypal):
    units = [UNIT | {"reference_id": name} for name in "ab"]
    order = paypal.post(ORDERS, {"intent": "CAPTURE", "purchase_units": units})["id"]
    assert paypal.capture(paypal.approve(order)).status == 201
    assert (str(paypal.entry.kept), len(paypal.entry.charges)) == ("40.00 USD", 2)


@pytest.mark.parametrize(
    ("body", "content_type", "status"),
    [
        (b"{}", "application/json; charset=UTF-8", 201),
        (b"null", "application/json", 201),
        (b"", "application/x-www-form-urlencoded", 201),
        (b"", None, 415),
        (b"{}", "text/plain", 415),
        (b"[]", "application/json", 400),
    ],
)
def test_capture_bodies(paypal, body, content_type, status):
    assert paypal.capture(paypal.approved_order(), body, content_type=content_type).status == status


@pytest.mark.parametrize(
    "unit",
    [
        {"payee": {}},
        {"payee": {"email_address": "", "merchant_id": None}},
        {"payee": {"email_address": "Merchant@Business.example.com"}},
        dict.fromkeys(("reference_id", "custom_id", "invoice_id", "description"), ""),
        dict.fromkeys(("reference_id", "items", "shipping", "payee")),
        {"items": [], "description": "d" * 3000, "custom_id": "c" * 255, "unknown": 1},
    ],
)
def test_lenient_units(paypal, unit):
    shown = paypal.unit(paypal.create(**unit)["id"])
    assert (shown["reference_id"], shown["payee"]["merchant_id"]) == ("default", "TWNMERCHANT42")


def test_spare_slashes_gzip_and_empty_addresses_pass(paypal):
    body = paypal.order_body() | {"application_context": {"return_url": ""}, "payment_source": {}}
    zipped = gzip.compress(json.dumps(body).encode())
    assert paypal.post(f"/{ORDERS}/?x=1", zipped, content_encoding="gzip").status == 201


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"intent": None}, (400, "MISSING_REQUIRED_PARAMETER")),
        ({"intent": "SALE"}, (400, "INVALID_PARAMETER_VALUE")),
        ({"purchase_units": []}, (400, "INVALID_ARRAY_MIN_ITEMS")),
        ({"purchase_units": [UNIT] * 11}, (400, "INVALID_ARRAY_MAX_ITEMS")),
        ({"purchase_units": UNIT}, (400, "INVALID_PARAMETER_SYNTAX")),
        ({"purchase_units": [UNIT] * 2}, (422, "REFERENCE_ID_REQUIRED")),
        ({"purchase_units": [UNIT | {"reference_id": "a"}] * 2}, (422, "DUPLICATE_REFERENCE_ID")),
        ({"purchase_units": [UNIT] * 2, "intent": "AUTHORIZE"}, (422, "UNSUPPORTED_INTENT")),
        ({"purchase_units": [UNIT | {"invoice_id": "i" * 128}]}, (400, "INVALID_STRING_LENGTH")),
        ({"application_context": {"return_url": "/back"}}, (400, "INVALID_PARAMETER_SYNTAX")),
    ],
)
def test_refused_orders(paypal, change, expected):
    assert paypal.post(ORDERS, paypal.order_body() | change).brief == expected


def test_an_order_to_authorize_cannot_be_captured(paypal):
    order = paypal.post(ORDERS, paypal.order_body() | {"intent": "AUTHORIZE"})["id"]
    assert paypal.capture(paypal.approve(order)).brief == (422, "ACTION_DOES_NOT_MATCH_INTENT")


def test_a_paid_invoice_is_refused_at_capture_under_both_apis(paypal):
    paypal.charge(invoice_id="A-1")
    order = paypal.approved_order(invoice_id="A-1")
    refused = paypal.capture(order)
    assert (*refused.brief, refused.answer.payment) == (422, "DUPLICATE_INVOICE_ID", order)
    payment = paypal.approved_payment(invoice_number="A-1")
    assert paypal.execute(payment).brief == (400, "DUPLICATE_TRANSACTION")


def test_only_an_unfinished_order_expires(paypal):
    idle, late, paid = (paypal.create()["id"] for _ in range(3))
    paypal.capture(paypal.approve(paid))
    paypal.clock.advance(3 * 3600)
    paypal.approve(late)
    paypal.clock.advance(1)
    assert [paypal.order(order).status for order in (idle, late, paid)] == [404, 200, 200]
    assert not paypal.twin.approve(idle, "ann@example.com")


def test_errors_have_the_v2_shape(paypal):
    refused = paypal.capture("NOSUCH")
    assert (refused["name"], refused.rels) == ("RESOURCE_NOT_FOUND", ["information_link"])
    [detail] = refused["details"]
    assert detail.pop("description")
    place = {"field": "order_id", "value": "NOSUCH", "location": "path"}
    assert detail == {"issue": "INVALID_RESOURCE_ID", **place}
    header = refused.answer.response.headers["Paypal-Debug-Id"]
    assert refused["debug_id"] == header == refused.answer.debug_id
    assert set(paypal.order("NOSUCH")["details"][0]) == {"issue", "description"}


def test_purposes(paypal):
    order = paypal.create()["id"]
    targets = (f"{ORDERS}/{order}/capture", f"{ORDERS}//capture", "/nvp")
    purposes = [paypal.twin.purpose(paypal.request("POST", target)) for target in targets]
    expected = [("capture", order), ("capture", None), (None, None)]
    assert [(purpose.operation, purpose.payment) for purpose in purposes] == expected
