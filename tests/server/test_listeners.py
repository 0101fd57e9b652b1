import asyncio
import http.client
import socket
import ssl

import httpx2
import pytest

from tillproof import TillproofError, Twin
from tillproof.core.traffic import Request
from tillproof.server.door import PlainDoor
from tillproof.wire.conversation import Arrival

API = "api-m.sandbox.paypal.com"
GRANT = {"grant_type": "client_credentials"}


def links(response):
    return {link["rel"]: link["href"] for link in response.json()["links"]}


@pytest.mark.parametrize("host", [None, API, "api.paypal.com:443", "anything.invalid"])
def test_any_host_gets_the_twin_and_links_that_work(twin, client, host):
    found = links(client.create({"Host": host} if host else None))
    assert all(href.startswith(f"{twin.url}/") for href in found.values())
    assert client.get(found["self"]).json()["status"] == "CREATED"
    assert 'id="payment-submit-btn"' in client.get(found["approve"]).text


def test_links_keep_the_name_that_was_dialled_and_text_is_left_alone(client):
    text = '"href":"https://www.paypal.com/x'
    headers = {"Host": "twin:8080", "Prefer": "return=representation"}
    created = client.create(headers, description=text)
    assert links(created)["approve"].startswith("http://twin:8080/checkoutnow?")
    assert created.json()["purchase_units"][0]["description"] == text


def test_the_port_is_a_proxy_that_hides_the_controls(twin, client):
    order, trust = client.buy(), ssl.create_default_context(cafile=twin.authority)
    with httpx2.Client(proxy=twin.url, verify=trust, auth=("a", "b"), trust_env=False) as shop:
        found = links(shop.get(f"https://{API}/v2/checkout/orders/{order}"))
        assert found["self"].startswith("https://api.sandbox.paypal.com/")
        for scheme in ("http", "https"):
            assert shop.post(f"{scheme}://{API}/_twin/reset").status_code == 404
        assert shop.get("http://elsewhere.invalid/").status_code == 403
    assert len(twin.ledger) == 1


def test_direct_tls_has_the_api_and_no_controls(twin, client):
    order, trust = client.buy(), ssl.create_default_context(cafile=twin.authority)

    def status(target, host):
        connection = http.client.HTTPConnection("127.0.0.1", twin.tls_port)
        plain = socket.create_connection(("127.0.0.1", twin.tls_port))
        with trust.wrap_socket(plain, server_hostname=API) as connection.sock:
            connection.request("GET", target, headers={"Host": host, "Authorization": "Basic YTpi"})
            return connection.getresponse().status

    assert status(f"/v2/checkout/orders/{order}", API) == 200
    assert (status("/_twin/ledger", API), status("/_twin/ledger", "localhost")) == (404, 403)


@pytest.mark.parametrize(
    ("headers", "said"),
    [
        ({"Host": API}, API),
        ({"Host": "rebound.invalid:8787"}, "rebound.invalid"),
        ({"Origin": "http://localhost:3000"}, "another site"),
        ({"Origin": "null"}, "another site"),
        ({"Sec-Fetch-Site": "cross-site"}, "another site"),
        ({"Sec-Fetch-Site": "same-site"}, "another site"),
        ({"PayPal-Transmission-Id": "1"}, "listener"),
    ],
)
def test_the_controls_refuse_strangers(twin, client, headers, said):
    client.create()
    for method, route in (("POST", "reset"), ("GET", "ledger"), ("GET", "")):
        response = client.request(method, f"/_twin/{route}", headers=headers)
        assert response.status_code == 403
        assert said in response.json()["error"]
    assert len(twin.ledger) == 1


def test_the_controls_refuse_a_connection_from_beyond_loopback(twin):
    door, request = PlainDoor(twin, None), Request("GET", "localhost", "/_twin/ledger")
    assert asyncio.run(door(request, Arrival("192.0.2.7", "192.0.2.1", 80))).status == 403
    assert asyncio.run(door(request, Arrival("127.0.0.1", "127.0.0.1", 80))).status == 200


def test_an_oversized_body_is_refused_in_the_right_form(twin, client):
    body, orders = b"0" * 9_000_000, "/v2/checkout/orders"
    with httpx2.Client(proxy=twin.url, trust_env=False) as shop:
        answers = [
            client.post(orders, content=body),
            shop.post(f"http://{API}{orders}", content=body),
        ]
    assert [(a.status_code, a.json()["name"]) for a in answers] == [(413, "INVALID_REQUEST")] * 2
    client.create()
    assert "too large" in client.post("/_twin/reset", content=body).json()["error"]
    assert len(twin.ledger) == 1


def test_only_the_given_credentials_pass(connect):
    with Twin(client_id="mine", secret="s3", listen="127.0.0.2") as twin:
        client = connect(twin.url)
        assert twin.url.startswith("http://127.0.0.2:")
        assert client.post("/v1/oauth2/token", data=GRANT).status_code == 401
        assert client.post("/v1/oauth2/token", data=GRANT, auth=("mine", "s3")).status_code == 200


def test_a_restart_keeps_the_certificates_and_settings_but_not_the_ids(tmp_path, connect):
    def start():
        with Twin(certificates=tmp_path) as twin:
            order = connect(twin.url).create().json()["id"]
            return order, (twin.authority.read_bytes(), twin.client_id, twin.webhook_id)

    first, second = start(), start()
    assert first[0] != second[0]
    assert first[1] == second[1]
    assert (tmp_path / "front.pem").exists() and (tmp_path / "shared/node.cjs").exists()


def test_nothing_is_left_at_the_end():
    with Twin() as twin:
        authority, port = twin.authority, twin.tls_port
    assert not authority.exists()
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))
    with pytest.raises(TillproofError, match="not running"):
        twin.environment()
