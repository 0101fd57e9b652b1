import base64
import http.client
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest
from storefronts import DETOUR, SECRET_HEADER

from tillproof.core.errors import HarnessError, InputError
from tillproof.learn.checking import check
from tillproof.learn.path import Access

LOGIN = "Basic " + base64.b64encode(b"monitor:p@ss-word").decode()


class Proxy(BaseHTTPRequestHandler):
    """Wants a login, forwards to loopback, and answers the address lookup itself."""

    def do_GET(self):
        target = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        if self.headers.get("proxy-authorization") != LOGIN:
            return self.answer(407, [("Proxy-Authenticate", 'Basic realm="out"')], b"")
        if target.hostname == "lookup.localhost":
            return self.answer(200, [], b'{"ip": "203.0.113.7"}')
        onward = http.client.HTTPConnection("127.0.0.1", self.server.store.port, timeout=30)
        headers = {**self.headers, "Via": "1.1 proxy"}
        onward.request(self.command, f"{target.path}?{target.query}", body, headers)
        answer = onward.getresponse()
        return self.answer(answer.status, answer.getheaders(), answer.read())

    do_POST = do_GET

    def do_CONNECT(self):
        """Playwright's own requests ask for a tunnel, also to a plain address."""
        if self.headers.get("proxy-authorization") != LOGIN or "lookup." not in self.path:
            return self.answer(403, [], b"")
        self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        while self.rfile.readline().strip():
            pass
        return self.answer(200, [], b'{"ip": "203.0.113.7"}')

    def answer(self, status, headers, body):
        self.send_response(status)
        for name, value in headers:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def proxy(store):
    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as server:
        server.store = store
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://monitor:{{env.PROXY_PASSWORD}}@127.0.0.1:{server.server_port}"
        server.shutdown()


def test_an_allowed_monitor_gets_through_and_its_secret_stays_with_the_shop(
    browser, store, path, proxy, monkeypatch
):
    header, secret = SECRET_HEADER
    monkeypatch.setenv("SHOP_KEY", secret)
    monkeypatch.setenv("PROXY_PASSWORD", "p%40ss-word")
    store.change("challenge-mid-path", DETOUR)
    access = Access(
        proxy=proxy,
        header=header,
        secret="{env.SHOP_KEY}",
        address_lookup="http://lookup.localhost/",
    )
    report = check(path.model_copy(update={"access": access}), browser=browser).report
    assert (report.status, report.outgoing_address) == ("up", "203.0.113.7")
    assert secret not in report.model_dump_json()
    seen = store.requests()
    sent = {(request["host"], request["headers"].get(header.lower())) for request in seen}
    assert sent == {("127.0.0.1", secret), ("localhost", None)}
    assert all("tillproof/" in request["headers"]["user-agent"] for request in seen)
    assert all("via" in request["headers"] for request in seen)


def test_a_dead_proxy_is_not_the_shops_fault(browser, path):
    with pytest.raises(HarnessError, match="on our side"):
        check(path.model_copy(update={"access": Access(proxy="127.0.0.1:9")}), browser=browser)


def test_a_missing_variable_is_named(path):
    with pytest.raises(InputError, match=r"access\.secret needs \{env\.NO_SUCH_KEY\}"):
        check(path.model_copy(update={"access": Access(secret="{env.NO_SUCH_KEY}")}))


def test_a_frozen_page_is_down_and_does_not_hang_the_check(browser, path):
    class Frozen(Proxy):
        def do_GET(self):
            self.answer(200, [("Content-Type", "text/html")], b"<p>Hi<script>for(;;);</script>")

    with ThreadingHTTPServer(("127.0.0.1", 0), Frozen) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        changes = {"url": f"http://127.0.0.1:{server.server_port}", "access": Access(timeout_s=4)}
        report = check(path.model_copy(update=changes), browser=browser).report
        server.shutdown()
    assert (report.status, report.problems[0].message) == ("down", "The page froze for 6 s.")
