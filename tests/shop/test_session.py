import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tillproof.shop.session import Outgoing, Session, Site


class Handler(BaseHTTPRequestHandler):
    limited = False

    def do_GET(self):
        port = self.server.server_port
        status, headers = {
            "/login": (
                302,
                {"Set-Cookie": "id=1; Secure", "Location": f"http://127.0.0.1:{port}/"},
            ),
            "/away": (302, {"Location": "https://elsewhere.invalid/"}),
            "/loop": (302, {"Location": "/loop"}),
            "/busy": (200, {}) if Handler.limited else (429, {"Retry-After": "0"}),
        }.get(self.path, (200, {}))
        Handler.limited = self.path == "/busy" and not Handler.limited
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(self.headers.get("Cookie", "").encode())


@pytest.fixture
def visit():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        session = Session(Site(f"http://localhost:{server.server_port}", timeout_s=10))
        yield lambda path: session.visit(Outgoing("GET", session.site.resolve(path)))
        server.shutdown()


def test_a_secure_cookie_comes_back_over_local_http_under_either_name(visit):
    assert visit("/login").text == "id=1"


def test_a_redirect_away_from_the_shop_is_seen_and_not_followed(visit):
    page = visit("/away")
    assert len(page.exchanges) == 1
    assert "https://elsewhere.invalid/" in page.everything


def test_a_redirect_loop_ends(visit):
    assert len(visit("/loop").exchanges) == 10


def test_a_rate_limit_is_waited_out(visit):
    assert visit("/busy").status == 200
