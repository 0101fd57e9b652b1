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
    operation: Operation


ENDPOINTS = (
    Endpoint("token", "POST", "/v1/oauth2/token", Operation.TOKEN),
    Endpoint("orders.create", "POST", "/v2/checkout/orders", Operation.CREATE),
    Endpoint("orders.get", "GET", "/v2/checkout/orders/{id}", Operation.READ),
    Endpoint("orders.patch", "PATCH", "/v2/checkout/orders/{id}", Operation.UPDATE),
    Endpoint("orders.capture", "POST", "/v2/checkout/orders/{id}/capture", Operation.CAPTURE),
    Endpoint("captures.get", "GET", "/v2/payments/captures/{id}", Operation.READ),
    Endpoint("captures.refund", "POST", "/v2/payments/captures/{id}/refund", Operation.REFUND),
    Endpoint("refunds.get", "GET", "/v2/payments/refunds/{id}", Operation.READ),
    Endpoint("payment.create", "POST", "/v1/payments/payment", Operation.CREATE),
    Endpoint("payment.get", "GET", "/v1/payments/payment/{id}", Operation.READ),
    Endpoint("payment.execute", "POST", "/v1/payments/payment/{id}/execute", Operation.CAPTURE),
    Endpoint("sale.get", "GET", "/v1/payments/sale/{id}", Operation.READ),
    Endpoint("sale.refund", "POST", "/v1/payments/sale/{id}/refund", Operation.REFUND),
    Endpoint("refund.get", "GET", "/v1/payments/refund/{id}", Operation.READ),
)

_PATTERNS = [
    (endpoint, re.compile(endpoint.path.replace("{id}", "(?P<id>[^/]*)") + "/?"))
    for endpoint in ENDPOINTS
]

# Tried in order on "METHOD /path". A path that fits none of them is one that PayPal lacks too.
_MISSING = [
    (re.compile(pattern), name)
    for pattern, name in (
        (r" /nvp", "the classic NVP API"),
        (r" /2\.0", "the classic SOAP API"),
        (r" /Adaptive", "Adaptive Payments"),
        (r" /cgi-bin/webscr", "Payments Standard and IPN"),
        (r" /v1/(billing|catalogs|payments/billing-)", "the Subscriptions API"),
        (r"/authorize$| /v\d/payments/(authorization|orders|capture/)", "authorizations"),
        (r" /v2/checkout/orders/[^/]+/confirm-payment-source", "confirm-payment-source"),
        (r"/track(ers)?(/|$)| /v1/shipping", "shipment tracking"),
        (r" /v1/notifications", "the Webhooks API"),
        (r" /v1/(identity|oauth2/.)", "the Identity API"),
        (r" /v\d/vault", "the Vault API"),
        (r" /v\d/invoicing", "the Invoicing API"),
        (r" /v1/payments/payouts", "the Payouts API"),
        (r" /v1/customer/disputes", "the Disputes API"),
        (r" /v1/reporting", "Transaction Search"),
        (r" /v1/payment-experience", "web experience profiles"),
        (r"^PATCH /v1/payments/payment/.", "updating a v1 payment"),
        (r"^GET /v1/payments/payment/?$", "listing v1 payments"),
        (r" /sdk/js| /web-sdk/", "the JavaScript SDK"),
        (r" /v\d/(?!checkout/orders|payments/(payment|sale|captures|refunds?)\b)", "this API"),
    )
]


def find_endpoint(request: Request) -> tuple[Endpoint, str] | None:
    """The endpoint that a request is for, and the id in its path."""
    for endpoint, pattern in _PATTERNS:
        if endpoint.method == request.method and (match := pattern.fullmatch(request.path)):
            return endpoint, match.groupdict().get("id", "")
    return None


def missing_api(request: Request) -> str | None:
    line = f"{request.method} {request.path}"
    return next((name for pattern, name in _MISSING if pattern.search(line)), None)
