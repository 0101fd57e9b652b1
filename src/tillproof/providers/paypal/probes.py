"""One set of calls that the twin and the sandbox should answer alike."""

import json
import uuid
from collections.abc import Iterator
from dataclasses import dataclass

from tillproof.core.traffic import Request, Response
from tillproof.providers.base import Twin
from tillproof.providers.paypal.client import Json, error_of, json_of
from tillproof.providers.paypal.hosts import SANDBOX_API_HOST

_ORDERS = "/v2/checkout/orders"
_UNKNOWN = "0" * 17
_WAY_BACK = {"return_url": "https://example.com/paid", "cancel_url": "https://example.com/cart"}


@dataclass(frozen=True)
class Observation:
    """What is compared of an answer. Ids, times and prose differ by nature."""

    summary: str
    fields: frozenset[str]


def run_probes(backend: Twin) -> dict[str, Observation]:
    return {name: _observe(response) for name, response in _probes(backend)}


def differences(twin: Observation, sandbox: Observation) -> list[str]:
    if twin.summary != sandbox.summary:
        return [f"the twin: {twin.summary}", f"the sandbox: {sandbox.summary}"]
    extras = {"twin": twin.fields - sandbox.fields, "sandbox": sandbox.fields - twin.fields}
    return [f"only the {side}: {', '.join(sorted(only))}" for side, only in extras.items() if only]


def _probes(backend: Twin) -> Iterator[tuple[str, Response]]:
    settings = backend.settings
    form = (
        f"grant_type=client_credentials&client_id={settings['paypal.client_id']}"
        f"&client_secret={settings['paypal.secret']}"
    )
    as_form = {"content-type": "application/x-www-form-urlencoded"}
    asking = Request("POST", SANDBOX_API_HOST, "/v1/oauth2/token", as_form, form.encode())
    yield "get a token", (granted := backend.answer(asking).response)
    bearer = f"Bearer {json_of(granted.body).get('access_token')}"

    def call(method: str, path: str, body: object = None, **more: str) -> Response:
        headers = {"authorization": bearer, "content-type": "application/json"}
        headers |= {name.replace("_", "-"): value for name, value in more.items()}
        encoded = b"" if body is None else json.dumps(body).encode()
        return backend.answer(Request(method, SANDBOX_API_HOST, path, headers, encoded)).response

    unknown = f"{_ORDERS}/{_UNKNOWN}"
    yield "use an invented token", call("GET", unknown, authorization="Bearer invented")
    yield "read an unknown order", call("GET", unknown)
    yield "create with three decimals", call("POST", _ORDERS, _order("1.005"))
    yield "create for nothing", call("POST", _ORDERS, _order("0.00"))
    key = str(uuid.uuid4())
    yield "create", (created := call("POST", _ORDERS, _order("5.00"), paypal_request_id=key))
    yield "replay the create", call("POST", _ORDERS, _order("5.00"), paypal_request_id=key)
    if not (order_id := json_of(created.body).get("id")):
        return
    order = f"{_ORDERS}/{order_id}"
    capture = f"{order}/capture"
    yield "read the new order", call("GET", order)
    path = "/purchase_units/@reference_id=='default'/amount"
    patch = [{"op": "replace", "path": path, "value": _dollars("6.00")}]
    yield "change the amount", call("PATCH", order, patch)
    yield "capture before approval", call("POST", capture, {})
    backend.approve(order_id, "buyer@example.com")
    yield "read the approved order", call("GET", order)
    yield "authorize against the intent", call("POST", f"{order}/authorize", {})
    mock = json.dumps({"mock_application_codes": "TRANSACTION_LIMIT_EXCEEDED"})
    yield "mock a refusal", call("POST", capture, {}, paypal_mock_response=mock)
    key = str(uuid.uuid4())
    yield "capture", call("POST", capture, {}, paypal_request_id=key)
    yield "replay the capture", call("POST", capture, {}, paypal_request_id=key)
    yield "capture again", call("POST", capture, {})
    for charge in backend.payments()[-1].charges[:1]:
        refund = f"/v2/payments/captures/{charge}/refund"
        yield "read the capture", call("GET", f"/v2/payments/captures/{charge}")
        yield "refund a part", call("POST", refund, {"amount": _dollars("2.00")})
        yield "refund too much", call("POST", refund, {"amount": _dollars("5.00")})
        yield "read the refunded order", call("GET", order)


def _dollars(value: str) -> Json:
    return {"currency_code": "USD", "value": value}


def _order(value: str) -> Json:
    units = [{"amount": _dollars(value)}]
    return {"intent": "CAPTURE", "purchase_units": units, "application_context": _WAY_BACK}


def _observe(response: Response) -> Observation:
    body = json_of(response.body)
    word = error_of(response)[0] or body.get("status") or ""
    return Observation(f"{response.status} {word}".strip(), frozenset(_fields(body)))


def _fields(value: object, path: str = "") -> Iterator[str]:
    if isinstance(value, dict) and "rel" in value:
        yield f"{path}[{value['rel']}]"
    elif isinstance(value, dict):
        for name, inner in value.items():
            yield from _fields(inner, f"{path}.{name}".lstrip("."))
    elif isinstance(value, list):
        for inner in value:
            yield from _fields(inner, path)
    else:
        yield path
