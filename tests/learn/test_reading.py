"""The rules that need no browser."""

import json
from decimal import Decimal

import pytest

from tillproof.learn.hosts import is_tracker, without_session
from tillproof.learn.page.fields import kind_of
from tillproof.learn.page.totals import prices_in, total_in
from tillproof.learn.page.view import Control, view_of
from tillproof.learn.visit.barrier import Asked, objection
from tillproof.learn.visit.safety import Leeway
from tillproof.learn.visit.walls import wall_in_answer

SHOP = "https://shop.example"


@pytest.mark.parametrize(
    ("text", "price"),
    [
        ("$1,234.50", "1234.50"),
        ("1.234,50 €", "1234.50"),
        ("1\u202f234,50\u00a0€", "1234.50"),
        ("CHF 1'234.50", "1234.50"),
        ("¥1,200", "1200"),
        ("2 × 19.99 USD", "19.99"),
        ("Size 42 £9", "9"),
    ],
)
def test_prices(text, price):
    assert prices_in(text) == [Decimal(price)]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Subtotal\t$10.00\nShipping\t$0.00\nTotal\t$10.00", "total"),
        ("Gesamtsumme\ninkl. MwSt.\n12,50 €", "total"),
        ("Total\n(Inclusive of tax $0.00)\n$40.00", "total"),
        ("Total TTC 9,90 €\nTotal TVA 0,00 €", "total"),
        ("Subtotal $10.00\nTotal", "subtotal"),
        ("Product\tTotal\nBoot\t$10.00", "amount"),
        ("Subtotal $10.00\nTotal $NaN", None),
        ("Subtotal $10.00\nTotal\nundefined", None),
        ("Subtotal $10.00\nTotal $0.00", None),
        ("Total (tax incl.) €24.00\nGift card amount £0.00\nTotal paid $0.00", "total"),
        ("Total IVA incluido 24,00 €\nTotal impuestos 0,00 €", "total"),
        ("Amount due\n$5.00", "total"),
        ("Total -£24.00", None),
        ("Gesamt 0,00 €\nVersandbetrag 4,00 €", None),
        ("Total\nSpend £30.00 more to pay no shipping", "amount"),
        ("Thank you", None),
    ],
)
def test_totals(text, found):
    assert total_in(text) == found


@pytest.mark.parametrize(
    ("facts", "kind"),
    [
        ({"autocomplete": "shipping address-level2", "name": "x"}, "city"),
        ({"name": "E-Mail-Adresse"}, "email"),
        ({"name": "First line of address"}, "address"),
        ({"name": "Address line 2"}, "address2"),
        ({"name": "Straße und Hausnummer"}, "address"),
        ({"name": "Hausnummer", "autocomplete": "address-line2"}, "house_number"),
        ({"name": "Code postal"}, "postcode"),
        ({"name": "Adresse postale"}, "address"),
        ({"placeholder": "Población"}, "city"),
        ({"key": "billing[lastName]"}, "last_name"),
        ({"name": "Name on card"}, "card"),
        ({"name": "Gutscheincode"}, "coupon"),
    ],
)
def test_what_a_field_asks_for(facts, kind):
    assert kind_of(Control(role="textbox", **facts)) == kind


@pytest.mark.parametrize(
    "asked",
    [
        Asked("POST", "https://api.stripe.com/v1/payment_intents/pi_1/confirm"),
        Asked("POST", "https://www.paypal.com/v2/checkout/orders/5O1/capture"),
        Asked(
            "POST", "https://checkoutshopper-live.adyen.com/checkoutshopper/v1/sessions/C/payments"
        ),
        Asked("POST", "https://payments.braintree-api.com/graphql", "mutation { chargeCreditCard("),
        Asked("POST", f"{SHOP}/api/orders/5O1/capture"),
        Asked("GET", "https://www.paypal.com/checkoutnow?token=1", moves_the_page=True),
    ],
)
@pytest.mark.parametrize("leeway", Leeway)
def test_a_payment_is_never_confirmed(asked, leeway):
    assert objection(asked, leeway)


@pytest.mark.parametrize(
    "asked",
    [
        Asked("POST", f"{SHOP}/?wc-ajax=checkout"),
        Asked("POST", f"{SHOP}/?rest_route=%2Fwc%2Fstore%2Fv1%2Fcheckout"),
        Asked("POST", f"{SHOP}/module/ps_wirepayment/validation"),
        Asked("POST", f"{SHOP}/rest/V1/guest-carts/1/payment-information"),
        Asked("GET", f"{SHOP}/checkout_process.php", kind="Document"),
        Asked("POST", f"{SHOP}/checkout", "action=place_order&x=1"),
        Asked("POST", f"{SHOP}/graphql", '{"query": "mutation { placeOrder(input: 1) }"}'),
    ],
)
def test_an_order_request_passes_only_as_an_address_form(asked):
    assert objection(asked, Leeway.USUAL)
    assert bool(objection(asked, Leeway.ADDRESS)) is (asked.method == "GET")


@pytest.mark.parametrize(
    "asked",
    [
        Asked("POST", f"{SHOP}/?wc-ajax=update_order_review"),
        Asked("POST", f"{SHOP}/checkout/payment"),
        Asked("GET", f"{SHOP}/js/place-order.js", kind="Script"),
        Asked("GET", f"{SHOP}/img/confirm_order.gif", kind="Image"),
        Asked("GET", f"{SHOP}/products/capture", kind="Document"),
        Asked("GET", f"{SHOP}/api/v1/payments"),
        Asked("GET", f"{SHOP}/product/complete-order-book", kind="Document"),
        Asked("GET", "https://api.stripe.com/v1/elements/sessions"),
    ],
)
def test_ordinary_requests_pass(asked):
    assert objection(asked, Leeway.USUAL) is None


@pytest.mark.parametrize(
    ("status", "headers", "text", "vendor"),
    [
        (403, {"cf-mitigated": "challenge"}, "", "Cloudflare"),
        (503, {}, "Your access to this site has been limited. Wordfence", "Wordfence"),
        (200, {}, "Please verify you are a human", ""),
        (429, {}, "Slow down", ""),
        (503, {}, "Service unavailable. Cloudflare Ray ID 1", None),
        (503, {}, "Maintenance\nWe will be back in just a moment.", None),
        (521, {}, "Web server is down. Cloudflare", None),
        (403, {}, "CSRF verification failed", None),
    ],
)
def test_a_wall_is_told_from_a_shop_that_is_down(status, headers, text, vendor):
    wall = wall_in_answer(status, headers, text)
    assert (wall and wall.vendor) == vendor


def test_trackers_are_known_by_their_host_alone():
    assert is_tracker("https://region1.google-analytics.com/x")
    assert not is_tracker("https://maps.googleapis.com/maps/api/place?from=google-analytics.com")
    assert not is_tracker("https://not-hotjar.com/x")


def test_a_saved_address_holds_no_session():
    assert without_session(f"{SHOP}/p.php?id=2&osCsid=abc#top") == f"{SHOP}/p.php?id=2"


def test_a_broken_address_on_a_page_leads_nowhere():
    broken = "https://[your-shop]/terms"
    tile = {"number": 1, "title": "Cap", "text": "Cap $5.00", "href": broken}
    controls = [{"href": broken, "tile": tile}, {"href": f"{SHOP}/cart"}]
    page = {"url": SHOP, "controls": controls, "folded_links": [["Terms", broken]]}
    view = view_of(json.dumps(page))
    assert [without_session(control.href) for control in view.controls] == ["", f"{SHOP}/cart"]
    assert (view.controls[0].tile.href, view.folded_links) == ("", [("Terms", "")])
    assert not is_tracker("http://[object")
