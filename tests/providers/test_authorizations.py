from decimal import Decimal

import pytest

from tillproof.core.faults import Operation, Outcome
from tillproof.core.traffic import Purpose

HOLDS = "/v2/payments/authorizations"
V1_HOLDS = "/v1/payments/authorization"
WHOLE = {"prefer": "return=representation"}


def act(paypal, hold, verb, body=b"", **options):
    return paypal.post(f"{HOLDS}/{hold}/{verb}", body, **options)


def status(paypal, hold):
    return paypal.get(f"{HOLDS}/{hold}")["status"]


def standing(paypal):
    return paypal.entry.status, str(paypal.entry.amount), paypal.entry.kept.amount


def test_authorizing_completes_the_order_and_takes_nothing(paypal):
    order = paypal.post("/v2/checkout/orders", paypal.order_body() | {"intent": "AUTHORIZE"})["id"]
    assert paypal.authorize(order).brief == (422, "ORDER_NOT_APPROVED")
    result = paypal.authorize(paypal.approve(order))
    [hold] = result["purchase_units"][0]["payments"]["authorizations"]
    assert (result.status, result["status"], hold["status"]) == (201, "COMPLETED", "CREATED")
    assert hold["expiration_time"] == "2026-07-30T12:00:00Z"
    assert [link["rel"] for link in hold["links"]] == [
        "self",
        "capture",
        "void",
        "reauthorize",
        "up",
    ]
    assert standing(paypal) == ("authorized", "20.00 USD", 0)
    assert paypal.authorize(order).brief == (422, "ORDER_ALREADY_AUTHORIZED")
    assert not paypal.twin.approve(order, "ann@example.com")


def test_an_order_to_capture_cannot_be_authorized(paypal):
    assert paypal.authorize(paypal.approved_order()).brief == (422, "ACTION_DOES_NOT_MATCH_INTENT")


def test_a_capture_with_no_amount_takes_the_rest(paypal):
    hold = paypal.hold()
    first = act(paypal, hold, "capture", paypal.amount("5.00"))
    assert (first.status, set(first.json)) == (201, {"id", "status", "links"})
    assert (status(paypal, hold), standing(paypal)) == (
        "PARTIALLY_CAPTURED",
        ("settled", "5.00 USD", 5),
    )
    rest = act(paypal, hold, "capture", **WHOLE)
    assert (rest["amount"]["value"], rest["final_capture"]) == ("15.00", True)
    assert rest["supplementary_data"]["related_ids"]["authorization_id"] == hold
    assert (status(paypal, hold), paypal.entry.kept.amount) == ("CAPTURED", 20)
    assert act(paypal, hold, "capture").brief == (422, "AUTHORIZATION_ALREADY_CAPTURED")
    assert act(paypal, hold, "void").brief == (422, "PREVIOUSLY_CAPTURED")


def test_captures_may_reach_115_percent(paypal):
    hold = paypal.hold()
    assert act(paypal, hold, "capture", paypal.amount("20.00")).status == 201
    too_much = act(paypal, hold, "capture", paypal.amount("3.01"))
    assert too_much.brief == (422, "MAX_CAPTURE_AMOUNT_EXCEEDED")
    foreign = act(paypal, hold, "capture", paypal.amount("3.00", "EUR"))
    assert foreign.brief == (422, "AUTH_CAPTURE_CURRENCY_MISMATCH")
    assert act(paypal, hold, "capture", paypal.amount("3.00")).status == 201


def test_a_final_capture_closes_the_authorization(paypal):
    hold, body = paypal.hold(), paypal.amount("5.00") | {"final_capture": True}
    first, again = (act(paypal, hold, "capture", body, paypal_request_id="k") for _ in range(2))
    assert (first.status, again.status, again["id"]) == (201, 200, first["id"])
    assert act(paypal, hold, "capture", body).brief == (422, "AUTHORIZATION_ALREADY_CAPTURED")


def test_void(paypal):
    hold = paypal.hold()
    assert [act(paypal, hold, "void", paypal_request_id="k").status for _ in range(2)] == [204, 204]
    assert standing(paypal) == ("voided", "20.00 USD", 0)
    assert act(paypal, hold, "void").brief == (422, "PREVIOUSLY_VOIDED")
    assert act(paypal, hold, "capture").brief == (422, "AUTHORIZATION_VOIDED")


def test_voiding_the_rest_keeps_what_was_taken(paypal):
    hold = paypal.hold()
    act(paypal, hold, "capture", paypal.amount("5.00"))
    voided = act(paypal, hold, "void", **WHOLE)
    assert (voided.status, voided["status"]) == (200, "VOIDED")
    assert standing(paypal) == ("settled", "5.00 USD", 5)


def test_reauthorize(paypal):
    hold = paypal.hold(value="1000.00")
    assert act(paypal, hold, "reauthorize").brief == (422, "REAUTHORIZATION_TOO_SOON")
    paypal.wait(days=4)
    assert act(paypal, hold, "reauthorize", paypal.amount("1075.01")).status == 422
    renewed = act(paypal, hold, "reauthorize", paypal.amount("1075.00"))["id"]
    assert renewed != hold
    assert act(paypal, renewed, "reauthorize").brief == (422, "REAUTHORIZATION_NOT_SUPPORTED")
    assert act(paypal, renewed, "void").brief == (422, "CANNOT_BE_VOIDED")
    assert act(paypal, renewed, "capture").status == 201
    assert act(paypal, hold, "capture").brief == (422, "AUTHORIZATION_ALREADY_CAPTURED")
    assert paypal.entry.kept.amount == 1075


def test_an_authorization_lasts_29_days(paypal):
    hold = paypal.hold()
    paypal.wait(days=29)
    assert status(paypal, hold) == "CREATED"
    paypal.wait(seconds=1)
    assert (paypal.entry.status, status(paypal, hold)) == ("voided", "VOIDED")
    assert act(paypal, hold, "capture").brief == (422, "AUTHORIZATION_EXPIRED")


def test_an_invoice_is_taken_until_its_hold_is_voided(paypal):
    hold = paypal.hold(invoice_id="A-1")
    order = paypal.approved_order(invoice_id="A-1")
    assert paypal.capture(order).brief == (422, "DUPLICATE_INVOICE_ID")
    act(paypal, hold, "void")
    assert paypal.capture(order).status == 201
    reused = act(paypal, paypal.hold(), "capture", {"invoice_id": "A-1"})
    assert reused.brief == (422, "DUPLICATE_INVOICE_ID")


@pytest.mark.parametrize(("succeeds", "end"), [(True, "authorized"), (False, "declined")])
def test_a_pending_authorization_resolves_either_way(paypal, succeeds, end):
    hold = paypal.hold(Outcome.PENDING)
    assert (status(paypal, hold), paypal.entry.status) == ("PENDING", "pending")
    assert act(paypal, hold, "capture").status == 422
    paypal.twin.resolve(hold, succeeds=succeeds)
    assert paypal.entry.status == end
    assert act(paypal, hold, "capture").status == (201 if succeeds else 422)


@pytest.mark.parametrize(
    ("outcome", "brief", "after"),
    [
        (Outcome.REFUSED, (422, "TRANSACTION_REFUSED"), ("authorized", "20.00 USD", 0)),
        (Outcome.FUNDING_DECLINED, (422, "PAYER_CANNOT_PAY"), ("authorized", "20.00 USD", 0)),
        (Outcome.DECLINED, (201, None), ("authorized", "20.00 USD", 0)),
        (Outcome.PENDING, (201, None), ("pending", "20.00 USD", 0)),
        (Outcome.WRONG_AMOUNT, (201, None), ("settled", "2.00 USD", 2)),
        (Outcome.WRONG_CURRENCY, (201, None), ("settled", "20.00 MXN", 20)),
    ],
)
def test_outcomes_of_capturing_an_authorization(paypal, outcome, brief, after):
    assert act(paypal, paypal.hold(), "capture", outcome=outcome).brief == brief
    assert standing(paypal) == after


def test_every_id_leads_to_the_payment(paypal):
    hold = paypal.hold()
    capture = act(paypal, hold, "capture")["id"]
    refund = paypal.post(f"/v2/payments/captures/{capture}/refund", paypal.amount("1.00"))["id"]
    for line, operation in {
        f"POST {HOLDS}/{hold}/void": Operation.VOID,
        f"POST {HOLDS}/{hold}/capture": Operation.CAPTURE,
        f"POST {HOLDS}/{hold}/reauthorize": Operation.AUTHORIZE,
        f"POST /v2/payments/captures/{capture}/refund": Operation.REFUND,
        f"GET /v2/payments/refunds/{refund}": Operation.READ,
        f"GET /v1/customer/disputes/{paypal.twin.open_dispute(hold)}": Operation.READ,
    }.items():
        purpose = paypal.twin.purpose(paypal.request(*line.split()))
        assert purpose == Purpose(operation, paypal.entry.id)
    assert paypal.entry.charges == (capture, hold)


def v1_amount(total):
    return {"amount": {"total": total, "currency": "USD"}}


def test_v1_authorize_capture_and_refund(paypal):
    hold = paypal.v1_hold()
    payment = f"/v1/payments/payment/{paypal.entry.id}"
    execute = paypal.request("POST", f"{payment}/execute")
    assert paypal.twin.purpose(execute).operation is Operation.AUTHORIZE
    assert paypal.execute(paypal.entry.id).brief == (400, "PAYMENT_ALREADY_DONE")
    assert paypal.get(f"{V1_HOLDS}/{hold}")["state"] == paypal.entry.status == "authorized"
    take = f"{V1_HOLDS}/{hold}/capture"
    assert paypal.post(take, {}).brief == (400, "VALIDATION_ERROR")
    assert paypal.post(take, v1_amount("24")).brief == (400, "CAPTURE_AMOUNT_LIMIT_EXCEEDED")
    capture = paypal.post(take, v1_amount("12") | {"is_final_capture": True})["id"]
    assert paypal.post(take, v1_amount("1")).brief == (400, "AUTHORIZATION_ALREADY_COMPLETED")
    refund = paypal.post(f"/v1/payments/capture/{capture}/refund", v1_amount("2.50"))
    assert (refund.status, refund["capture_id"]) == (201, capture)
    assert paypal.get(f"/v1/payments/capture/{capture}")["state"] == "partially_refunded"
    related = paypal.get(payment)["transactions"][0]["related_resources"]
    assert [name for each in related for name in each] == ["authorization", "capture", "refund"]
    assert paypal.entry.kept.amount == Decimal("9.50")


def test_v1_reauthorize_void_and_expiry(paypal):
    path, forgotten = (f"{V1_HOLDS}/{paypal.v1_hold()}" for _ in range(2))
    early = paypal.post(f"{path}/reauthorize", v1_amount("20"))
    assert early.brief == (400, "CANNOT_REAUTH_INSIDE_HONOR_PERIOD")
    paypal.wait(days=4)
    assert paypal.post(f"{path}/reauthorize", v1_amount("21"))["amount"]["total"] == "21.00"
    assert paypal.post(f"{path}/void")["state"] == "voided"
    paypal.wait(days=26)
    assert paypal.get(forgotten)["state"] == "expired"
