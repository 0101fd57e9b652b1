import json

import pytest


def mock(code):
    return {"paypal_mock_response": json.dumps({"mock_application_codes": code})}


@pytest.mark.parametrize(
    ("code", "status"),
    [("INSTRUMENT_DECLINED", 422), ("INTERNAL_SERVER_ERROR", 500), ("RATE_LIMIT_REACHED", 429)],
)
def test_a_mock_changes_nothing_and_is_not_remembered(paypal, code, status):
    order = paypal.approved_order()
    assert paypal.capture(order, paypal_request_id="k", **mock(code)).brief == (status, code)
    assert paypal.capture(order, paypal_request_id="k").status == 201


def test_a_mock_answers_before_any_check_of_state(paypal):
    refused = paypal.post("/v2/payments/captures/NONE/refund", **mock("TRANSACTION_DISPUTED"))
    assert refused.brief == (422, "TRANSACTION_DISPUTED")
    on_v1 = paypal.post("/v1/payments/payment/NONE/execute", **mock("INSTRUMENT_DECLINED"))
    assert (on_v1.status, on_v1["name"]) == (400, "INSTRUMENT_DECLINED")


def test_a_code_of_another_endpoint_gives_an_empty_403(paypal):
    result = paypal.capture(paypal.approved_order(), **mock("REFUND_AMOUNT_EXCEEDED"))
    assert (result.status, result.answer.response.body) == (403, b"")


@pytest.mark.parametrize(
    "options",
    [
        {"host": "api-m.paypal.com", **mock("INSTRUMENT_DECLINED")},
        mock(["INSTRUMENT_DECLINED"]),
        {"paypal_mock_response": "INSTRUMENT_DECLINED"},
        {"paypal_mock_response": "[]"},
        {"paypal_mock_response": "[" * 100_000},
    ],
)
def test_a_live_host_or_an_unreadable_header_mocks_nothing(paypal, options):
    assert paypal.capture(paypal.approved_order(), **options).status == 201


def test_rate_limiting(paypal):
    answer = paypal.twin.failure(paypal.request("POST", "/v2/checkout/orders"), 429)
    body = json.loads(answer.response.body)
    assert (body["name"], body["debugId"]) == ("RATE_LIMIT_REACHED", answer.debug_id)
    assert "details" not in body
