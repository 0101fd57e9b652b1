import json
from base64 import b64decode

import pytest

ORIGIN = "http://shop.test"
ELIGIBILITY = "/v2/payments/find-eligible-methods"
CLIENT_TOKEN = b"grant_type=client_credentials&response_type=client_token&domains[]=shop.test"


def page_token(paypal, kind):
    if kind == "client id":
        return paypal.token(authorization=paypal.basic("id", ""), origin=ORIGIN)["access_token"]
    if kind == "client token":
        return paypal.token(CLIENT_TOKEN)["access_token"]
    wrapped = paypal.post("/v1/identity/generate-token")["client_token"]
    return json.loads(b64decode(wrapped))["paypal"]["accessToken"]


@pytest.mark.parametrize(
    ("kind", "minutes"), [("client id", 540), ("client token", 15), ("hosted fields", 60)]
)
def test_a_page_may_order_but_not_refund(paypal, kind, minutes):
    own = paypal.token()["access_token"]
    bearer = {"authorization": f"Bearer {page_token(paypal, kind)}"}
    assert own not in bearer["authorization"]
    refund = f"/v2/payments/captures/{paypal.charge()}/refund"
    assert paypal.post(refund, **bearer).brief == (403, "PERMISSION_DENIED")
    paypal.wait(minutes=minutes - 1)
    assert paypal.post("/v2/checkout/orders", paypal.order_body(), **bearer).status == 201
    paypal.wait(minutes=1)
    assert paypal.post(ELIGIBILITY, {}, **bearer).brief == (401, "invalid_token")


def test_only_a_page_may_leave_out_the_secret(new_paypal):
    paypal = new_paypal(only=("id", "secret"))
    for client_id, origin, status in (("id", ORIGIN, 200), ("id", None, 401), ("no", ORIGIN, 401)):
        result = paypal.token(authorization=paypal.basic(client_id, ""), origin=origin)
        assert result.status == status


@pytest.mark.parametrize(
    ("constraint", "methods"),
    [
        (None, ["paypal", "advanced_cards"]),
        ({"constraint_type": "INCLUDE", "payment_sources": ["PAYPAL", "VENMO"]}, ["paypal"]),
        ({"constraint_type": "EXCLUDE", "payment_sources": ["PAYPAL"]}, ["advanced_cards"]),
    ],
)
def test_eligibility(paypal, constraint, methods):
    result = paypal.post(ELIGIBILITY, {"preferences": {"payment_source_constraint": constraint}})
    assert list(result["eligible_methods"]) == methods
