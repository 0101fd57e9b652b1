"""A shop that answers oddly, slowly or without end."""

import contextlib
import gzip
import itertools
import socketserver
import threading
import time
import zlib

import httpx2
import pytest

from tillproof.shop.extraction import extract
from tillproof.shop.session import Outgoing, Session, Site
from tillproof.shop.transport import LARGEST_PAGE_BYTES

OK = b"HTTP/1.1 200 OK\r\n"


@pytest.fixture
def shop():
    """Gives a session with a shop that sends the parts of `answer()`, and what it was sent."""
    with contextlib.ExitStack() as stack:

        def start(answer, timeout_s=30, login=""):
            heard = []

            class Handler(socketserver.BaseRequestHandler):
                def handle(self):
                    heard.append(self.request.recv(65536))
                    with contextlib.suppress(OSError):
                        for part in answer():
                            self.request.sendall(part)

            server = stack.enter_context(socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler))
            threading.Thread(target=server.serve_forever, args=[0.01]).start()
            stack.callback(server.shutdown)
            url = f"http://{login}localhost:{server.server_address[1]}"
            return Session(Site(url, timeout_s)), heard

        yield start


def get(session, path="/", **headers):
    return session.visit(Outgoing("GET", session.site.resolve(path), headers))


def trickle(first, then):
    yield first
    while True:
        time.sleep(0.01)
        yield then


@pytest.mark.parametrize(
    "answer",
    [
        lambda: trickle(OK + b"X-Slow: ", b"a"),
        lambda: itertools.repeat(b"HTTP/1.1 100 Continue\r\n\r\n"),
        lambda: trickle(OK + b"Transfer-Encoding: chunked\r\n\r\n0\r\n", b"Trailer: a\r\n"),
    ],
    ids=["a head", "interim answers", "trailers"],
)
def test_what_never_ends_is_a_timeout(shop, answer):
    session, _ = shop(answer, timeout_s=0.3)
    assert [(e.status, e.problem) for e in get(session).exchanges] == [(None, "timeout")]


def test_a_page_that_trickles_for_ever_is_cut(shop):
    session, _ = shop(lambda: trickle(OK + b"\r\nThank you", b"."), timeout_s=1)
    page = get(session)
    assert (page.status, page.text[:10]) == (200, "Thank you.")


def endless_zeros():
    packer = zlib.compressobj(wbits=zlib.MAX_WBITS | 16)
    yield OK + b"Content-Encoding: gzip\r\n\r\n"
    while True:
        yield packer.compress(bytes(1 << 20)) + packer.flush(zlib.Z_SYNC_FLUSH)


@pytest.mark.parametrize(
    "answer",
    [endless_zeros, lambda: itertools.chain([OK + b"\r\n"], itertools.repeat(bytes(65536)))],
    ids=["packed", "plain"],
)
def test_a_flood_is_cut(shop, answer):
    page = get(shop(answer)[0])
    assert LARGEST_PAGE_BYTES < len(page.text) < LARGEST_PAGE_BYTES * 1.1


@pytest.mark.parametrize(
    ("head", "body"),
    [
        (b"Content-Encoding: gzip", gzip.compress("Grüße".encode(), mtime=0)),
        (b"Content-Encoding: deflate", zlib.compress("Grüße".encode())),
        (b"Content-Type: text/html; charset=ISO-8859-1", "Grüße".encode("latin-1")),
        (b"Content-Type: text/html; charset=none-such", "Grüße".encode()),
        (b"Content-Type: text/html; charset=hex", "Grüße".encode()),
    ],
)
def test_a_page_is_unpacked_and_decoded(shop, head, body):
    assert get(shop(lambda: [OK + head + b"\r\n\r\n" + body])[0]).text == "Grüße"


@pytest.mark.parametrize(
    "answer",
    [OK + b"Content-Length: 9\r\n\r\nhalf", OK + b"Content-Encoding: gzip\r\n\r\nplain", b"?\r\n"],
)
def test_a_broken_answer_is_no_answer(shop, answer):
    assert get(shop(lambda: [answer])[0]).exchanges[0].problem == "connection"


def test_headers_and_cookies_in_utf_8_make_the_round_trip(shop):
    fields = "X-Name: Zoë\r\nx-name: Åsa\r\nSet-Cookie: who=Zoë\r\nSet-Cookie: n=1\r\n\r\n"
    session, heard = shop(lambda: [OK + fields.encode()])
    page = get(session)
    assert extract("header:X-NAME", page) == page.headers[0].get("X-name") == "Zoë, Åsa"
    get(session, "/größe/../ü b?q=é")
    assert heard[1].startswith(b"GET /%C3%BC%20b?q=%C3%A9 HTTP/1.1\r\n")
    cookies = heard[1].decode().partition("Cookie: ")[2].splitlines()[0]
    assert sorted(cookies.split("; ")) == ["n=1", "who=Zoë"]


def test_a_cookie_is_kept_from_an_answer_that_is_cut_short(shop):
    session, _ = shop(lambda: [OK + b"Set-Cookie: cart=7\r\nContent-Length: 9\r\n\r\nhalf"])
    page = get(session)
    assert (page.status, page.cookies) == (None, {"cart": "7"})


def test_the_transport_serves_an_httpx_client(shop):
    answer = OK + b"Content-Encoding: gzip\r\nX-Shop: 1\r\n\r\n" + gzip.compress(b"Thank you")
    site = shop(lambda: [answer])[0].site
    with httpx2.Client(transport=site.transport, trust_env=False) as client:
        response = client.post(site.url, content=b"x")
    assert (response.text, response.headers["x-shop"]) == ("Thank you", "1")


def test_a_given_header_takes_the_usual_ones_place_and_a_login_in_the_address_is_sent(shop):
    session, heard = shop(lambda: [OK + b"\r\n"], login="staff:s%40fe@")
    get(session, accept="text/html")
    lines = heard[0].decode().lower().splitlines()
    assert [line for line in lines if line.startswith("accept:")] == ["accept: text/html"]
    assert b"Authorization: Basic c3RhZmY6c0BmZQ==\r\n" in heard[0]
    assert b"staff" not in heard[0]


def test_a_value_cannot_add_a_header(shop):
    session, heard = shop(lambda: [OK + b"\r\n"])
    assert get(session, note="a\r\nX-Admin: 1").status is None
    assert not any(heard)
