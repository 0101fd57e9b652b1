"""The same scripts and pages, from the plain port of a standalone twin."""

import httpx2
import pytest

from tillproof import Twin

SCRIPT = """
const callbacks = {
  createOrder: create,
  onApprove: (data) => note(data.liabilityShift ?? "approved"),
  onError: (error) => note(error.message),
};
const fields = paypal.CardFields(callbacks);
for (const name of ["Number", "Expiry", "CVV", "Name"]) {
  fields[`${name}Field`]().render(`#${name.toLowerCase()}`);
}
submit.onclick = () => fields.submit();
paypal.Buttons({
  ...callbacks,
  onApprove: (data, actions) => actions.order.capture().then(captured),
}).render("#pay");
"""


@pytest.fixture
def open_shop(shop, wire):
    with Twin() as twin, httpx2.Client(base_url=twin.url, auth=("a", "b"), trust_env=False) as api:

        def open_shop(**order):
            shop.api, shop.admitted, shop.order = api, twin.url, order
            shop.open(SCRIPT, f"{twin.url}/sdk/js?client-id=a&components=buttons,card-fields")

        yield open_shop
    assert wire.calls() == []


def test_a_purchase(shop, open_shop):
    open_shop()
    shop.approve()
    assert shop.notes() == ["COMPLETED"]


def test_a_card_with_a_challenge(shop, open_shop):
    open_shop(payment_source={"card": {"attributes": {"verification": {"method": "SCA_ALWAYS"}}}})
    shop.type_card("4868719166101368")
    shop.page.click("#submit")
    shop.page.frame_locator("dialog iframe").locator("#submit-challenge").click()
    assert shop.notes() == ["POSSIBLE"]
