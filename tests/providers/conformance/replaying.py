"""Sends one recorded sequence to a twin, after doing what the recording leaves out."""

import json
import re
from collections import defaultdict
from functools import cache

from providers.conformance import SOURCES

EXCHANGES = SOURCES / "recorded" / "exchanges.jsonl"
ORDERS = "/v2/checkout/orders"
TEST_CARD = {"number": "4111111111111111", "expiry": "2099-12", "security_code": "123"}
_ORDER_PATH = re.compile(ORDERS + r"/(\w+)")
_CAPTURE_PATH = re.compile(r"/v2/payments/captures/(\w+)")
_HEADERS = ("prefer", "paypal-request-id", "content-type")


@cache
def sequences():
    found = defaultdict(list)
    for exchange in map(json.loads, EXCHANGES.read_bytes().splitlines()):
        if exchange["kind"] == "rest":
            found[exchange["sequence"]].append(exchange)
    return found


def can_replay(exchange):
    return exchange["request"].get("recorded", True)


def replay(paypal, sequence):
    """Yields each exchange with the twin's response."""
    ids = {}
    _make_what_came_before(paypal, sequence, ids)
    for exchange in filter(can_replay, sequence):
        request, recorded = exchange["request"], exchange["response"]
        path = "/".join(ids.get(part, part) for part in request["path"].split("/"))
        body = _stand_ins(request["body"])
        paid_by_card = "payment_source" in (body if isinstance(body, dict) else ())
        if (
            path.endswith(("/capture", "/execute"))
            and recorded["status"] < 300
            and not paid_by_card
        ):
            payment = path.split("/")[-2]
            paypal.twin.approve(payment, "ann@example.com")
            if path.endswith("/execute"):
                body["payer_id"] = paypal.twin.way_back(payment).values["payer_id"]
        result = _send(paypal, request, path, body)
        if result.status < 300 and result.answer.response.body:
            _pair_ids(recorded.get("body"), result.json, ids)
        yield exchange, result.answer.response


def _send(paypal, request, path, body):
    headers = {name: value for name, value in request["headers"].items() if name in _HEADERS}
    if isinstance(body, str):
        return paypal.token(body.encode())
    return paypal.send(request["method"], path, b"" if body is None else body, **headers)


def _stand_ins(body):
    """A test card for a scrubbed or saved one, and the buyer's approval for a billing agreement."""
    body = json.loads(json.dumps(body))
    source = body.get("payment_source", {}) if isinstance(body, dict) else {}
    if "token" in source:
        del body["payment_source"]
    elif "card" in source:
        if source["card"].pop("vault_id", None):
            source["card"]["name"] = "Ann Buyer"
        source["card"] |= TEST_CARD
    return body


def _make_what_came_before(paypal, sequence, ids):
    request, recorded = sequence[0]["request"], sequence[0]["response"]
    if not can_replay(sequence[0]) or recorded["status"] >= 400:
        return
    if request["path"] == ORDERS and recorded["status"] == 200:
        assert _send(paypal, request, ORDERS, request["body"]).status == 201
    elif found := _CAPTURE_PATH.match(request["path"]):
        amount = recorded["body"]["amount"]
        ids[found[1]] = paypal.charge(value=amount["value"], currency=amount["currency_code"])
    elif found := _ORDER_PATH.match(request["path"]):
        shown = next(filter(None, (each["response"].get("body") for each in sequence)))
        ids[found[1]] = _make_order(paypal, shown, paid=request["method"] == "GET")


def _make_order(paypal, shown, *, paid):
    """The request is lost, so it is made of the fields that PayPal gave back."""
    kept = ("reference_id", "amount", "invoice_id", "custom_id", "soft_descriptor")
    units = [
        # An item's tax of zero is PayPal's own addition.
        {name: unit.get(name) for name in kept}
        | {"items": [{**item, "tax": None} for item in unit["items"]]}
        for unit in shown["purchase_units"]
    ]
    order = paypal.post(ORDERS, {"intent": shown["intent"], "purchase_units": units})["id"]
    if paid:
        made = paypal.capture(paypal.approve(order))["purchase_units"]
        for unit, own in zip(shown["purchase_units"], made, strict=True):
            target = f"/v2/payments/captures/{own['payments']['captures'][0]['id']}/refund"
            for refund in unit["payments"].get("refunds", ()):
                assert paypal.post(target, {"amount": refund["amount"]}).status == 201
    return order


def _pair_ids(recorded, own, ids):
    if isinstance(recorded, dict) and isinstance(own, dict):
        if "id" in recorded and "id" in own:
            ids[recorded["id"]] = own["id"]
        for name in recorded.keys() & own.keys():
            _pair_ids(recorded[name], own[name], ids)
    elif isinstance(recorded, list) and isinstance(own, list):
        for pair in zip(recorded, own, strict=False):
            _pair_ids(*pair, ids)
