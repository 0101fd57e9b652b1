import json

import pytest

ORDERS = "/v2/checkout/orders"
PASSES, FAILS = "4868719166101368", "4868719181895556"


def pay_at_once(paypal, card, key="k", **order):
    return paypal.post(ORDERS, paypal.order_body(**order) | card, paypal_request_id=key)


def charge_of(result):
    return result["purchase_units"][0]["payments"]["captures"][0]


def authentication(paypal, order):
    result = paypal.order(order)["payment_source"]["card"].get("authentication_result")
    return result and (result["liability_shift"], *result["three_d_secure"].values())


def finish_challenge(paypal, order):
    ledger = paypal.twin._ledger
    return ledger.finish_challenge(ledger.named(order))


@pytest.mark.parametrize(
    ("number", "brand"),
    [
        ("4012888888881881", "VISA"),
        ("2223000048400011", "MASTERCARD"),
        ("371449635398431", "AMEX"),
        ("36259600000004", "DINERS"),
        ("6304000000000000", "MAESTRO"),
    ],
)
def test_an_order_with_a_card_is_paid_at_once(paypal, number, brand):
    result = pay_at_once(paypal, paypal.card(number), value="49.00")
    assert (result.status, result["status"], paypal.entry.status) == (201, "COMPLETED", "settled")
    card = result["payment_source"]["card"]
    assert (card["brand"], card["last_digits"]) == (brand, number[-4:])
    assert charge_of(result)["seller_receivable_breakdown"]["paypal_fee"]["value"] == "1.76"
    assert number not in json.dumps(paypal.order(result["id"]).json)


def test_paying_at_once_needs_a_request_id_and_happens_once(paypal):
    assert pay_at_once(paypal, paypal.card(), None).brief == (400, "PAYPAL_REQUEST_ID_REQUIRED")
    assert [pay_at_once(paypal, paypal.card()).status for _ in range(2)] == [201, 200]
    assert len(paypal.twin.payments()) == 1


def test_a_card_can_be_authorized_at_once(paypal):
    result = pay_at_once(paypal, paypal.card() | {"intent": "AUTHORIZE"})
    [hold] = result["purchase_units"][0]["payments"]["authorizations"]
    assert (hold["processor_response"]["response_code"], paypal.entry.status) == (
        "0000",
        "authorized",
    )


def test_a_refused_card_leaves_nothing_behind(paypal):
    pay_at_once(paypal, paypal.card(), invoice_id="A-1")
    again = pay_at_once(paypal, paypal.card(), "other", invoice_id="A-1")
    assert (again.brief, len(paypal.twin.payments())) == ((422, "DUPLICATE_INVOICE_ID"), 1)
    order = paypal.create(invoice_id="A-1")["id"]
    assert paypal.capture(order, paypal.card()).brief == (422, "DUPLICATE_INVOICE_ID")
    assert paypal.capture(order).brief == (422, "ORDER_NOT_APPROVED")


@pytest.mark.parametrize(
    ("name", "code", "status"),
    [
        ("CCREJECT-REFUSED", "0500", "DECLINED"),
        ("CCREJECT-IF", "5120", "DECLINED"),
        ("CCREJECT-CVV_F", "00N7", "DECLINED"),
        ("ccreject-refused", "0000", "COMPLETED"),
    ],
)
def test_the_name_on_a_card_can_decline_it(paypal, name, code, status):
    result = paypal.capture(paypal.create()["id"], paypal.card(name=name))
    capture = charge_of(result)
    assert (result.status, result["status"], capture["status"]) == (201, "COMPLETED", status)
    assert capture["processor_response"]["response_code"] == code
    assert paypal.entry.kept.amount == (0 if status == "DECLINED" else 20)


@pytest.mark.parametrize(
    ("change", "brief"),
    [
        ({"number": None}, (422, "CARD_NUMBER_REQUIRED")),
        ({"number": "4012888888881882"}, (400, "INVALID_PARAMETER_VALUE")),
        ({"number": "0000000000000000"}, (400, "INVALID_PARAMETER_VALUE")),
        ({"number": "4012 8888 8888 1881"}, (400, "INVALID_PARAMETER_SYNTAX")),
        ({"security_code": "40128"}, (400, "INVALID_STRING_LENGTH")),
        ({"expiry": None}, (422, "CARD_EXPIRY_REQUIRED")),
        ({"expiry": "01/2030"}, (400, "INVALID_PARAMETER_SYNTAX")),
        ({"expiry": "2026-06"}, (422, "CARD_EXPIRED")),
    ],
)
def test_a_bad_card_is_refused_and_never_echoed(paypal, change, brief):
    result = paypal.confirm(paypal.create()["id"], paypal.card(**change))
    assert result.brief == brief
    assert "4012" not in repr(result.answer)


def test_confirming_a_card_approves_the_order(paypal):
    order = paypal.create()["id"]
    result = paypal.confirm(order, paypal.card())
    assert (result.status, result["status"], paypal.entry.status) == (200, "APPROVED", "approved")
    assert "approve" not in result.rels
    assert authentication(paypal, order) is None
    assert charge_of(paypal.capture(order))["status"] == "COMPLETED"
    assert paypal.confirm(order, paypal.card()).brief == (422, "ORDER_ALREADY_CAPTURED")


def test_confirming_the_wallet_asks_for_the_buyer(paypal):
    order = paypal.create()["id"]
    wallet = {"paypal": {"experience_context": {"return_url": "http://shop.test/back"}}}
    assert paypal.confirm(order, {"payment_source": wallet}).rels == ["self", "payer-action"]
    assert paypal.twin.way_back(order).return_url.startswith("http://shop.test/back?token=")
    late = paypal.confirm(paypal.approve(order), paypal.card())
    assert late.brief == (422, "PAYMENT_ALREADY_APPROVED")


@pytest.mark.parametrize(
    ("number", "result"),
    [
        ("4868719196829038", ("POSSIBLE", "Y", "Y")),
        ("5329879769571910", ("NO", "Y", "N")),
        ("4868719581920723", ("POSSIBLE", "Y", "A")),
        ("4868719488651967", ("NO", "U")),
        ("4012888888881881", ("NO", "N")),
    ],
)
def test_3d_secure_without_a_challenge(paypal, number, result):
    always = {"card": {"attributes": {"verification": {"method": "SCA_ALWAYS"}}}}
    created = paypal.post(ORDERS, paypal.order_body() | {"payment_source": always})
    assert (created.status, created["status"]) == (201, "CREATED")
    assert paypal.confirm(created["id"], paypal.card(number))["status"] == "APPROVED"
    assert authentication(paypal, created["id"]) == result


@pytest.mark.parametrize(
    ("number", "result"), [(PASSES, ("POSSIBLE", "Y", "Y")), (FAILS, ("NO", "Y", "N"))]
)
def test_a_challenge_comes_before_the_capture(paypal, number, result):
    order = paypal.create()["id"]
    assert not finish_challenge(paypal, order)
    asked = paypal.confirm(order, paypal.card(number))
    page = f"https://www.sandbox.paypal.com/webapps/helios?action=verify&flow=3ds&cart_id={order}"
    assert (asked["status"], asked["links"][1]["href"]) == ("PAYER_ACTION_REQUIRED", page)
    assert (authentication(paypal, order), paypal.entry.status) == (None, "created")
    assert paypal.capture(order).brief == (422, "PAYER_ACTION_REQUIRED")
    assert finish_challenge(paypal, order)
    assert authentication(paypal, order) == result
    assert paypal.capture(order).status == 201


def test_a_card_from_the_server_is_challenged_only_on_request(paypal):
    assert pay_at_once(paypal, paypal.card(PASSES))["status"] == "COMPLETED"
    card = paypal.card(PASSES, "SCA_WHEN_REQUIRED")
    waiting = pay_at_once(paypal, card, "other")
    assert (waiting.status, waiting["status"]) == (200, "PAYER_ACTION_REQUIRED")
    order = paypal.create()["id"]
    refused = paypal.capture(order, card)
    assert (refused.status, refused.rels[0]) == (422, "payer-action")
    assert finish_challenge(paypal, order)
    assert paypal.capture(order, card).status == 201
