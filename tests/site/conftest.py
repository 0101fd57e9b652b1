"""A real Chromium behind the real front, and a shop with a strict content security policy."""

import base64
import json
import shutil
import ssl
import threading
from contextlib import contextmanager
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from random import Random
from types import SimpleNamespace

import httpx2
import pytest
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from playwright.sync_api import sync_playwright
from support import need

from tillproof.core.clock import Clock
from tillproof.core.history import Call
from tillproof.providers import default_provider
from tillproof.providers.paypal.hosts import HOSTS
from tillproof.wire.certificates import Certificates
from tillproof.wire.front import LOOPBACK, Front
from tillproof.wire.switchboard import Hosts, Switchboard, Watch

POLICY = "default-src 'self'; script-src 'self' {0}; frame-src {0}"
PAGE = """<!doctype html><link rel="icon" href="/icon"><div id="pay"></div><div id="number"></div>
<div id="expiry"></div><div id="cvv"></div><div id="name"></div><button id="submit">Pay</button>
<script src="/helpers.js"></script>{scripts}<script src="/shop.js"></script>"""
HELPERS = """
window.notes = [];
window.note = (value) => void notes.push(value);
window.post = async (path) => (await fetch(path, { method: "POST" })).json();
window.create = async () => (await post("/create")).id;
window.capture = (id) => post(`/capture/${id}`);
window.captured = (order) => note(order.purchase_units[0].payments.captures[0].status);
addEventListener("securitypolicyviolation", (event) => note(`blocked ${event.blockedURI}`));
"""


@pytest.fixture(scope="session")
def certificates(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    certificates = Certificates(folder / "shared", folder / "front.pem")
    certificates.issue(Hosts(HOSTS).answered)
    return certificates


@pytest.fixture
def wire(certificates):
    clock, events = Clock(), []
    twin = default_provider().twin(clock, Random(1))
    switchboard = Switchboard(twin, Hosts(HOSTS))

    def arm(*faults):
        switchboard.watch = Watch(events.append, faults)

    arm()
    with Front(switchboard, certificates) as front:
        proxy = f"http://{LOOPBACK}:{front.listen_as_proxy()}"
        with httpx2.Client(
            base_url="https://api-m.sandbox.paypal.com",
            proxy=proxy,
            verify=ssl.create_default_context(cafile=certificates.authority),
            auth=("made-up", "secret"),
            trust_env=False,
        ) as api:
            yield SimpleNamespace(
                twin=twin,
                clock=clock,
                proxy=proxy,
                api=api,
                arm=arm,
                calls=lambda: [event for event in events if isinstance(event, Call)],
                statuses=lambda: [payment.status for payment in twin.payments()],
            )
        assert front.errors == []


# Not for the session: Playwright's event loop would stand in the way of other tests.
@pytest.fixture(scope="module")
def chromium(certificates):
    need("chromium")
    key = x509.load_pem_x509_certificate(certificates.server.read_bytes()).public_key()
    digest = sha256(key.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)).digest()
    arguments = [
        f"--ignore-certificate-errors-spki-list={base64.b64encode(digest).decode()}",
        "--disable-background-networking",
        f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {LOOPBACK}",
    ]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=arguments
        )
        yield browser
        browser.close()


@contextmanager
def serving(respond):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, headers, content = respond(self.path, body)
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content.encode())

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer((LOOPBACK, 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://{LOOPBACK}:{server.server_port}"
        server.shutdown()


class Shop:
    """The shop's server, and a buyer at its page."""

    def __init__(self, api, page):
        self.api, self.page = api, page
        self.url, self.script, self.sdk = "", "", None
        self.admitted = "https://www.paypal.com"
        self.unit = {"amount": {"currency_code": "USD", "value": "20.00"}}
        self.order = {}
        self.posted = []

    def create(self):
        urls = {"return_url": f"{self.url}/?done", "cancel_url": f"{self.url}/?left"}
        order = {"intent": "CAPTURE", "purchase_units": [self.unit], "application_context": urls}
        return self.api.post("/v2/checkout/orders", json=order | self.order).json()

    def respond(self, target, body):
        match target.partition("?")[0].split("/")[1:]:
            case [""]:
                scripts = f'<script src="{self.sdk}"></script>' if self.sdk else ""
                policy = {"Content-Security-Policy": POLICY.format(self.admitted)}
                return 200, {"Content-Type": "text/html", **policy}, PAGE.format(scripts=scripts)
            case ["helpers.js" | "shop.js" as name]:
                code = HELPERS if name == "helpers.js" else self.script
                return 200, {"Content-Type": "text/javascript; charset=utf-8"}, code
            case ["create"]:
                answer = self.create()
            case ["capture", order]:
                answer = self.api.post(f"/v2/checkout/orders/{order}/capture", json={}).json()
            case ["client-token"]:
                form = {"grant_type": "client_credentials", "response_type": "client_token"}
                answer = self.api.post("/v1/oauth2/token", data=form).json()
            case ["form"]:
                self.posted.append(body.decode())
                answer = {"taken": True}
            case _:
                return 204, {}, ""
        return 200, {"Content-Type": "application/json"}, json.dumps(answer)

    def open(self, script, sdk=None):
        self.script, self.sdk = script, sdk
        self.page.goto(self.url)

    @property
    def button(self):
        frame = self.page.frame_locator("iframe.component-frame")
        return frame.locator('[data-funding-source="paypal"]')

    def popup(self, button=None):
        with self.page.expect_popup() as opened:
            (button or self.button).click()
        return opened.value

    def approve(self, button=None):
        self.popup(button).click("#payment-submit-btn")

    def type_card(self, number="4012888888881881", name="Test Buyer"):
        typed = {"number": number, "expiry": "12 / 45", "cvv": "123", "name": name}
        hints = ("cc-number", "cc-exp", "cc-csc", "cc-name")
        for (kind, text), hint in zip(typed.items(), hints, strict=True):
            frame = self.page.frame_locator(f"iframe[title=paypal_card_{kind}_field]")
            frame.locator(f"[autocomplete={hint}]").fill(text)

    def notes(self, count=1):
        """What the shop's callbacks have noted, once there are `count` notes."""
        self.page.wait_for_function("(count) => window.notes?.length >= count", arg=count)
        return self.page.evaluate("notes")


@pytest.fixture
def shop(chromium, wire):
    context = chromium.new_context(proxy={"server": wire.proxy})
    context.set_default_timeout(60_000)
    shop = Shop(wire.api, context.new_page())
    with serving(shop.respond) as shop.url:
        yield shop
        context.close()
