"""The buyer's pages, reached by redirect."""

import pytest

WWW = "https://www.sandbox.paypal.com"


def approval_link(created):
    return next(link["href"] for link in created["links"] if link["rel"].startswith("approv"))


def test_the_page_is_marked_and_shows_the_shops_text_as_text(shop, wire):
    text = '</script><img src=x onerror="document.title=1"> $total'
    shop.unit |= {"description": text, "shipping": {"address": {"address_line_1": text}}}
    shop.unit["shipping"]["address"]["country_code"] = "US"
    order = shop.create()
    shop.page.goto(approval_link(order))
    assert "not PayPal" in shop.page.inner_text("header")
    assert shop.page.inner_text("#summary li") == shop.page.input_value("#address_line_1") == text
    assert shop.page.locator("img").count() == 0
    shop.page.click("#payment-submit-btn")
    shop.page.wait_for_url(f"{shop.url}/?done&token={order['id']}&PayerID=*")
    assert wire.statuses() == ["approved"]


def test_a_v1_buyer_cancels_and_then_approves(shop, wire):
    payment = {
        "intent": "sale",
        "payer": {"payment_method": "paypal"},
        "transactions": [{"amount": {"total": "5.00", "currency": "USD"}}],
        "redirect_urls": {"return_url": f"{shop.url}/?done", "cancel_url": f"{shop.url}/?left"},
    }
    created = wire.api.post("/v1/payments/payment", json=payment).json()
    assert "/cgi-bin/webscr?cmd=_express-checkout&token=" in approval_link(created)
    shop.page.goto(approval_link(created))
    shop.page.click("#cancelLink")
    shop.page.wait_for_url(f"{shop.url}/?left&token=EC-*")
    assert wire.statuses() == ["created"]
    shop.page.goto(approval_link(created))
    shop.page.click("#payment-submit-btn")
    shop.page.wait_for_url(f"{shop.url}/?done&paymentId={created['id']}&token=EC-*")
    assert wire.statuses() == ["approved"]


def test_the_shipping_preference_locks_or_hides_the_address(shop):
    shop.unit["shipping"] = {"address": {"address_line_1": "2 High St", "country_code": "GB"}}
    shop.order = {"application_context": {"shipping_preference": "SET_PROVIDED_ADDRESS"}}
    shop.page.goto(approval_link(shop.create()))
    assert shop.page.is_disabled("#country_code")
    shop.order = {"application_context": {"shipping_preference": "NO_SHIPPING"}}
    shop.page.goto(approval_link(shop.create()))
    assert shop.page.locator("#address").count() == 0
    shop.page.click("#payment-submit-btn")
    shop.page.wait_for_selector("h1:text('Payment approved')")


def test_a_page_can_call_the_api_across_origins(shop, wire):
    shop.page.goto(f"{WWW}/sdk/js")
    call = """async () => (await fetch("https://api-m.sandbox.paypal.com/v2/checkout/orders/X", {
      headers: {Authorization: "Bearer stale"},
    })).json()"""
    assert shop.page.evaluate(call)["error"] == "invalid_token"


@pytest.fixture
def token(wire):
    unit = {"amount": {"currency_code": "USD", "value": "1.00"}}
    order = {"intent": "CAPTURE", "purchase_units": [unit]}
    return wire.api.post("/v2/checkout/orders", json=order).json()["id"]


@pytest.mark.parametrize(
    ("form", "status", "told"),
    [
        ({"login_email": "nobody"}, 400, "email address is not valid"),
        ({"country_code": "USA"}, 400, "two letters"),
        ({"token": "OTHER"}, 404, "no payment with this token"),
    ],
)
def test_a_bad_form_approves_nothing(wire, token, form, status, told):
    answer = wire.api.post(f"{WWW}/checkoutweb/approve?token={token}", data=form)
    assert (answer.status_code, told in answer.text) == (status, True)
    assert wire.statuses() == ["created"]


def test_a_paid_order_has_no_approval_page(wire, token):
    approved = wire.api.post(f"{WWW}/checkoutweb/approve?token={token}")
    assert "The shop gave no address" in approved.text
    wire.api.post(f"/v2/checkout/orders/{token}/capture", json={})
    assert "already been made" in wire.api.get(f"{WWW}/checkoutnow?token={token}").text


def test_an_expired_order_has_no_approval_page(wire, token):
    wire.clock.advance(4 * 3600)
    assert "has expired" in wire.api.get(f"{WWW}/checkoutnow?token={token}").text


def test_payments_standard_is_still_a_missing_api(wire):
    wire.api.get(f"{WWW}/cgi-bin/webscr?cmd=_xclick")
    assert "Payments Standard" in wire.calls()[-1].missing_api


def test_a_challenge_by_redirect_can_be_answered_once(shop, wire):
    card = {"number": "4868719166101368", "expiry": "2045-12"}
    card["attributes"] = {"verification": {"method": "SCA_ALWAYS"}}
    path = f"/v2/checkout/orders/{shop.create()['id']}/confirm-payment-source"
    links = wire.api.post(path, json={"payment_source": {"card": card}}).json()["links"]
    [address] = [link["href"] for link in links if link["rel"] == "payer-action"]
    shop.page.goto(address)
    shop.page.click("#submit-challenge")
    shop.page.wait_for_url(f"{shop.url}/?done&*")
    assert wire.statuses() == ["approved"]
    assert "not waiting for 3-D Secure" in wire.api.get(address).text
