import re

import pytest

from tillproof.core.faults import Outcome

PAYMENTS = "/v1/payments/payment"


def items(*lines, **extra):
    return {
        "items": [
            {"name": "Hat", "currency": "USD", "price": price, "quantity": quantity, **extra}
            for price, quantity in lines
        ]
    }


def test_a_payment_is_created_approved_and_executed(paypal):
    created = paypal.post(f"{PAYMENTS}/", paypal.payment_body(20))
    payment, token = created["id"], paypal.entry.token
    assert (created.status, created["state"]) == (201, "created")
    assert re.fullmatch("PAYID-[0-9A-Z]{24} EC-[0-9A-Z]{17}", f"{payment} {token}")
    assert created["links"][1] == {
        "href": f"https://www.sandbox.paypal.com/cgi-bin/webscr?cmd=_express-checkout&token={token}",
        "rel": "approval_url",
        "method": "REDIRECT",
    }
    assert paypal.execute(payment).brief == (400, "PAYMENT_NOT_APPROVED_FOR_EXECUTION")

    shown = paypal.get(f"{PAYMENTS}/{paypal.approve(payment)}")
    payer = shown["payer"]["payer_info"]["payer_id"]
    assert shown["state"] == "created"
    back = f"http://shop.test/back?cart=7&paymentId={payment}&token={token}&PayerID={payer}"
    assert paypal.twin.way_back(payment).return_url == back
    assert paypal.execute(payment, {"payer_id": "OTHER"}).brief == (400, "INVALID_PAYER_ID")

    executed = paypal.execute(payment)
    sale = executed["transactions"][0]["related_resources"][0]["sale"]
    assert (executed.status, executed["state"], sale["state"]) == (200, "approved", "completed")
    assert sale["amount"] == {"total": "20.00", "currency": "USD"}
    assert paypal.get(f"/v1/payments/sale/{sale['id']}").json == sale
    assert paypal.execute(payment).brief == (400, "PAYMENT_ALREADY_DONE")


@pytest.mark.parametrize(
    ("total", "details", "item_list", "status"),
    [
        ("1,234.50", {}, {}, 201),
        ("20", {"subtotal": 18, "tax": "2", "shipping": ""}, items((9, "2")), 201),
        ("20", {"subtotal": 21, "shipping_discount": "-1.00"}, None, 201),
        ("20", {"subtotal": 21, "shipping_discount": "1.00"}, None, 201),
        ("20", {"shipping": "5"}, None, 201),
        ("20", {"shipping": "5"}, items((15, 1)), 201),
        ("20", None, items((25, 1), (-5, 1), (3, 0), name="n" * 200), 201),
        ("20", {"subtotal": 18, "tax": 1}, None, 400),
        ("20", {"shipping": "21"}, None, 400),
        ("20", {"shipping": "5"}, items((14, 1)), 400),
        ("20", None, items((20, 1), currency="EUR"), 400),
        ("20", None, items((40, 0.5)), 400),
        ("20,00", None, None, 400),
        (0, None, None, 400),
    ],
)
def test_sums(paypal, total, details, item_list, status):
    result = paypal.create_payment(total, details, item_list=item_list)
    assert (result.status, result.answer.bad_amount) == (status, status == 400)


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"intent": "CAPTURE"}, "intent"),
        ({"payer": {"payment_method": "cash"}}, "payer.payment_method"),
        ({"redirect_urls": {"return_url": "http://shop.test/"}}, "redirect_urls.cancel_url"),
        (
            {"transactions": [{"amount": {"total": 3 * 49.95, "currency": "USD"}}]},
            "transactions[0].amount.total",
        ),
    ],
)
def test_errors_are_flat_and_name_the_field(paypal, change, field):
    refused = paypal.post(PAYMENTS, paypal.payment_body() | change)
    assert (refused.status, refused["name"]) == (400, "VALIDATION_ERROR")
    assert set(refused.json) == {"name", "message", "information_link", "debug_id", "details"}
    assert refused["details"][0]["field"] == field


@pytest.mark.parametrize(
    ("amount", "outcome", "kept"),
    [
        ({"total": "30", "currency": "USD"}, None, "30.00 USD"),
        (None, None, "20.00 USD"),
        ({"total": "20", "currency": "EUR"}, None, "0.00 USD"),
        ({"total": "30", "currency": "USD"}, Outcome.REFUSED, "0.00 USD"),
    ],
)
def test_execute_may_carry_the_final_amount(paypal, amount, outcome, kept):
    body = {"transactions": [{"amount": amount}]}
    paypal.execute(paypal.approved_payment(), body, outcome=outcome)
    assert str(paypal.entry.kept) == kept


def test_neither_a_token_nor_an_order_id_is_a_payment_id(paypal):
    paypal.create_payment()
    for name in (paypal.entry.token, paypal.create()["id"]):
        assert paypal.get(f"{PAYMENTS}/{name}").brief == (404, "INVALID_RESOURCE_ID")


@pytest.mark.parametrize(
    ("plain", "escaped"), [("&", "&"), ("&", "&amp;"), ("&", "\\u0026"), ("/", "\\/")]
)
def test_an_approval_link_is_found_in_a_page(paypal, plain, escaped):
    created = paypal.create_payment()
    link = created["links"][1]["href"].replace(plain, escaped)
    assert paypal.twin.linked_payment(f'go to "{link}"') == created["id"]
    assert paypal.twin.linked_payment(link.replace("paypal.com", "shop.test")) is None


def test_a_stray_shipping_field_does_not_break_the_approval_page(paypal):
    payment = paypal.create_payment(shipping="5.00")["id"]
    token = paypal.twin.way_back(payment).values["token"]
    assert paypal.get(f"/checkoutnow?token={token}").status == 200
    paypal.post(f"/checkoutweb/approve?token={token}")
    assert paypal.entry.status == "approved"
