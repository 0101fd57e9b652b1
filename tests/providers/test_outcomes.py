import json

import pytest

from tillproof.core.faults import Forgery, Outcome
from tillproof.providers.base import Realism
from tillproof.providers.paypal.provider import PayPal


@pytest.mark.parametrize(
    ("outcome", "issue"),
    [
        (Outcome.FUNDING_DECLINED, "INSTRUMENT_DECLINED"),
        (Outcome.REFUSED, "TRANSACTION_REFUSED"),
        (Outcome.COMPLIANCE, "COMPLIANCE_VIOLATION"),
        (Outcome.TOO_MANY_ATTEMPTS, "MAX_NUMBER_OF_PAYMENT_ATTEMPTS_EXCEEDED"),
        (Outcome.BUYER_ACTION, "PAYER_ACTION_REQUIRED"),
        (Outcome.DUPLICATE_INVOICE, "DUPLICATE_INVOICE_ID"),
    ],
)
def test_a_refusal_holds_until_the_buyer_approves_again(paypal, outcome, issue):
    order = paypal.approved_order()
    assert paypal.capture(order, outcome=outcome).brief == (422, issue)
    assert paypal.capture(order).brief == (422, issue)
    assert paypal.capture(paypal.approve(order)).status == 201


def test_a_new_invoice_id_cures_a_duplicate(paypal):
    order = paypal.approved_order(invoice_id="A-1")
    paypal.capture(order, outcome=Outcome.DUPLICATE_INVOICE)
    path = "/purchase_units/@reference_id=='default'/invoice_id"
    for invoice, status in (("A-1", 422), ("A-2", 201)):
        paypal.patch(order, {"op": "replace", "path": path, "value": invoice})
        assert paypal.capture(order).status == status


@pytest.mark.parametrize(
    ("outcome", "status", "money", "in_ledger"),
    [
        (Outcome.PENDING, "PENDING", ["USD", "20.00"], "pending"),
        (Outcome.DECLINED, "DECLINED", ["USD", "20.00"], "declined"),
        (Outcome.WRONG_AMOUNT, "COMPLETED", ["USD", "2.00"], "settled"),
        (Outcome.WRONG_CURRENCY, "COMPLETED", ["MXN", "20.00"], "settled"),
    ],
)
def test_a_completed_order_need_not_be_paid(paypal, outcome, status, money, in_ledger):
    result = paypal.capture(paypal.approved_order(), outcome=outcome)
    [capture] = result["purchase_units"][0]["payments"]["captures"]
    assert (result.status, result["status"], capture["status"]) == (201, "COMPLETED", status)
    assert (list(capture["amount"].values()), paypal.entry.status) == (money, in_ledger)
    assert ("seller_receivable_breakdown" in capture) == (status != "PENDING")
    assert ("refund" in [link["rel"] for link in capture["links"]]) == (status != "DECLINED")


def test_v1_outcomes(paypal):
    payment = paypal.approved_payment()
    declined = paypal.execute(payment, outcome=Outcome.FUNDING_DECLINED)
    assert (declined.status, declined["name"]) == (400, "INSTRUMENT_DECLINED")
    result = paypal.execute(paypal.approve(payment), outcome=Outcome.PENDING)
    sale = result["transactions"][0]["related_resources"][0]["sale"]
    assert (result["state"], sale["state"], paypal.entry.kept.amount) == ("approved", "pending", 0)


@pytest.mark.parametrize(
    ("forgery", "amount", "payee"),
    [
        (Forgery.CHEAPER, "2.00 USD", "TWNMERCHANT42"),
        (Forgery.OTHER_CURRENCY, "20.00 MXN", "TWNMERCHANT42"),
        (Forgery.OTHER_PAYEE, "20.00 USD", "TWNSTRANGER77"),
    ],
)
def test_a_planted_order_names_the_same_shop_order(paypal, forgery, amount, payee):
    honest = paypal.create(custom_id="7")["id"]
    before = paypal.order(honest).json
    planted = paypal.twin.plant(honest, forgery)
    assert paypal.capture(paypal.approve(planted)).status == 201
    unit = paypal.unit(planted)
    assert (unit["custom_id"], unit["payee"]["merchant_id"]) == ("7", payee)
    [entry] = paypal.twin.payments(since=1)
    assert (str(entry.amount), entry.planted) == (amount, forgery)
    assert paypal.twin.way_back(honest, presenting=planted).values["token"] == planted
    assert paypal.order(honest).json == before


@pytest.mark.parametrize(
    ("path", "status", "name"),
    [
        ("/v2/checkout/orders", 500, "INTERNAL_SERVER_ERROR"),
        ("/v2/checkout/orders", 429, "RATE_LIMIT_REACHED"),
        ("/v2/checkout/orders", 409, "RESOURCE_CONFLICT"),
        ("/v1/payments/payment", 500, "INTERNAL_SERVICE_ERROR"),
    ],
)
def test_a_failure_is_worded_by_its_api_and_changes_nothing(paypal, path, status, name):
    response = paypal.twin.failure(
        paypal.request("POST", path, paypal.order_body()), status
    ).response
    assert (response.status, json.loads(response.body)["name"]) == (status, name)
    assert paypal.twin.payments() == []


def test_a_gateway_failure_is_not_json(paypal):
    response = paypal.twin.failure(paypal.request("GET", "/v2/checkout/orders/X"), 504).response
    assert (response.status, response.headers) == (504, {"Content-Type": "text/html"})


@pytest.mark.parametrize(
    ("outcome", "on_v2", "on_v1"),
    [
        (Outcome.PENDING, Realism.REAL, Realism.REAL),
        (Outcome.DECLINED, Realism.REAL, Realism.SIMULATED),
        (Outcome.BUYER_ACTION, Realism.REAL, Realism.IMPOSSIBLE),
        (Outcome.DUPLICATE_INVOICE, Realism.REAL, Realism.SIMULATED),
        (Outcome.WRONG_AMOUNT, Realism.SIMULATED, Realism.SIMULATED),
    ],
)
def test_realism_for_an_order_with_an_invoice_and_a_payment_without(paypal, outcome, on_v2, on_v1):
    paypal.create(invoice_id="A-1")
    paypal.create_payment()
    assert [PayPal().realism(outcome, entry) for entry in paypal.twin.payments()] == [on_v2, on_v1]
