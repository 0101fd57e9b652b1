import json
from base64 import b64encode
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from random import Random

import pytest

from tillproof.core.clock import Clock
from tillproof.core.traffic import Answer, Request
from tillproof.providers.paypal.twin import PayPalTwin

ORDERS = "/v2/checkout/orders"
PAYMENTS = "/v1/payments/payment"


@dataclass
class Result:
    answer: Answer

    @property
    def status(self):
        return self.answer.response.status

    @property
    def json(self):
        return json.loads(self.answer.response.body)

    @property
    def brief(self):
        return self.status, self.answer.code

    @property
    def rels(self):
        return [link["rel"] for link in self.json["links"]]

    def __getitem__(self, name):
        return self.json[name]


class Client:
    """Calls a twin as a shop would, and checks that no refusal changes the ledger."""

    def __init__(self, seed=1, **options):
        self.clock = Clock(lambda: datetime(2026, 7, 1, 12, tzinfo=UTC))
        self.twin = PayPalTwin(self.clock, Random(seed), **options)
        self.authorization = self.basic(*options.get("only", ("id", "secret")))

    @staticmethod
    def basic(client_id, secret):
        return "Basic " + b64encode(f"{client_id}:{secret}".encode()).decode()

    def request(self, method, target, body=b"", host="api-m.sandbox.paypal.com", **headers):
        """Header names take underscores for hyphens. None leaves a header out."""
        given = {"authorization": self.authorization, "content_type": "application/json", **headers}
        sent = {name.replace("_", "-"): value for name, value in given.items() if value is not None}
        encoded = body if isinstance(body, bytes) else json.dumps(body).encode()
        return Request(method, host, target, sent, encoded)

    def send(self, method, target, body=b"", outcome=None, **headers):
        before = self.twin.payments()
        result = Result(self.twin.answer(self.request(method, target, body, **headers), outcome))
        if result.status >= 400:
            assert self.twin.payments() == before
        return result

    def get(self, target, **headers):
        return self.send("GET", target, **headers)

    def post(self, target, body=b"", **options):
        return self.send("POST", target, body, **options)

    def token(self, form=b"grant_type=client_credentials", query="", **headers):
        form_type = "application/x-www-form-urlencoded"
        return self.post(f"/v1/oauth2/token{query}", form, content_type=form_type, **headers)

    @staticmethod
    def order_body(value="20.00", currency="USD", **unit):
        amount = {"currency_code": currency, "value": value}
        return {"intent": "CAPTURE", "purchase_units": [{"amount": amount, **unit}]}

    def create(self, value="20.00", currency="USD", **unit):
        return self.post(ORDERS, self.order_body(value, currency, **unit))

    def approve(self, payment):
        assert self.twin.approve(payment, "ann@example.com")
        return payment

    def approved_order(self, **unit):
        return self.approve(self.create(**unit)["id"])

    def order(self, order):
        return self.get(f"{ORDERS}/{order}")

    def unit(self, order):
        return self.order(order)["purchase_units"][0]

    def patch(self, order, *operations):
        return self.send("PATCH", f"{ORDERS}/{order}", operations)

    def capture(self, order, body=b"", **options):
        return self.post(f"{ORDERS}/{order}/capture", body, **options)

    def charge(self, outcome=None, **unit):
        """The id of a new order's capture."""
        self.capture(self.approved_order(**unit), outcome=outcome)
        return self.entry.charges[0]

    def authorize(self, order, body=b"", **options):
        return self.post(f"{ORDERS}/{order}/authorize", body, **options)

    def hold(self, outcome=None, **unit):
        """The id of a new order's authorization."""
        order = self.post(ORDERS, self.order_body(**unit) | {"intent": "AUTHORIZE"})["id"]
        self.authorize(self.approve(order), outcome=outcome)
        return self.entry.charges[0]

    def v1_hold(self):
        payment = self.post(PAYMENTS, self.payment_body() | {"intent": "authorize"})["id"]
        self.execute(self.approve(payment))
        return self.entry.charges[0]

    @staticmethod
    def amount(value, currency="USD"):
        return {"amount": {"currency_code": currency, "value": value}}

    @staticmethod
    def card(number="4012888888881881", method=None, **fields):
        card = {"number": number, "expiry": "2030-01", "security_code": "123", **fields}
        if method:
            card["attributes"] = {"verification": {"method": method}}
        return {"payment_source": {"card": card}}

    def confirm(self, order, body):
        return self.post(f"{ORDERS}/{order}/confirm-payment-source", body)

    def wait(self, **duration):
        self.clock.advance(timedelta(**duration).total_seconds())

    @staticmethod
    def payment_body(total="20.00", details=None, **transaction):
        amount = {"total": total, "currency": "USD", "details": details}
        return {
            "intent": "sale",
            "payer": {"payment_method": "paypal"},
            "redirect_urls": {
                "return_url": "http://shop.test/back?cart=7",
                "cancel_url": "http://shop.test/cancel",
            },
            "transactions": [{"amount": amount, **transaction}],
        }

    def create_payment(self, total="20.00", details=None, **transaction):
        return self.post(PAYMENTS, self.payment_body(total, details, **transaction))

    def approved_payment(self, **transaction):
        return self.approve(self.create_payment(**transaction)["id"])

    def execute(self, payment, body=None, **options):
        payer_id = self.twin.way_back(payment).values["payer_id"]
        sent = {"payer_id": payer_id, **(body or {})}
        return self.post(f"{PAYMENTS}/{payment}/execute", sent, **options)

    @property
    def entry(self):
        """The newest entry of the ledger."""
        return self.twin.payments()[-1]


@pytest.fixture(scope="session")
def new_paypal():
    return Client


@pytest.fixture
def paypal():
    return Client()
