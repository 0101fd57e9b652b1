import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from queue import Queue
from types import SimpleNamespace

import httpx2
import pytest

from tillproof import Twin

ORDERS = "/v2/checkout/orders"


class Client(httpx2.Client):
    """A shop and its tester, on the plain port."""

    def __init__(self, url):
        super().__init__(base_url=url, auth=("id", "secret"), trust_env=False, verify=False)

    def create(self, headers=None, **unit):
        unit = {"amount": {"currency_code": "EUR", "value": "20.00"}, **unit}
        body = {"intent": "CAPTURE", "purchase_units": [unit]}
        body["application_context"] = {"return_url": "http://localhost:1/back"}
        return self.post(ORDERS, json=body, headers=headers)

    def control(self, route, body=None):
        response = self.post(f"/_twin/{route}", json=body)
        assert response.status_code == 200, response.text
        return response.json()

    def approved(self):
        return self.control(f"approve/{self.create().json()['id']}")["id"]

    def capture(self, order):
        return self.post(f"{ORDERS}/{order}/capture", json={})

    def buy(self):
        order = self.approved()
        assert self.capture(order).status_code == 201
        return order

    def entry(self, order):
        return next(p for p in self.get("/_twin/ledger").json()["payments"] if p["id"] == order)


@pytest.fixture
def connect():
    clients = []
    yield lambda url: clients.append(Client(url)) or clients[-1]
    for client in clients:
        client.close()


@pytest.fixture
def twin():
    with Twin() as running:
        yield running


@pytest.fixture
def client(twin, connect):
    return connect(twin.url)


@pytest.fixture
def hooked(connect):
    """A twin whose listener verifies each event by postback before it answers."""
    shop = SimpleNamespace(status=200, events=[], arrivals=Queue())

    class Listener(BaseHTTPRequestHandler):
        def do_POST(self):
            event = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            names = "auth_algo cert_url transmission_id transmission_sig transmission_time"
            asked = {n: self.headers[f"paypal-{n.replace('_', '-')}"] for n in names.split()}
            asked |= {"webhook_id": shop.twin.webhook_id, "webhook_event": event}
            answer = shop.client.post("/v1/notifications/verify-webhook-signature", json=asked)
            shop.events.append((event["event_type"], answer.json()["verification_status"]))
            shop.arrivals.put(shop.events[-1])
            self.send_response(shop.status)
            self.end_headers()

        def log_message(self, *_arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Listener) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        with Twin(webhook=f"http://shop.localhost:{server.server_port}/hook") as shop.twin:
            shop.client = connect(shop.twin.url)
            yield shop
        server.shutdown()
