import pytest
from playwright.sync_api import expect

from tillproof.core.faults import Fault, Operation

SDK = "https://www.paypal.com/sdk/js?client-id=made-up&components=buttons,card-fields"
IN_BROWSER = """
createOrder: (data, actions) => actions.order.create({purchase_units: [{amount: {value: "20"}}]}),
onApprove: (data, actions) => actions.order.capture().then(captured),
"""
ON_SERVER = """
createOrder: create,
async onApprove({orderID}, actions) {
  const order = await capture(orderID);
  if (order.details?.[0].issue === "INSTRUMENT_DECLINED") return actions.restart();
  captured(order);
},
"""


def buttons(shop, options, query=""):
    script = f"""paypal.Buttons({{
      onCancel: (data) => note(data), onError: (error) => note(error.message), {options}
    }}).render("#pay")"""
    shop.open(script, SDK + query)


def test_the_browser_creates_and_captures_through_the_wire(shop, wire):
    buttons(shop, IN_BROWSER, "&currency=EUR")
    popup = shop.popup()
    popup.fill("#email", "ada@example.com")
    popup.click("#payment-submit-btn")
    assert shop.notes() == ["COMPLETED"]
    [payment] = wire.twin.payments()
    assert (payment.status, str(payment.amount)) == ("settled", "20.00 EUR")
    assert [c.operation for c in wire.calls() if c.operation] == ["token", "create", "capture"]
    order = wire.api.get(f"/v2/checkout/orders/{payment.id}").json()
    assert order["payer"]["email_address"] == "ada@example.com"


def test_with_no_on_approve_the_sdk_finishes_by_its_intent(shop, wire):
    shop.order = {"intent": "AUTHORIZE"}
    buttons(shop, "createOrder: create", "&intent=authorize")
    with shop.page.expect_response("**/authorize"):
        shop.approve()
    assert wire.statuses() == ["authorized"]


@pytest.mark.parametrize("how", ["link", "closing"])
def test_the_buyer_cancels(shop, wire, how):
    buttons(shop, ON_SERVER)
    popup = shop.popup()
    popup.wait_for_selector("#cancelLink")
    popup.click("#cancelLink") if how == "link" else popup.close()
    assert shop.notes() == [{"orderID": wire.twin.payments()[0].id}]
    assert wire.statuses() == ["created"]


@pytest.mark.parametrize("options", [IN_BROWSER, ON_SERVER], ids=["browser", "server"])
def test_declined_funding_reopens_the_window(shop, wire, options):
    wire.arm(Fault(operation="capture", effect="outcome", outcome="funding-declined"))
    buttons(shop, options)
    first = shop.popup()
    with shop.page.expect_popup() as second:
        first.click("#payment-submit-btn")
    assert second.value.inner_text("#notice") == "Your funding source was declined."
    second.value.click("#payment-submit-btn")
    assert shop.notes() == ["COMPLETED"]
    assert wire.statuses() == ["settled"]


@pytest.mark.parametrize(
    ("fault", "told", "status"),
    [
        ({"effect": "error", "status": 503}, "returned status 503", "approved"),
        ({"effect": "reset", "when": "after"}, "Failed to fetch", "settled"),
    ],
)
def test_a_fault_reaches_a_capture_in_the_browser(shop, wire, fault, told, status):
    wire.arm(Fault(operation="capture", **fault))
    buttons(shop, IN_BROWSER)
    shop.approve()
    assert told in shop.notes()[0]
    assert wire.statuses() == [status]
    assert [call.operation for call in wire.calls()].count(Operation.CAPTURE) == 1


def test_the_shop_prices_or_refuses_each_address(shop, wire):
    on_change = """onShippingChange({shipping_address: {country_code}}, actions) {
      const value = {US: "25.00", CA: "31.00"}[country_code];
      if (!value) return actions.reject();
      const path = "/purchase_units/@reference_id=='default'/amount";
      return actions.order.patch([{op: "replace", path, value: {currency_code: "USD", value}}]);
    }"""
    buttons(shop, IN_BROWSER + on_change)
    popup = shop.popup()
    popup.wait_for_selector("#total:text('25.00 USD')")
    popup.fill("#country_code", "FR")
    popup.click("#payment-submit-btn")
    popup.wait_for_selector("#notice:text('does not ship')")
    assert wire.statuses() == ["created"]
    popup.fill("#country_code", "ca")
    popup.click("#payment-submit-btn")
    assert shop.notes() == ["COMPLETED"]
    [payment] = wire.twin.payments()
    assert str(payment.amount) == "31.00 USD"
    [unit] = wire.api.get(f"/v2/checkout/orders/{payment.id}").json()["purchase_units"]
    assert unit["shipping"]["address"]["country_code"] == "CA"


def test_the_shop_hears_of_another_shipping_option(shop, wire):
    price = {"currency_code": "USD", "value": "9.00"}
    options = [
        {"id": name, "label": name, "type": "SHIPPING", "selected": name == "slow", "amount": price}
        for name in ("slow", "fast")
    ]
    shop.unit["shipping"] = {"options": options}
    buttons(shop, ON_SERVER + "onShippingOptionsChange: (d) => note(d.selectedShippingOption.id)")
    popup = shop.popup()
    popup.select_option("#shippingMethodsDropdown", "fast")
    popup.click("#payment-submit-btn")
    assert shop.notes(2) == ["fast", "COMPLETED"]
    order = wire.api.get(f"/v2/checkout/orders/{wire.twin.payments()[0].id}").json()
    shown = order["purchase_units"][0]["shipping"]["options"]
    assert [option["id"] for option in shown if option["selected"]] == ["fast"]


def test_a_click_can_be_disabled_or_rejected(shop, wire):
    guards = """onInit: (data, actions) => (window.switches = actions).disable(),
      onClick(data, actions) {
        note("click");
        return notes.length === 2 ? actions.reject() : actions.resolve();
      }"""
    buttons(shop, ON_SERVER + guards)
    shop.button.click()
    shop.notes(1)
    shop.page.evaluate("switches.enable()")
    shop.button.click()
    shop.notes(2)
    shop.approve()
    assert shop.notes(4) == ["click", "click", "click", "COMPLETED"]
    assert wire.statuses() == ["settled"]


@pytest.mark.parametrize(
    ("options", "query", "told"),
    [
        (ON_SERVER, "&currency=EUR", "Expected currency of the order to be EUR, got USD"),
        ("createOrder: () => post('/create')", "", "Expected an order id"),
        ("createOrder: () => 'UNKNOWN'", "", "INVALID_TOKEN"),
    ],
    ids=["currency", "not-an-id", "unknown-id"],
)
def test_a_mistake_in_the_integration_goes_to_on_error(shop, options, query, told):
    buttons(shop, options, query)
    shop.button.click()
    assert told in shop.notes()[0]


@pytest.mark.parametrize(
    ("option", "api"),
    [("createSubscription", "the Subscriptions API"), ("createVaultSetupToken", "the Vault API")],
)
def test_what_is_out_of_scope_is_reported_as_a_missing_api(shop, wire, option, api):
    buttons(shop, f"{option}() {{}}")
    shop.button.click()
    assert "501" in shop.notes()[0]
    assert [call.missing_api for call in wire.calls() if call.missing_api] == [api]


def card_fields(shop):
    script = """
    const fields = paypal.CardFields({
      createOrder: create,
      onCancel: () => note("cancelled"),
      onApprove: ({liabilityShift}) => note(liabilityShift),
    });
    for (const name of ["Number", "Expiry", "CVV", "Name"]) {
      fields[`${name}Field`]().render(`#${name.toLowerCase()}`);
    }
    submit.onclick = () => fields.submit().catch((error) => note(error.message));
    """
    shop.open(script, SDK)


def test_an_invalid_card_makes_no_order(shop, wire):
    card_fields(shop)
    shop.type_card("4012888888881882")
    shop.page.click("#submit")
    assert shop.notes() == ["INVALID_NUMBER"]
    assert wire.statuses() == []


@pytest.mark.parametrize(
    ("number", "control", "told"),
    [
        ("4868719166101368", "#submit-challenge", "POSSIBLE"),
        ("4868719181895556", "#submit-challenge", "NO"),
        ("4868719166101368", "#cancelLink", "cancelled"),
    ],
)
def test_a_3d_secure_challenge(shop, number, control, told):
    verification = {"verification": {"method": "SCA_ALWAYS"}}
    shop.order = {"payment_source": {"card": {"attributes": verification}}}
    card_fields(shop)
    shop.type_card(number)
    shop.page.click("#submit")
    shop.page.frame_locator("dialog iframe").locator(control).click()
    assert shop.notes() == [told]
    expect(shop.page.locator("dialog")).to_have_count(0)
