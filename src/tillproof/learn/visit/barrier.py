"""Stops the requests that would confirm a payment or an order, and adds the shop's secret header.

It stands in the browser itself and not in Playwright's routing, which never sees the second
request of a redirect and would carry the header along to it.
"""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, unquote, unquote_plus, urlsplit

from tillproof.learn.hosts import is_tracker, origin_of, provider_of
from tillproof.learn.visit.safety import Leeway

if TYPE_CHECKING:
    from playwright.sync_api import Browser

_READS = ("GET", "HEAD", "OPTIONS")
_ASSETS = ("Script", "Stylesheet", "Font", "Media")
_CONFIRMS_A_PAYMENT = re.compile(
    r"/(?:payment|setup)_(?:intents|pages)/[^/]+/(?:confirm|capture)|/v1/charges\b"
    r"|/orders?/[^/]+/(?:capture|authorize|confirm-payment-source)|/payment/[^/]+/execute"
    r"|/(?:capture|confirm|execute|process|complete|submit)[-_]?(?:payment|paypal)"
    r"|/payment_methods/(?:credit_cards|paypal_accounts)",
    re.I,
)
_CONFIRMS_WHEN_WRITTEN = re.compile(
    r"(?i)/v\d+/(?:sessions/[^/]+/)?payment(?:s|details)(?:/details)?/?$"
    r"|/(?:capture|charge)(?:[-_]order)?/?$|/(?:pay|make[-_]?payment|payments?/confirm)/?$"
)
_PAYS_IN_ITS_BODY = re.compile(
    r"(?i)\b(?:charge|authorize)(?:PaymentMethod|CreditCard)\b|\btokenizeCreditCard\b"
)
_ORDER = r"(?:place|submit|confirm|complete|save|create|finali[sz]e|finish)[-_]?order"
_PLACES_AN_ORDER = re.compile(
    rf"[/=]{_ORDER}(?![a-z]|-[a-z])|checkout_process|wc-ajax=checkout\b"
    r"|/(?:orders?|checkout)/(?:place|finish|finali[sz]e)(?![a-z])|payment/\w+[/.|]confirm"
    r"|/module/\w+/validation|controller=validation\b",
    re.I,
)
_PLACES_WHEN_WRITTEN = re.compile(
    r"(?i)/wc/store(?:/v\d)?/checkout/?$|/payment-information$|/carts/[^/]+/(?:order|complete|checkout)$"
    r"|/checkout/(?:order|confirm|complete|process)/?$|/orders?/?$"
)
_ORDERS_IN_ITS_BODY = re.compile(
    rf"(?i)(?:^|&)(?:action=)?\w*{_ORDER}(?:=|&|$)|\b(?:{_ORDER}|checkoutComplete|SubmitForCompletion)\s*\("
)


@dataclass(frozen=True)
class Asked:
    method: str
    url: str
    body: str = ""
    kind: str = "XHR"
    moves_the_page: bool = False


def objection(asked: Asked, leeway: Leeway, form_action: str = "") -> str | None:
    """Why the request may not go out. `form_action` is where an address form is being sent."""
    writes = asked.method not in _READS
    if asked.kind in _ASSETS or asked.method == "OPTIONS":
        return None
    if asked.moves_the_page and provider_of(asked.url):
        return "it leaves for the payment provider"
    parts = urlsplit(asked.url)
    address = unquote(f"{parts.path}?{parts.query}")
    path = dict(parse_qsl(parts.query)).get("rest_route") or unquote(parts.path)
    sends_the_address = leeway is Leeway.ADDRESS and writes and not provider_of(asked.url)
    if sends_the_address and asked.url == form_action.partition("#")[0]:
        return None
    is_picture = asked.kind == "Image" and re.search(r"\.\w{3,4}$", path)
    confirms = writes and _CONFIRMS_WHEN_WRITTEN.search(path)
    if (
        confirms
        or (_CONFIRMS_A_PAYMENT.search(path) and not is_picture)
        or _PAYS_IN_ITS_BODY.search(asked.body)
    ):
        return "it would confirm a payment"
    if provider_of(asked.url) or is_tracker(asked.url) or is_picture or sends_the_address:
        return None
    # WooCommerce works out its totals at the address that otherwise orders.
    written = (
        writes
        and "calc_totals" not in parts.query
        and (
            _PLACES_WHEN_WRITTEN.search(path)
            or _ORDERS_IN_ITS_BODY.search(unquote_plus(asked.body))
        )
    )
    if written or _PLACES_AN_ORDER.search(address):
        return "it would place the order"
    if leeway is Leeway.SEALED and (writes or asked.moves_the_page):
        return "it may place the order"
    if leeway is Leeway.IN_PLACE and writes and asked.kind == "Document":
        return "it may place the order"
    return None


class Barrier:
    def __init__(self, browser: "Browser", origin: str, headers: dict[str, str]) -> None:
        self.origin = origin
        self.leeway = Leeway.USUAL
        self.form_action = ""
        self.stopped: list[tuple[Asked, str]] = []
        self._headers = headers
        self._main_frame = ""
        self._session = browser.new_browser_cdp_session()
        self._session.on("Fetch.requestPaused", self._decide)
        kinds = ("Document", "XHR", "Fetch", "Ping", "Other", "Image", "EventSource")
        patterns = [{"urlPattern": "*"}] if headers else [{"resourceType": kind} for kind in kinds]
        self._session.send("Fetch.enable", {"patterns": patterns})

    def lift(self) -> None:
        self._session.detach()

    def _decide(self, event: dict[str, Any]) -> None:
        from playwright.sync_api import Error

        request, kind = event["request"], event["resourceType"]
        if kind == "Document":
            self._main_frame = self._main_frame or event["frameId"]
        moves = kind == "Document" and event["frameId"] == self._main_frame
        asked = Asked(request["method"], request["url"], request.get("postData", ""), kind, moves)
        answer: dict[str, Any] = {"requestId": event["requestId"]}
        with suppress(Error):  # Its page may be gone.
            if reason := objection(asked, self.leeway, self.form_action):
                self.stopped.append((asked, reason))
                self._session.send("Fetch.failRequest", {**answer, "errorReason": "Aborted"})
                return
            if self._headers and origin_of(asked.url) == self.origin:
                headers = {**request["headers"], **self._headers}
                answer["headers"] = [{"name": n, "value": v} for n, v in headers.items()]
            self._session.send("Fetch.continueRequest", answer)
