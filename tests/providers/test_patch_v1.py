import pytest

ITEMS = {"items": [{"name": "Hat", "currency": "USD", "price": "20.00", "quantity": 1}]}
ADDRESS = "item_list/shipping_address"


def patch(paypal, payment, **changes):
    operations = [
        {"op": "replace", "path": f"/transactions/0/{path}", "value": value}
        for path, value in changes.items()
    ]
    return paypal.send("PATCH", f"/v1/payments/payment/{payment}", operations)


def test_shipping_can_be_added_until_the_payment_is_executed(paypal):
    payment = paypal.approved_payment(item_list=ITEMS, custom="cart-7")
    amount = {"total": "25.00", "currency": "USD", "details": {"subtotal": "20", "shipping": "5"}}
    result = patch(paypal, payment, amount=amount, invoice_number="A-1")
    assert (result.status, result["transactions"][0]["custom"]) == (200, "cart-7")
    paypal.execute(payment)
    assert (paypal.entry.kept.amount, paypal.entry.invoice) == (25, "A-1")
    assert patch(paypal, payment, custom="late").brief == (400, "PAYMENT_ALREADY_DONE")


@pytest.mark.parametrize(
    "change",
    [
        {"amount": {"total": "25.00", "currency": "USD"}},
        {"amount": {"total": "20.00", "currency": "EUR"}},
        {"related_resources": []},
    ],
)
def test_a_refused_patch_changes_nothing(paypal, change):
    payment = paypal.approved_payment(item_list=ITEMS)
    assert patch(paypal, payment, invoice_number="A-1", **change).brief == (400, "VALIDATION_ERROR")
    assert paypal.entry.invoice is None


def test_the_newer_of_two_addresses_wins(paypal):
    payment, ledger = paypal.approved_payment(), paypal.twin._ledger
    ledger.set_address(
        ledger.named(payment),
        {"address_line_1": "2 High St", "admin_area_2": "Leeds", "country_code": "GB"},
    )
    for change, city in (
        ({"custom": "7"}, "Leeds"),
        ({ADDRESS: {"line1": "1 Low St", "city": "York", "country_code": "GB"}}, "York"),
    ):
        payer = patch(paypal, payment, **change)["payer"]["payer_info"]
        assert payer["shipping_address"]["city"] == city
