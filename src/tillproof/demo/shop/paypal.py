"""A small client for PayPal's Orders v2."""

import base64
import json
import ssl
import time
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import Request, urlopen

from .goods import CURRENCY

Json = dict[str, Any]

_API = "https://api-m.sandbox.paypal.com"
_TIMEOUT_S = 10


class RefusedError(Exception):
    """PayPal understood, and said no."""

    def __init__(self, body: Json) -> None:
        self.issue: str = body.get("details", [{}])[0].get("issue", "")
        self.body = body


class NoAnswerError(Exception):
    """Whether PayPal acted is not known."""


class PayPal:
    def __init__(self, client_id: str, secret: str, shop_url: str) -> None:
        self._credentials = base64.b64encode(f"{client_id}:{secret}".encode()).decode()
        self._shop_url = shop_url
        self._tls = ssl.create_default_context()
        self._token, self._token_ends = "", 0.0

    def create(
        self, amount: str, invoice: str | None = None, request_id: str | None = None
    ) -> Json:
        unit = {"invoice_id": invoice, "amount": {"currency_code": CURRENCY, "value": amount}}
        back = {"return_url": f"{self._shop_url}/return", "cancel_url": f"{self._shop_url}/cart"}
        order = {
            "intent": "CAPTURE",
            "purchase_units": [unit],
            "payment_source": {"paypal": {"experience_context": back}},
        }
        return self._call("POST", "", order, request_id)

    def get(self, order_id: str) -> Json:
        return self._call("GET", f"/{quote(order_id, safe='')}")

    def capture(self, order_id: str, request_id: str | None = None) -> Json:
        return self._call("POST", f"/{quote(order_id, safe='')}/capture", {}, request_id)

    def _call(
        self, method: str, path: str, body: Json | None = None, request_id: str | None = None
    ) -> Json:
        if time.monotonic() >= self._token_ends:
            login = {"Authorization": f"Basic {self._credentials}"}
            grant = b"grant_type=client_credentials"
            answer = self._send(Request(f"{_API}/v1/oauth2/token", grant, login))
            self._token = answer["access_token"]
            self._token_ends = time.monotonic() + answer["expires_in"] / 2
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": "application/json"}
        if request_id:
            headers["PayPal-Request-Id"] = request_id
        data = None if body is None else json.dumps(body).encode()
        return self._send(Request(f"{_API}/v2/checkout/orders{path}", data, headers, method=method))

    def _send(self, request: Request) -> Json:
        try:
            try:
                with urlopen(request, timeout=_TIMEOUT_S, context=self._tls) as response:
                    return dict(json.load(response))
            except HTTPError as error:
                if error.code >= 500:
                    raise
                raise RefusedError(json.load(error)) from None
        except (OSError, HTTPException, ValueError) as error:
            raise NoAnswerError from error


def buyer_link(answer: Json) -> str | None:
    links = answer.get("links", [])
    return next((link["href"] for link in links if link["rel"] == "payer-action"), None)
