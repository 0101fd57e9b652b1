import pytest

from tillproof.core.faults import Outcome


def refund(paypal, capture, value=None, currency="USD", **headers):
    body = {"amount": {"currency_code": currency, "value": value}} if value else b""
    return paypal.post(f"/v2/payments/captures/{capture}/refund", body, **headers)


def test_a_capture_is_refunded_in_parts(paypal):
    capture = paypal.charge(invoice_id="A-1")
    first = refund(paypal, capture, "5")
    assert (first.status, first["status"]) == (201, "COMPLETED")
    assert set(first.json) == {"id", "status", "links"}
    assert paypal.get(f"/v2/payments/captures/{capture}")["status"] == "PARTIALLY_REFUNDED"
    assert str(paypal.entry.kept) == "15.00 USD"
    assert refund(paypal, capture, "15.01").brief == (422, "REFUND_AMOUNT_EXCEEDED")

    rest = refund(paypal, capture, prefer="return=representation", content_type=None)
    assert (rest["amount"]["value"], rest["invoice_id"]) == ("15.00", "A-1")
    assert rest["seller_payable_breakdown"]["total_refunded_amount"]["value"] == "20.00"
    payer = {"email_address": "merchant@business.example.com", "merchant_id": "TWNMERCHANT42"}
    assert paypal.get(f"/v2/payments/refunds/{rest['id']}").json == rest.json | {"payer": payer}
    assert refund(paypal, capture).brief == (422, "CAPTURE_FULLY_REFUNDED")

    order = paypal.order(paypal.entry.id)
    payments = order["purchase_units"][0]["payments"]
    assert (order["status"], payments["captures"][0]["status"]) == ("COMPLETED", "REFUNDED")
    assert [shown["id"] for shown in payments["refunds"]] == [first["id"], rest["id"]]


@pytest.mark.parametrize(
    ("outcome", "value", "currency", "issue"),
    [
        (None, "5", "EUR", "REFUND_CAPTURE_CURRENCY_MISMATCH"),
        (None, "0.00", "USD", "CANNOT_BE_ZERO_OR_NEGATIVE"),
        (None, "1.005", "USD", "DECIMAL_PRECISION"),
        (Outcome.PENDING, "5", "USD", "PENDING_CAPTURE"),
        (Outcome.DECLINED, "5", "USD", "REFUND_NOT_ALLOWED"),
    ],
)
def test_refused_refunds(paypal, outcome, value, currency, issue):
    assert refund(paypal, paypal.charge(outcome), value, currency).brief == (422, issue)


def test_empty_fields_ask_for_a_full_refund(paypal):
    body = {"amount": None, "invoice_id": "", "note_to_payer": ""}
    assert paypal.post(f"/v2/payments/captures/{paypal.charge()}/refund", body).status == 201
    assert str(paypal.entry.kept) == "0.00 USD"


def test_an_order_id_is_not_a_capture_id(paypal):
    paypal.charge()
    assert refund(paypal, paypal.entry.id).brief == (404, "INVALID_RESOURCE_ID")


def test_a_v1_refund_reads_back_negative_and_both_apis_see_it(paypal):
    paypal.execute(paypal.approved_payment(custom="7"))
    sale = paypal.entry.charges[0]
    path = f"/v1/payments/sale/{sale}/refund"
    made = paypal.post(path, {"amount": {"total": "1.5", "currency": "USD"}})
    assert (made.status, made["state"], made["amount"]["total"]) == (201, "completed", "1.50")
    assert paypal.get(f"/v1/payments/refund/{made['id']}")["amount"]["total"] == "-1.50"
    too_much = paypal.post(path, {"amount": {"total": "19", "currency": "USD"}})
    assert too_much.brief == (400, "REFUND_EXCEEDED_TRANSACTION_AMOUNT")
    rest = refund(paypal, sale, prefer="return=representation")
    assert (rest["amount"]["value"], rest["custom_id"]) == ("18.50", "7")
    assert paypal.post(path, {}).brief == (400, "TRANSACTION_ALREADY_REFUNDED")


def test_a_capture_reads_as_a_sale(paypal):
    money = {"currency_code": "USD", "value": "20"}
    capture = paypal.charge(amount={**money, "breakdown": {"item_total": money}}, custom_id="7")
    sale = paypal.get(f"/v1/payments/sale/{capture}")
    assert (sale["amount"], sale["custom"]) == ({"total": "20.00", "currency": "USD"}, "7")
