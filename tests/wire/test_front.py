import http.client
import json
import socket
import ssl
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from tillproof.core.faults import Fault
from tillproof.shop.processes import wait_until

HEADERS = {"Authorization": "Basic YTpi", "Content-Type": "application/json"}
ORDER = {
    "intent": "CAPTURE",
    "purchase_units": [{"amount": {"currency_code": "EUR", "value": "5"}}],
}


def tunnel(wire, host=None):
    connection = http.client.HTTPSConnection(
        "127.0.0.1", wire.routing.proxy_port, context=wire.trust
    )
    connection.set_tunnel(host or wire.host)
    return connection, ""


def absolute(wire, host=None):
    connection = http.client.HTTPConnection("127.0.0.1", wire.routing.proxy_port)
    return connection, f"https://{host or wire.host}"


def direct(wire, host=None):
    connection = http.client.HTTPConnection(host or wire.host)
    plain = socket.create_connection(("127.0.0.1", wire.routing.tls_port))
    connection.sock = wire.trust.wrap_socket(plain, server_hostname=host or wire.host)
    return connection, ""


def post(way, path, body=None):
    connection, prefix = way
    connection.request("POST", prefix + path, json.dumps(body or {}), HEADERS)
    response = connection.getresponse()
    return response.status, response.read()


def approved(wire):
    order = json.loads(post(direct(wire), "/v2/checkout/orders", ORDER)[1])["id"]
    wire.twin.approve(order, "buyer@example.com")
    return order


def capture(wire, order):
    return post(direct(wire), f"/v2/checkout/orders/{order}/capture")


def statuses(wire):
    return [payment.status for payment in wire.twin.payments()]


@pytest.mark.parametrize("way_in", [tunnel, absolute, direct])
def test_each_way_in_carries_a_purchase_on_one_connection(wire, way_in):
    way = way_in(wire)
    order = json.loads(post(way, "/v2/checkout/orders", ORDER)[1])["id"]
    wire.twin.approve(order, "buyer@example.com")
    assert post(way, f"/v2/checkout/orders/{order}/capture")[0] == 201
    seen = [(call.operation, call.status, call.payment) for call in wire.events]
    assert seen == [("create", 201, order), ("capture", 201, order)]


@pytest.mark.parametrize(("when", "ledger"), [("before", "approved"), ("after", "settled")])
def test_an_error_strikes_before_or_after_the_commit(wire, when, ledger):
    wire.arm(Fault(operation="capture", effect="error", status=504, when=when))
    assert capture(wire, approved(wire))[0] == 504
    assert statuses(wire) == [ledger]


@pytest.mark.parametrize(("when", "ledger"), [("before", "approved"), ("after", "settled")])
def test_a_reset_is_a_true_reset(wire, when, ledger):
    wire.arm(Fault(operation="capture", effect="reset", when=when))
    connection, prefix = absolute(wire)
    connection.request("POST", f"{prefix}/v2/checkout/orders/{approved(wire)}/capture", "", HEADERS)
    with pytest.raises(ConnectionResetError):
        connection.sock.recv(1)
    assert statuses(wire) == [ledger]


def test_an_empty_answer_keeps_its_status(wire):
    wire.arm(Fault(operation="capture", effect="empty", when="after"))
    assert capture(wire, approved(wire)) == (201, b"")
    assert statuses(wire) == ["settled"]


@pytest.mark.parametrize(
    ("occurrence", "expected"),
    [(1, [500, 201, 201]), (2, [201, 500, 201]), ("always", [500, 500, 500])],
)
def test_occurrences(wire, occurrence, expected):
    wire.arm(Fault(operation="create", effect="error", occurrence=occurrence))
    assert [post(direct(wire), "/v2/checkout/orders", ORDER)[0] for _ in range(3)] == expected


def test_the_shop_is_killed_after_the_commit_and_before_any_answer(wire):
    at_the_kill = []
    fault = Fault(operation="capture", effect="kill", when="after")
    wire.arm(fault, kill_shop=lambda: at_the_kill.extend(statuses(wire)))
    with pytest.raises(OSError):
        capture(wire, approved(wire))
    assert at_the_kill == ["settled"]


@pytest.mark.parametrize("effect", ["barrier", "delay"])
def test_a_held_call_waits_while_others_go_on(wire, effect):
    first, second = approved(wire), approved(wire)
    wire.arm(Fault(operation="capture", effect=effect, wait_s=60))
    connection, prefix = absolute(wire)
    connection.request("POST", f"{prefix}/v2/checkout/orders/{first}/capture", "", HEADERS)
    assert wait_until(lambda: wire.switchboard.busy, 30)
    assert capture(wire, second)[0] == 201
    assert statuses(wire) == ["approved", "settled"]


def test_a_barrier_opens_for_its_parties_or_by_itself(wire):
    order = approved(wire)
    wire.arm(Fault(operation="capture", effect="barrier", occurrence="always", wait_s=60))
    with ThreadPoolExecutor(2) as pool:
        answers = list(pool.map(lambda _: capture(wire, order)[0], range(2)))
    assert sorted(answers) == [201, 422]
    wire.arm(Fault(operation="capture", effect="barrier", wait_s=0.01))
    assert capture(wire, approved(wire))[0] == 201


def test_late_work_on_an_earlier_payment_does_not_use_up_a_fault(wire):
    earlier, current = approved(wire), approved(wire)
    wire.arm(Fault(operation="capture", effect="error"), ignored={earlier})
    assert (capture(wire, earlier)[0], capture(wire, current)[0]) == (201, 500)


def test_other_hosts_are_refused_and_reported(wire):
    with pytest.raises(OSError, match="403"):
        post(tunnel(wire, "one.invalid"), "/")
    assert post(absolute(wire, "two.invalid"), "/")[0] == 403
    with pytest.raises(ssl.SSLError):
        direct(wire, "three.invalid")
    assert wire.switchboard.refused == {"one.invalid", "two.invalid", "three.invalid"}
    assert post(tunnel(wire, "stub.invalid"), "/") == (200, b"stubbed")


def test_a_client_that_ignores_no_proxy_still_reaches_its_own_services(wire):
    with HTTPServer(("127.0.0.1", 0), SimpleHTTPRequestHandler) as own:
        threading.Thread(target=own.handle_request).start()
        connection, _ = absolute(wire)
        connection.request("GET", f"http://127.0.0.1:{own.server_port}/nothing-here")
        assert connection.getresponse().getheader("Server").startswith("SimpleHTTP")


def test_the_control_routes_are_not_on_the_wire(wire):
    order = json.loads(post(direct(wire), "/v2/checkout/orders", ORDER)[1])["id"]
    assert post(direct(wire), f"/_twin/approve/{order}")[0] == 404
    assert statuses(wire) == ["created"]


@pytest.mark.parametrize(
    ("sent", "status"),
    [
        (b"nonsense\r\n\r\n", b"400"),
        (b"CONNECT [bad:443 HTTP/1.1\r\nHost: x\r\n\r\n", b"400"),
        (b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n", b"403"),
        (b"POST / HTTP/1.1\r\nHost: x\r\nContent-Length: 9000000\r\n\r\n" + b"0" * 9000000, b"413"),
    ],
    ids=["garbage", "bad host", "the front itself", "too large"],
)
def test_bad_requests_get_a_refusal(wire, sent, status):
    with socket.create_connection(("127.0.0.1", wire.routing.proxy_port)) as connection:
        connection.sendall(sent)
        assert connection.recv(100).split()[1] == status
