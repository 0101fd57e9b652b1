"""A merchant's account at PayPal, as the guard uses it: Orders v2, Payments v2 and webhooks."""

import json
import os
from collections.abc import Mapping
from decimal import Decimal
from typing import Self
from urllib.parse import quote

from tillproof.core.errors import HarnessError, InputError
from tillproof.core.gateway import (
    Event,
    Evidence,
    Kind,
    Movement,
    NoAnswer,
    Opened,
    Refusal,
    Remedy,
)
from tillproof.core.money import Money
from tillproof.core.terms import Terms
from tillproof.core.traffic import Response
from tillproof.providers.paypal import currencies
from tillproof.providers.paypal.client import TIMEOUT_S, Json, error_of, json_of
from tillproof.providers.paypal.gateway import answers, requests
from tillproof.providers.paypal.gateway.line import Line, summary
from tillproof.providers.paypal.hosts import LIVE_API_HOST, SANDBOX_API_HOST

_HOSTS = {"sandbox": SANDBOX_API_HOST, "live": LIVE_API_HOST}
_ORDERS = "/v2/checkout/orders"
_PAYMENTS = "/v2/payments"
_SIGNED_WITH = ("auth_algo", "cert_url", "transmission_id", "transmission_sig", "transmission_time")
_REMEDIES: dict[str | None, Remedy] = {
    "INSTRUMENT_DECLINED": Remedy.BUYER_AGAIN,
    "PAYER_ACTION_REQUIRED": Remedy.BUYER_AGAIN,
    "ORDER_NOT_APPROVED": Remedy.BUYER_AGAIN,
    "DUPLICATE_INVOICE_ID": Remedy.NEW_INVOICE,
}
# These refuse one call because another has been, or is being, carried out.
_DONE_BY_ANOTHER_CALL = (
    "ORDER_ALREADY_CAPTURED",
    "ORDER_ALREADY_AUTHORIZED",
    "AUTHORIZATION_ALREADY_CAPTURED",
    "DUPLICATE_REQUEST_ID",
    "PREVIOUS_REQUEST_IN_PROGRESS",
)


class PayPal:
    """`url` takes the place of the environment's address, as for a twin."""

    name = "PayPal"

    def __init__(
        self,
        client_id: str,
        secret: str,
        *,
        merchant_id: str,
        webhook_id: str | None = None,
        environment: str = "sandbox",
        url: str | None = None,
        timeout_s: float = TIMEOUT_S,
    ) -> None:
        given = {"client id": client_id, "secret": secret, "merchant id": merchant_id}
        for name, value in given.items():
            if not isinstance(value, str) or not value.strip():
                raise InputError(f"PayPal's {name} is missing.")
        if not (isinstance(timeout_s, int | float) and timeout_s > 0):
            raise InputError(f"timeout_s cannot be {timeout_s!r:.40}.", "Give seconds, above zero.")
        self.merchant_id = merchant_id.strip()
        self._webhook_id = webhook_id
        self._line = Line(url or _url_of(environment), client_id.strip(), secret.strip(), timeout_s)

    @classmethod
    def from_environment(cls, variables: Mapping[str, str] = os.environ) -> Self:
        secret = variables.get("PAYPAL_CLIENT_SECRET") or variables.get("PAYPAL_SECRET", "")
        given = {"PAYPAL_CLIENT_SECRET": secret} | {
            name: variables.get(name, "") for name in ("PAYPAL_CLIENT_ID", "PAYPAL_MERCHANT_ID")
        }
        if unset := sorted(name for name, value in given.items() if not value):
            hint = "The merchant id is under Business information in PayPal's account settings."
            hint = hint if "PAYPAL_MERCHANT_ID" in unset else ""
            raise InputError(f"Set {', '.join(unset)}.", hint)
        return cls(
            given["PAYPAL_CLIENT_ID"],
            secret,
            merchant_id=given["PAYPAL_MERCHANT_ID"],
            webhook_id=variables.get("PAYPAL_WEBHOOK_ID"),
            environment=variables.get("PAYPAL_ENVIRONMENT") or "sandbox",
            url=variables.get("PAYPAL_API_URL"),
        )

    def close(self) -> None:
        self._line.close()

    def smallest_amount(self, currency: str) -> Decimal | None:
        return currencies.smallest_amount(currency) if currency in currencies.CURRENCIES else None

    def open(
        self, terms: Terms, request_id: str, return_url: str | None, cancel_url: str | None
    ) -> Opened:
        body = requests.order(terms, return_url, cancel_url)
        return answers.opened(json_of(self._post(_ORDERS, body, request_id).body))

    def read(self, payment_id: str) -> Evidence | None:
        response = self._line.call("GET", _path(_ORDERS, payment_id))
        if response.status == 404 and error_of(response)[0] == "INVALID_RESOURCE_ID":
            return None
        if response.status >= 400:
            raise NoAnswer(f"PayPal answered {summary(response)}")
        return answers.evidence(json_of(response.body))

    def read_movement(self, kind: Kind, movement_id: str) -> Movement:
        response = self._line.call("GET", _path(_PAYMENTS, kind, movement_id))
        if response.status >= 400:
            raise NoAnswer(f"PayPal answered {summary(response)}")
        return answers.movement(json_of(response.body))

    def collect(self, payment_id: str, terms: Terms, request_id: str) -> Evidence | None:
        response = self._post(_path(_ORDERS, payment_id, terms.intent), {}, request_id)
        shown = answers.evidence(json_of(response.body))
        whole = shown.intent and shown.total and shown.merchant and shown.items
        # A replay, with its 200, shows no sign of what has happened since the first call.
        return shown if whole and response.status == 201 else None

    def capture(self, authorization_id: str, terms: Terms, request_id: str) -> None:
        amount = requests.money(terms.amount, terms.currency)
        body = {"amount": amount, "final_capture": True}
        self._post(
            _path(_PAYMENTS, "authorizations", authorization_id, "capture"), body, request_id
        )

    def void(self, authorization_id: str, request_id: str) -> None:
        self._post(_path(_PAYMENTS, "authorizations", authorization_id, "void"), {}, request_id)

    def refund(self, capture_id: str, money: Money, invoice: str, request_id: str) -> Movement:
        body = {"amount": requests.money(money.amount, money.currency), "invoice_id": invoice}
        response = self._post(_path(_PAYMENTS, "captures", capture_id, "refund"), body, request_id)
        # A minimal answer has only the id and the status.
        return answers.movement(body | json_of(response.body))

    def verified(self, headers: Mapping[str, str], body: bytes) -> Event | None:
        if not self._webhook_id:
            hint = "Pass webhook_id, or set PAYPAL_WEBHOOK_ID."
            raise InputError("An event cannot be verified without the webhook's id.", hint)
        sent = {name.lower().replace("-", "_"): value for name, value in headers.items()}
        fields = {name: sent.get(f"paypal_{name}") for name in _SIGNED_WITH}
        # Only one whole JSON object may be spliced in, or it could bring fields of its own.
        if not all(fields.values()) or (event := _event_in(body)) is None:
            return None
        # The event goes back byte for byte: parsed and written anew, it may no longer match.
        head = json.dumps({**fields, "webhook_id": self._webhook_id}).removesuffix("}")
        postback = b'%b, "webhook_event": %b}' % (head.encode(), body)
        response = self._line.call("POST", "/v1/notifications/verify-webhook-signature", postback)
        status = json_of(response.body).get("verification_status")
        if status not in ("SUCCESS", "FAILURE") and response.status != 400:
            raise NoAnswer(f"PayPal did not say whether it sent the event: {summary(response)}")
        return event if status == "SUCCESS" else None

    def _post(self, path: str, body: Json, request_id: str) -> Response:
        response = self._line.call("POST", path, body, request_id)
        if response.status < 400:
            return response
        issue = error_of(response)[0]
        if issue in _DONE_BY_ANOTHER_CALL:
            raise NoAnswer(f"PayPal answered {summary(response)}")
        remedy = _REMEDIES.get(issue, Remedy.NEW_PAYMENT)
        link = answers.approval_url(json_of(response.body))
        is_ruling = response.status == 422 and remedy is not Remedy.NEW_INVOICE
        raise Refusal(f"PayPal refused with {summary(response)}", remedy, link, is_ruling=is_ruling)


def find_merchant_id(
    client_id: str, secret: str, *, environment: str = "sandbox", url: str | None = None
) -> str:
    """Asks whose credentials these are, by an order for 1.00 USD that nobody pays."""
    line = Line(url or _url_of(environment), client_id, secret, TIMEOUT_S)
    unit = {"amount": requests.money(Decimal(1), "USD")}
    try:
        response = line.call("POST", _ORDERS, {"intent": "CAPTURE", "purchase_units": [unit]})
        merchant = answers.opened(json_of(response.body)).merchant
    except NoAnswer as lost:
        raise HarnessError(f"The merchant's id could not be learned. {lost}.") from None
    finally:
        line.close()
    if not merchant:
        raise HarnessError("PayPal did not name the merchant.", "Set PAYPAL_MERCHANT_ID.")
    return merchant


def _event_in(body: bytes) -> Event | None:
    try:
        return answers.event(json.loads(body.decode()))
    except (ValueError, RecursionError):
        return None


def _url_of(environment: str) -> str:
    if environment not in _HOSTS:
        raise InputError(f"PayPal has no environment {environment!r}.", "Give sandbox or live.")
    return f"https://{_HOSTS[environment]}"


def _path(api: str, *parts: str) -> str:
    return "/".join([api, *(quote(part, safe="") for part in parts)])
