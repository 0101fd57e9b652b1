"""The sandbox buyer: a Chromium that logs in at PayPal and approves, and never reaches the shop."""

import base64
import hashlib
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qs, unquote, urlsplit
from urllib.request import getproxies

from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from tillproof.browser.chromium import launch
from tillproof.core.errors import SandboxError
from tillproof.providers.paypal.client import Client
from tillproof.providers.paypal.hosts import SANDBOX_HOSTS
from tillproof.providers.paypal.sandbox.account import Account

if TYPE_CHECKING:
    from playwright.sync_api import BrowserContext, Page, ProxySettings

_SITE = "www.sandbox.paypal.com"
_EMAIL = "#email, [name=login_email]"
_PASSWORD = "#password, [name=login_password]"
_APPROVE = "#payment-submit-btn, [data-testid=submit-button-initial], #confirmButtonTop"
_STEP_MS = 3000
_PAUSE_MS = 50
_ASK_EVERY_S = 1


class Approver:
    """One browser context serves a run, so that the buyer logs in once."""

    def __init__(self, context: "BrowserContext", account: Account) -> None:
        self._context = context
        self._account = account

    def approve(self, url: str, payer_on_record: Callable[[], str | None]) -> str:
        """Returns the payer id. A payment with no return address shows it only on record."""
        from playwright.sync_api import Error

        try:
            page = self._context.new_page()
            try:
                payer_id = self._go_through(page, url, payer_on_record)
            except SandboxError:
                page.close()
                raise
            page.close()
        except Error as error:
            cause = error.message.splitlines()[0]
            raise SandboxError(f"The sandbox buyer's browser failed: {cause}") from None
        return payer_id

    def _go_through(self, page: "Page", url: str, payer_on_record: Callable[[], str | None]) -> str:
        from playwright.sync_api import Error

        wait_s = self._account.wait_s
        deadline, left_for = time.monotonic() + wait_s, self._keep_at_paypal(page)
        try:
            page.goto(url, wait_until="commit", timeout=wait_s * 1000)
        except Error:
            if not left_for:
                raise
        page.set_default_timeout(_STEP_MS)
        pressed_at = None
        while not left_for and time.monotonic() < deadline:
            if pressed_at and time.monotonic() - pressed_at > _ASK_EVERY_S:
                if payer_id := payer_on_record():
                    return payer_id
                pressed_at = None
            with suppress(Error):  # The page may change under any step.
                if pressed_at is None and self._take_a_step(page):
                    pressed_at = time.monotonic()
            page.wait_for_timeout(_PAUSE_MS)
        if not left_for:
            raise SandboxError(
                f"The sandbox buyer could not approve within {wait_s} s, "
                f"and got as far as {urlsplit(page.url).path}.",
                "Check the buyer's login. PayPal may also have shown a captcha.",
            )
        address = urlsplit(left_for[0])
        query = parse_qs(f"{address.query}&{address.fragment.partition('?')[2]}")
        if payer_id := query.get("PayerID", [""])[0] or payer_on_record():
            return payer_id
        raise SandboxError(f"The sandbox buyer was sent to {address.hostname} before approving.")

    def _take_a_step(self, page: "Page") -> bool:
        """Does what the page asks for next. True when that was to approve."""
        cookies, email, password, onward, approve = (
            page.locator(selector).filter(visible=True).first
            for selector in ("#acceptAllButton", _EMAIL, _PASSWORD, "#btnNext", _APPROVE)
        )
        if cookies.count():
            cookies.click()
        if email.count() and email.is_editable():
            email.fill(self._account.buyer_email)
        if onward.count():
            onward.click()
        elif password.count():
            password.fill(self._account.buyer_password)
            page.locator("#btnLogin").click()
        elif approve.count():
            approve.click()
            return True
        return False

    def _keep_at_paypal(self, page: "Page") -> list[str]:
        """Stops the page from leaving the sandbox. The list gains each address that it tried."""
        # Not Playwright's routing, which misses a redirect.
        session, left_for = self._context.new_cdp_session(page), []
        top = session.send("Page.getFrameTree")["frameTree"]["frame"]["id"]

        def decide(paused: dict[str, Any]) -> None:
            from playwright.sync_api import Error

            request, which = paused["request"], {"requestId": paused["requestId"]}
            with suppress(Error):  # The page has been closed.
                if paused["frameId"] != top or urlsplit(request["url"]).hostname in SANDBOX_HOSTS:
                    session.send("Fetch.continueRequest", which)
                else:
                    left_for.append(request["url"] + request.get("urlFragment", ""))
                    session.send("Fetch.fulfillRequest", {**which, "responseCode": 204})

        session.on("Fetch.requestPaused", decide)
        session.send("Fetch.enable", {"patterns": [{"resourceType": "Document"}]})
        return left_for


@contextmanager
def open_approver(client: Client, account: Account) -> Iterator[Approver]:
    # Chromium ignores SSL_CERT_FILE, so it is told the key that the client has verified with it.
    key = _key_digest(client.certificate_of(_SITE)) if os.environ.get("SSL_CERT_FILE") else ""
    with launch("", key) as chromium:
        yield Approver(chromium.browser.new_context(proxy=_proxy(), locale="en-US"), account)


def _key_digest(certificate: bytes) -> str:
    key = x509.load_der_x509_certificate(certificate).public_key()
    encoded = key.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)
    return base64.b64encode(hashlib.sha256(encoded).digest()).decode()


def _proxy() -> "ProxySettings | None":
    proxies = getproxies()
    if not (url := proxies.get("https")):
        return None
    address = urlsplit(url if "://" in url else f"http://{url}")
    settings: ProxySettings = {
        "server": f"{address.scheme}://{address.netloc.rpartition('@')[2]}",
        "bypass": proxies.get("no", ""),
    }
    if address.username:
        settings["username"] = unquote(address.username)
        settings["password"] = unquote(address.password or "")
    return settings
