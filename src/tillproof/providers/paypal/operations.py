"""The table of PayPal's operations: which request is which, and which APIs the twin lacks."""

import re
from dataclasses import dataclass

from tillproof.core.faults import Operation
from tillproof.core.traffic import Request


@dataclass(frozen=True)
class Endpoint:
    name: str
    method: str
    path: str
    operation: Operation | None


_ORDER = "/v2/checkout/orders/{id}"
_HOLD = "/v2/payments/authorizations/{id}"
_V1_HOLD = "/v1/payments/authorization/{id}"
_HOOKS = "/v1/notifications/webhooks"
_EVENTS = "/v1/notifications/webhooks-events"

ENDPOINTS = (
    Endpoint("token", "POST", "/v1/oauth2/token", Operation.TOKEN),
    Endpoint("client_token", "POST", "/v1/identity/generate-token", Operation.TOKEN),
    Endpoint("eligibility", "POST", "/v2/payments/find-eligible-methods", None),
    Endpoint("orders.create", "POST", "/v2/checkout/orders", Operation.CREATE),
    Endpoint("orders.get", "GET", _ORDER, Operation.READ),
    Endpoint("orders.patch", "PATCH", _ORDER, Operation.UPDATE),
    Endpoint("orders.capture", "POST", _ORDER + "/capture", Operation.CAPTURE),
    Endpoint("orders.confirm", "POST", _ORDER + "/confirm-payment-source", Operation.UPDATE),
    Endpoint("orders.authorize", "POST", _ORDER + "/authorize", Operation.AUTHORIZE),
    Endpoint("authorizations.get", "GET", _HOLD, Operation.READ),
    Endpoint("authorizations.capture", "POST", _HOLD + "/capture", Operation.CAPTURE),
    Endpoint("authorizations.reauthorize", "POST", _HOLD + "/reauthorize", Operation.AUTHORIZE),
    Endpoint("authorizations.void", "POST", _HOLD + "/void", Operation.VOID),
    Endpoint("captures.get", "GET", "/v2/payments/captures/{id}", Operation.READ),
    Endpoint("captures.refund", "POST", "/v2/payments/captures/{id}/refund", Operation.REFUND),
    Endpoint("refunds.get", "GET", "/v2/payments/refunds/{id}", Operation.READ),
    Endpoint("payment.create", "POST", "/v1/payments/payment", Operation.CREATE),
    Endpoint("payment.get", "GET", "/v1/payments/payment/{id}", Operation.READ),
    Endpoint("payment.patch", "PATCH", "/v1/payments/payment/{id}", Operation.UPDATE),
    Endpoint("payment.execute", "POST", "/v1/payments/payment/{id}/execute", Operation.CAPTURE),
    Endpoint("sale.get", "GET", "/v1/payments/sale/{id}", Operation.READ),
    Endpoint("sale.refund", "POST", "/v1/payments/sale/{id}/refund", Operation.REFUND),
    Endpoint("refund.get", "GET", "/v1/payments/refund/{id}", Operation.READ),
    Endpoint("authorization.get", "GET", _V1_HOLD, Operation.READ),
    Endpoint("authorization.capture", "POST", _V1_HOLD + "/capture", Operation.CAPTURE),
    Endpoint("authorization.reauthorize", "POST", _V1_HOLD + "/reauthorize", Operation.AUTHORIZE),
    Endpoint("authorization.void", "POST", _V1_HOLD + "/void", Operation.VOID),
    Endpoint("capture.get", "GET", "/v1/payments/capture/{id}", Operation.READ),
    Endpoint("capture.refund", "POST", "/v1/payments/capture/{id}/refund", Operation.REFUND),
    Endpoint("disputes.list", "GET", "/v1/customer/disputes", Operation.READ),
    Endpoint("disputes.get", "GET", "/v1/customer/disputes/{id}", Operation.READ),
    Endpoint("webhooks.create", "POST", _HOOKS, None),
    Endpoint("webhooks.list", "GET", _HOOKS, None),
    Endpoint("webhooks.get", "GET", _HOOKS + "/{id}", None),
    Endpoint("webhooks.patch", "PATCH", _HOOKS + "/{id}", None),
    Endpoint("webhooks.delete", "DELETE", _HOOKS + "/{id}", None),
    Endpoint("webhooks.event_types", "GET", _HOOKS + "/{id}/event-types", None),
    Endpoint("event_types.list", "GET", "/v1/notifications/webhooks-event-types", None),
    Endpoint("events.list", "GET", _EVENTS, None),
    Endpoint("events.get", "GET", _EVENTS + "/{id}", None),
    Endpoint("events.resend", "POST", _EVENTS + "/{id}/resend", None),
    Endpoint("events.simulate", "POST", "/v1/notifications/simulate-event", None),
    Endpoint(
        "webhooks.verify", "POST", "/v1/notifications/verify-webhook-signature", Operation.VERIFY
    ),
    Endpoint("certificate", "GET", "/v1/notifications/certs/{id}", None),
)

# An id may be empty in mid-path: a shop that has lost it is still trying to capture.
_ID = "(?P<id>[^/]+|(?=/))"
_PATTERNS = [(endpoint, re.compile(endpoint.path.replace("{id}", _ID))) for endpoint in ENDPOINTS]

# Tried in order on "METHOD /path". A path that fits none of them is one that PayPal lacks too.
_MISSING = [
    (re.compile(pattern), name)
    for pattern, name in (
        (r" /nvp", "the classic NVP API"),
        (r" /2\.0", "the classic SOAP API"),
        (r" /Adaptive", "Adaptive Payments"),
        (r" (/cgi-bin)?/webscr", "Payments Standard and IPN"),
        (r" /v1/billing-agreements", "billing agreements"),
        (r" /v1/(billing|catalogs|payments/billing-)", "the Subscriptions API"),
        (r" /v1/payments/orders", "v1 payments with the intent 'order'"),
        (r"/track(ers)?(/|$)| /v1/shipping", "shipment tracking"),
        (r" /v1/notifications/webhooks-lookup", "webhook lookups"),
        (r" /v1/(identity|oauth2/(?!token$))", "the Identity API"),
        (r" /v\d/vault", "the Vault API"),
        (r" /v\d/invoicing", "the Invoicing API"),
        (r" /v1/payments/payouts", "the Payouts API"),
        (r" /v1/customer/disputes", "answering disputes"),
        (r" /v1/reporting", "Transaction Search"),
        (r" /v1/payment-experience", "web experience profiles"),
        (r"^GET /v1/payments/payment$", "listing v1 payments"),
        (r" /sdk/js| /web-sdk/", "the JavaScript SDK"),
        (r" /v1/checkout/orders", "Orders v1"),
    )
]
_OTHER_API = re.compile(
    r"/v\d/(?!(checkout/orders|oauth2|notifications"
    r"|payments/(payment|sale|captures?|refunds?|authorizations?))(/|$))"
    r"[a-z-]{1,40}(/[a-z-]{1,40})?"
)


def plain_path(request: Request) -> str:
    """The path without the spare slashes that come of joining addresses."""
    return "/" + request.path.strip("/")


def find_endpoint(request: Request) -> tuple[Endpoint, str] | None:
    """The endpoint that a request is for, and the id in its path."""
    path = plain_path(request)
    for endpoint, pattern in _PATTERNS:
        if endpoint.method == request.method and (match := pattern.fullmatch(path)):
            return endpoint, match.groupdict().get("id", "")
    return None


def missing_api(request: Request) -> str | None:
    """The name of the API that a request is for, if PayPal may have it and the twin does not."""
    path = plain_path(request)
    for pattern, name in _MISSING:
        if pattern.search(f"{request.method} {path}"):
            return name
    other = _OTHER_API.match(path)
    return f"the API at {other[0]}" if other else None
