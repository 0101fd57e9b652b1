import pytest


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("POST /nvp", "the classic NVP API"),
        ("POST /cgi-bin/webscr", "Payments Standard and IPN"),
        ("POST /v2/checkout/orders/X/authorize/", "authorizations"),
        ("POST /v2/payments/authorizations/X/capture", "authorizations"),
        ("POST /v2/checkout/orders/X/track", "shipment tracking"),
        ("POST /v1/notifications/verify-webhook-signature", "the Webhooks API"),
        ("POST /v1/billing/subscriptions", "the Subscriptions API"),
        ("GET /v1/oauth2/token/userinfo", "the Identity API"),
        ("PATCH /v1/payments/payment/X", "updating a v1 payment"),
        ("GET /v1/payments/payment/?count=1", "listing v1 payments"),
        ("POST /v1/checkout/orders", "Orders v1"),
        ("PUT /v1/risk/transaction-contexts/X/1", "the API at /v1/risk/transaction-contexts"),
    ],
)
def test_a_missing_api_is_named(paypal, line, name):
    result = paypal.send(*line.split())
    assert (result.status, result.answer.missing_api) == (501, name)


@pytest.mark.parametrize(
    "line", ["GET /", "DELETE /v2/checkout/orders/X", "POST /v2/checkout/orders/X/pay"]
)
def test_what_paypal_lacks_too_is_not_found(paypal, line):
    result = paypal.send(*line.split())
    assert (result.status, result.answer.missing_api) == (404, None)


@pytest.mark.parametrize(
    ("change", "name"),
    [
        ({"payment_source": {"card": {}}}, "the payment source 'card'"),
        ({"payment_source": {"paypal": {"vault_id": "v"}}}, "the Vault API"),
        ({"payment_source": {"paypal": {"billing_agreement_id": "B-1"}}}, "billing agreements"),
        ({"processing_instruction": "ORDER_COMPLETE_ON_PAYMENT_APPROVAL"}, "capture on approval"),
    ],
)
def test_an_order_can_ask_for_a_missing_api(paypal, change, name):
    result = paypal.post("/v2/checkout/orders", paypal.order_body() | change)
    assert (result.status, result.answer.missing_api) == (501, name)


@pytest.mark.parametrize(
    ("change", "name"),
    [
        ({"payer": {"payment_method": "credit_card"}}, "card payments"),
        ({"payer": {"payment_method": "bank"}}, "the payment method 'bank'"),
        ({"transactions": [{}, {}]}, "v1 payments with several transactions"),
    ],
)
def test_a_v1_payment_can_ask_for_a_missing_api(paypal, change, name):
    result = paypal.post("/v1/payments/payment", paypal.payment_body() | change)
    assert (result.status, result.answer.missing_api) == (501, name)


def test_executing_an_authorization_is_missing(paypal):
    created = paypal.post("/v1/payments/payment", paypal.payment_body() | {"intent": "authorize"})
    assert paypal.execute(paypal.approve(created["id"])).answer.missing_api == "authorizations"
