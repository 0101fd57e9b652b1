"""The real command in a real browser, with the bundled catalogue."""

import re
import shutil
import signal
import subprocess
from html import escape

import httpx2
import pytest
from model_servers import without_models
from playwright.sync_api import expect, sync_playwright
from support import TILLPROOF, environment, need


@pytest.fixture
def desk(tmp_path):
    """The login link and the twin's address, as the terminal shows them."""
    command = [*TILLPROOF, "desk", "--port", "0", "--owner", "Ada", "--model", "none"]
    env = without_models(environment(tmp_path))
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as process:
        try:
            greeting = "".join(iter(lambda: process.stdout.readline().split("Ctrl-C")[0], ""))
            yield re.findall(r"http://\S+", greeting)
        finally:
            process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0


@pytest.fixture
def page():
    need("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield browser.new_context().new_page()
        browser.close()


def test_from_a_request_to_a_recovered_receipt(desk, page):
    link, twin = desk

    def press(name):
        page.get_by_role("button", name=name).click()

    def reach(stage):
        page.wait_for_selector(f"[data-stage={stage}]")
        expect(page.locator("#backend")).to_contain_text("Local twin")

    def ledger():
        payments = httpx2.get(f"{twin}ledger", trust_env=False, verify=False).json()["payments"]
        return [(payment["status"], payment["amount"]["amount"]) for payment in payments]

    page.goto(link)
    page.get_by_label("What do you need?").fill("10 inner tubes and 2 sets of tyre levers")
    page.get_by_label("Budget").fill("100")
    press("Get a quote")
    reach("questions")
    page.get_by_role("radio", name="Inner tube 700c").check()
    press("Send the answer")
    reach("quoted")

    # Another site has learned the whole form, even its token, and sends it in the owner's browser.
    form, other = page.locator("form[action$=approve]"), page.context.new_page()
    address, fields = form.evaluate("form => [form.action, [...new FormData(form)]]")
    inputs = "".join(f'<input name="{name}" value="{escape(value)}">' for name, value in fields)
    trap = f'<form method="post" action="{address}">{inputs}<button>Win</button></form>'
    other.route("**/trap", lambda route: route.fulfill(content_type="text/html", body=trap))
    for site, refusal in (("localhost", "not logged in"), ("127.0.0.1", "another site")):
        other.goto(twin.replace("localhost", site) + "trap")
        other.click("button")
        expect(other.locator("h1")).to_contain_text(refusal)
    page.reload()

    press("Approve 68.00 USD")
    reach("approved")
    page.get_by_role("switch", name="Lose the capture reply").check()
    press("Continue to PayPal")
    page.wait_for_selector("#payment-submit-btn")
    assert (page.url.startswith("http://localhost:"), ledger()) == (True, [("created", "68.00")])
    page.click("#payment-submit-btn")
    reach("unknown")
    assert ledger() == [("settled", "68.00")]

    press("Reconcile with PayPal")
    reach("paid")
    expect(page.locator("#recovered")).to_be_visible()
    expect(page.locator("#evidence")).to_contain_text("The same as the approved quote's")
    expect(page.locator("#log")).to_contain_text("approved by Ada")
    assert ledger() == [("settled", "68.00")]
