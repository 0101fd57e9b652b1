import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from support import need

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    need("chromium")
    with sync_playwright() as playwright:
        # No name resolves, so the page has nothing but the twin.
        rules = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        chromium = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=[rules]
        )
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser, hooked):
    opened, errors = browser.new_page(), []
    opened.on("pageerror", lambda error: errors.append(error.message))
    opened.goto(hooked.twin.url)
    yield opened
    opened.close()
    assert errors == []


def press(page, name):
    page.get_by_role("button", name=name, exact=True).press("Enter")
    expect(page.get_by_role("status")).to_contain_text(f"{name}: done.")


def test_a_purchase_is_steered_by_keyboard(page, hooked):
    twin, order = hooked.twin, hooked.client.create().json()["id"]
    page.get_by_label("Hold events", exact=True).press("Space")
    expect(page.get_by_role("status")).to_contain_text("Hold: done.")
    press(page, f"Approve {order}")
    assert f"token={order}" in page.get_by_text("Return to the shop").get_attribute("href")
    page.get_by_label("Fault", exact=True).select_option(label="It is left pending")
    press(page, "Add fault")
    hooked.client.capture(order)
    press(page, f"Complete {order}")
    assert twin.ledger[0].status == "settled"
    press(page, "Repeat PAYMENT.CAPTURE.COMPLETED")
    assert hooked.events == [("PAYMENT.CAPTURE.COMPLETED", "SUCCESS")] * 2
    before = twin.now
    press(page, "+1 day")
    assert (twin.now - before).days == 1


def test_updates_leave_the_focus_and_show_a_shops_text_as_text(page, hooked):
    order = hooked.client.create().json()["id"]
    button = page.get_by_role("button", name=f"Approve {order}")
    button.focus()
    hooked.client.create(invoice_id="<img src=x><b>7</b>")
    expect(page.locator("#ledger")).to_contain_text("<img src=x><b>7</b>")
    expect(button).to_be_focused()
    assert page.locator("img, b").count() == 0


def test_the_approval_link_works_in_a_browser(page, hooked):
    created = hooked.client.create().json()
    page.route("http://localhost:1/**", lambda route: route.fulfill(body="back"))
    page.goto(next(link["href"] for link in created["links"] if link["rel"] == "approve"))
    page.click("#payment-submit-btn")
    assert hooked.arrivals.get(timeout=60)[0] == "CHECKOUT.ORDER.APPROVED"
    assert hooked.twin.ledger[0].status == "approved"
