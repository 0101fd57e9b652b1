"""Whatever is sent to the front or the twin, it is answered or refused, and the next is served.

This front relays nothing and this twin delivers nothing, so no example can reach another socket.
"""

import json
import re
import socket
import ssl
from contextlib import suppress
from urllib.parse import quote

import pytest
from fuzz.mutating import changed, nested, seeded, spliced
from hypothesis import example, given
from hypothesis import strategies as st
from providers.conftest import Client

from tillproof.core.traffic import Request
from tillproof.providers.paypal.hosts import HOSTS
from tillproof.providers.paypal.hosts import SANDBOX_API_HOST as HOST
from tillproof.providers.paypal.operations import ENDPOINTS
from tillproof.server import routes
from tillproof.server.controls import Controls
from tillproof.server.door import PlainDoor
from tillproof.server.world import World
from tillproof.wire.certificates import Certificates
from tillproof.wire.front import LOOPBACK, Front
from tillproof.wire.switchboard import Hosts, Switchboard

CLOSED = Hosts(HOSTS, relays_locally=False)
ORDER = json.dumps(Client.order_body())
HEADERS = f"Host: {HOST}\r\nAuthorization: Basic YTpi\r\nContent-Type: application/json\r\n"
CREATE = f"POST /v2/checkout/orders HTTP/1.1\r\n{HEADERS}"
SOUND = [
    f"{CREATE}Content-Length: {len(ORDER)}\r\n\r\n{ORDER}",
    f"{CREATE}Expect: 100-continue\r\nTransfer-Encoding: chunked\r\n\r\n2\r\n{{}}\r\n0\r\n\r\n",
    f"GET http://{HOST}/v1/payments/payment/A?count=1 HTTP/1.1\r\n{HEADERS}\r\n" * 2,
    f"CONNECT {HOST}:443 HTTP/1.1\r\nHost: {HOST}:443\r\n\r\n",
    "HEAD /checkoutnow?token=A HTTP/1.0\r\nHost: www.sandbox.paypal.com\r\n\r\n",
    "HEAD http://other.invalid/ HTTP/1.1\r\nHost: other.invalid\r\n\r\n",
    "GET /_twin/ledger HTTP/1.1\r\nHost: localhost\r\nUpgrade: h2c\r\nConnection: upgrade\r\n\r\n",
]
PIECES = [
    *"\r\n\0 :/?%[]@#\\-\t",
    "",
    "\r\n",
    "\r\n\r\n",
    "9" * 30,
    "a" * 70_000,
    "%ff",
    "HEAD ",
    "é",
]
PIECES += ["Content-Length: 5\r\n", "Transfer-Encoding: gzip\r\n", "Content-Encoding: gzip\r\n"]
PIECE = st.sampled_from(PIECES).map(str.encode) | st.binary(max_size=3)
SENT = st.sampled_from(SOUND).flatmap(lambda text: spliced(text.encode(), PIECE)) | st.binary()


@pytest.fixture(autouse=True)
def unknown_tokens(conforming_answers, breaches_so_far):
    """PayPal is recorded refusing one in OAuth's shape, which its OpenAPI files do not have."""
    yield
    oauth = r" 401 body: ('(debug_id|message|name)' is a required property|'invalid_token')"
    breaches_so_far[:] = [each for each in breaches_so_far if not re.search(oauth, str(each))]


def controls_of(world):
    return Controls(world, CLOSED, allow_remote_webhooks=False)


@pytest.fixture(scope="module")
def front(tmp_path_factory):
    folder, world = tmp_path_factory.mktemp("front"), World(None, None)
    certificates = Certificates(folder / "shared", folder / "front.pem")
    certificates.issue(CLOSED.answered)
    switchboard = Switchboard(world, CLOSED)
    with Front(switchboard, certificates) as front:
        ports = {
            "proxy": front.listen_as_proxy(),
            "plain": front.listen_plainly(PlainDoor(controls_of(world), switchboard)),
            "tls": front.listen_with_tls(),
        }
        yield front.errors, ports, ssl.create_default_context(cafile=certificates.authority)


def exchange(port, data):
    answer = b""
    with socket.create_connection((LOOPBACK, port), timeout=60) as line:
        with suppress(OSError):  # It may have refused, and hung up, before the end.
            line.sendall(data)
            line.shutdown(socket.SHUT_WR)
        with suppress(ConnectionError):
            while piece := line.recv(65536):
                answer += piece
    return answer


@seeded(400)
@given(st.sampled_from(["proxy", "plain", "plain", "tls"]), SENT)
@example("proxy", SOUND[5].encode())
@example("plain", b"HEAD / HTTP/1.1\r\nHost: [\r\n\r\n")
def test_any_bytes_leave_the_front_serving(front, door, data):
    errors, ports, _ = front
    errors.clear()
    answer = exchange(ports[door], data)
    assert door == "tls" or not answer or answer.startswith(b"HTTP/1.")
    assert b"HTTP/1.1 500" not in answer
    assert exchange(ports["plain"], SOUND[0].encode()).startswith(b"HTTP/1.1 201")
    assert errors == []


@seeded(40)
@given(SENT, st.booleans())
@example(SOUND[3].encode(), False)
@example(SOUND[3].encode(), True)
def test_and_so_do_any_bytes_inside_tls(front, data, is_tunnelled):
    errors, ports, trust = front
    errors.clear()
    port = ports["proxy" if is_tunnelled else "tls"]
    with socket.create_connection((LOOPBACK, port), timeout=60) as line:
        if is_tunnelled:
            line.sendall(SOUND[3].encode())
            assert line.recv(1000).startswith(b"HTTP/1.1 200")
        with trust.wrap_socket(line, server_hostname=HOST) as inside, suppress(OSError):
            inside.sendall(data)
            inside.shutdown(socket.SHUT_WR)
            while inside.recv(65536):
                pass
    assert exchange(ports["plain"], SOUND[0].encode()).startswith(b"HTTP/1.1 201")
    assert errors == []


TEXTS = ["", "-1", "0", "1", "9" * 5000, "²", "\0", "é", "*", "http://[", "2026-13-01", "1e9999"]
TEXTS += [
    "0001-01-01T00:00:00+23:00",
    "9999-12-31T23:59:59-23:00",
    "https://shop.invalid/",
    "always",
]
BODIES = [
    {"url": "https://shop.invalid/hook", "event_types": [{"name": "*"}]},
    [{"op": "replace", "path": "/event_types", "value": [{"name": "*"}]}],
    {"url": "https://shop.invalid/hook", "event_type": "PAYMENT.CAPTURE.COMPLETED"},
    {"webhook_ids": ["A"], "amount": {"currency_code": "USD", "value": "1.00"}},
    dict.fromkeys(("auth_algo", "transmission_id", "transmission_sig", "webhook_id"), "A")
    | {"cert_url": "https://a.invalid/", "transmission_time": "2026-07-01T12:00:00Z"}
    | {"webhook_event": {"id": "A", "n": 1.5}},
]
NAMES = ["page_size", "count", "start_time", "end_time", "event_type", "transaction_id", "fields"]
NAMES += ["dispute_state", "anchor_type", "grant_type", "token", "self", "payment", "only", "email"]
HEADER = ["authorization", "prefer", "paypal-request-id", "paypal-mock-response", "content-type"]
HEADER += ["paypal-auth-assertion", "content-encoding", "accept"]
NAME, TEXT = st.sampled_from(NAMES), st.sampled_from(TEXTS)
VALUE = nested(TEXT | st.sampled_from([None, True, -1, 10**40, 1e308, 1e-320, "\ud800"]), NAME)
MOCKS = ['{"mock_application_codes": []}', '{"mock_application_codes": "\\ud800"}', "[]", "gzip"]
MOCKS += ["Basic é", "Basic /w==", "Bearer ", "Bearer A.B.C", "return=representation"]


def with_history():
    paypal = Client()
    hook = paypal.post("/v1/notifications/webhooks", BODIES[0])["id"]
    ids = [paypal.charge(), paypal.entry.id, hook, paypal.twin.open_dispute(paypal.entry.id)]
    event = paypal.get("/v1/notifications/webhooks-events")["events"][0]["id"]
    return paypal, [*ids, event, "A", "%ff", "%00"]


@seeded(250)
@given(
    st.sampled_from(ENDPOINTS),
    st.integers(0, 7),
    st.dictionaries(NAME, TEXT, max_size=2),
    st.dictionaries(st.sampled_from(HEADER), TEXT | st.sampled_from(MOCKS), max_size=1),
    st.sampled_from(BODIES).flatmap(lambda body: st.just(body) | changed(body, VALUE, NAME)),
)
def test_no_call_to_any_endpoint_breaks_the_twin(endpoint, which, query, headers, body):
    paypal, ids = with_history()
    pairs = "&".join(f"{name}={quote(value)}" for name, value in query.items())
    target = f"{endpoint.path.format(id=ids[which])}?{pairs}"
    result = paypal.send(endpoint.method, target, body, **headers)
    assert result.status < 500 or result.answer.missing_api
    assert paypal.create().status == 201


CONTROLS = {
    "clock": {"advance_s": 5},
    "faults": [
        {"operation": "read", "effect": "error", "occurrence": 2, "status": 503, "wait_s": 1}
    ],
    "approve/ID": {"email": "ann@example.com"},
    "refund/ID": {"amount": "5.00"},
    "reverse/ID": {"amount": 5},
    "resolve/ID": {"succeeds": True},
    "resolve-dispute/ID": {"buyer_wins": True},
    "webhooks/repeat": {"only": "paid", "times": 2},
}
HUGE = ["1e999999999", "-1e999999999", "1e-999999999", "NaN", "[" * 500 + "]" * 500]


def test_a_number_without_end_is_refused():
    body = b'{"operation": "read", "effect": "error", "status": 1e999999999}'
    request = Request("POST", "localhost", "/_twin/faults", {}, body)
    answer = routes.answer(controls_of(World(None, None)), request)
    assert (answer.status, b"4000 digits" in answer.body) == (400, True)


@seeded(200)
@given(st.sampled_from(sorted(CONTROLS)), st.sampled_from(HUGE), st.data())
def test_a_control_does_its_work_or_says_why_not(route, huge, data):
    world, paypal = World(None, None), Client()
    paypal.twin = world.paypal
    paypal.charge()
    controls, before = controls_of(world), world.paypal.payments()
    body = json.dumps(data.draw(changed(CONTROLS[route], VALUE | st.just("HUGE"), NAME)))
    target = routes.PREFIX + route.replace("ID", paypal.entry.id)
    sent = body.replace('"HUGE"', huge).encode()
    answer = routes.answer(controls, Request("POST", "localhost", target, {}, sent))
    if answer.status != 200:
        assert answer.status in (400, 404, 409)
        assert json.loads(answer.body)["error"]
        assert world.paypal.payments() == before
    assert routes.answer(controls, Request("GET", "localhost", "/_twin/state")).status == 200
