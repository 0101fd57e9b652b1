import pytest


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("POST /nvp", "the classic NVP API"),
        ("POST /cgi-bin/webscr", "Payments Standard and IPN"),
        ("POST /v1/payments/orders/X/authorize/", "v1 payments with the intent 'order'"),
        ("POST /v1/customer/disputes/X/accept-claim", "answering disputes"),
        ("POST /v2/checkout/orders/X/track", "shipment tracking"),
        ("POST /v1/notifications/webhooks-lookup", "webhook lookups"),
        ("POST /v1/billing/subscriptions", "the Subscriptions API"),
        ("GET /v1/oauth2/token/userinfo", "the Identity API"),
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
        ({"payment_source": {"ideal": {}}}, "the payment source 'ideal'"),
        ({"payment_source": {"card": {"vault_id": "v"}}}, "the Vault API"),
        ({"payment_source": {"card": {"single_use_token": "t"}}}, "card tokens"),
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
        ({"payer": {"payment_method": "credit_card"}}, "v1 card payments"),
        ({"payer": {"payment_method": "bank"}}, "the payment method 'bank'"),
        ({"transactions": [{}, {}]}, "v1 payments with several transactions"),
    ],
)
def test_a_v1_payment_can_ask_for_a_missing_api(paypal, change, name):
    result = paypal.post("/v1/payments/payment", paypal.payment_body() | change)
    assert (result.status, result.answer.missing_api) == (501, name)


def test_executing_a_v1_order_is_missing(paypal):
    created = paypal.post("/v1/payments/payment", paypal.payment_body() | {"intent": "order"})
    result = paypal.execute(paypal.approve(created["id"]))
    assert result.answer.missing_api == "v1 payments with the intent 'order'"
