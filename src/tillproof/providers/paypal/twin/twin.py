"""The twin's door: routes each request to its API, and plays the buyer's side of PayPal."""

import json
import re
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from decimal import Decimal
from random import Random

from tillproof.core.clock import Clock
from tillproof.core.faults import Forgery, Operation, Outcome
from tillproof.core.history import Payment
from tillproof.core.ids import Ids
from tillproof.core.traffic import Answer, Purpose, Request, Response
from tillproof.providers.base import WayBack
from tillproof.providers.paypal.hosts import SANDBOX_API_HOST
from tillproof.providers.paypal.operations import find_endpoint, missing_api, plain_path
from tillproof.providers.paypal.twin import (
    controls,
    disputes_v1,
    events,
    mocks,
    orders_v2,
    payments_v1,
    payments_v2,
)
from tillproof.providers.paypal.twin.calls import ApiCall, Replays, Reply
from tillproof.providers.paypal.twin.errors import MissingApi, OAuthRefused, Refused, not_found
from tillproof.providers.paypal.twin.ledger import Ledger
from tillproof.providers.paypal.twin.neutral import as_payment
from tillproof.providers.paypal.twin.oauth import Tokens
from tillproof.providers.paypal.twin.site import Site
from tillproof.providers.paypal.twin.staging import Staging
from tillproof.providers.paypal.twin.state import MERCHANT, Checkout, Json
from tillproof.providers.paypal.twin.way_back import way_back
from tillproof.providers.paypal.twin.webhooks_v1 import Webhooks

_HANDLERS = {
    **orders_v2.HANDLERS,
    **payments_v1.HANDLERS,
    **payments_v2.HANDLERS,
    **disputes_v1.HANDLERS,
}
_OPEN_TO_PAGES = ("orders.", "payment.", "eligibility")
# The link may stand in HTML or JSON, with its slashes and ampersands escaped.
_APPROVAL_LINK = re.compile(
    r"paypal\.com\\?/[^\s\"'<>]{0,500}?(?:[?&;]|\\u0026)token=((?:EC-)?[0-9A-Z]{17})"
)
_GATEWAY_STATUSES = (502, 504)


class PayPalTwin:
    """Takes any non-empty client id and secret, unless it is given the `only` pair."""

    def __init__(
        self,
        clock: Clock,
        random: Random,
        *,
        only: tuple[str, str] | None = None,
        earlier_tokens: bool = False,
    ) -> None:
        self._ids = Ids(random)
        self._lock = threading.Lock()
        self._ledger = Ledger(clock, self._ids, lambda change: events.publish(self.outbox, change))
        self._replays = Replays(clock)
        self._tokens = Tokens(clock, self._ids, only, earlier_tokens=earlier_tokens)
        self._client = only or (f"A{self._ids.mixed(79)}", f"E{self._ids.mixed(79)}")
        self._site = Site(self._ledger)
        self.outbox = Webhooks(clock, self._ids)
        self.staging = Staging(self._present, self._tokens, self.outbox)

    @property
    def settings(self) -> Mapping[str, str]:
        return {
            "paypal.client_id": self._client[0],
            "paypal.secret": self._client[1],
            "paypal.webhook_id": self.outbox.declared_id,
            "paypal.merchant_id": MERCHANT.id,
            "paypal.merchant_email": MERCHANT.email,
            "paypal.api_url": f"https://{SANDBOX_API_HOST}",
        }

    def secrets(self) -> list[str]:
        with self._lock:
            return [*self._client, *self._tokens.in_use]

    def purpose(self, request: Request) -> Purpose:
        found = find_endpoint(request)
        if found is None:
            return Purpose(None)
        endpoint, checkout = found[0], self._ledger.named(found[1])
        if checkout is None:
            return Purpose(endpoint.operation)
        authorizes = endpoint.name == "payment.execute" and checkout.authorizes
        return Purpose(Operation.AUTHORIZE if authorizes else endpoint.operation, checkout.id)

    def answer(self, request: Request, outcome: Outcome | None = None) -> Answer:
        with self._present():
            page = self._site.answer(request)
            return page or self._for_browser(request, self._answer_api(request, outcome))

    def failure(self, request: Request, status: int) -> Answer:
        with self._lock:
            if status in _GATEWAY_STATUSES:
                # Assumed: these come from a gateway in front of the API, so they are not JSON.
                page = b"<html><body><h1>The gateway got no answer</h1></body></html>"
                answer = Answer(Response(status, {"Content-Type": "text/html"}, page))
            else:
                answer = _refusal(request, Refused(None, status), self._ids.hex(13))
            return self._for_browser(request, answer)

    def payments(self, since: int = 0) -> list[Payment]:
        with self._present():
            return [as_payment(checkout) for checkout in self._ledger.checkouts[since:]]

    def linked_payment(self, text: str) -> str | None:
        checkouts = (self._ledger.named(token) for token in _APPROVAL_LINK.findall(text))
        return next((checkout.id for checkout in checkouts if checkout), None)

    def approve(self, payment: str, email: str) -> bool:
        with self._lock:
            return self._ledger.approve(self._checkout(payment), email)

    def way_back(self, payment: str, presenting: str | None = None) -> WayBack:
        return way_back(self._checkout(payment), self._checkout(presenting or payment))

    def plant(self, like: str, forgery: Forgery) -> str:
        with self._lock:
            return self._ledger.plant(self._checkout(like), forgery).id

    def resolve(self, payment: str, *, succeeds: bool) -> None:
        """Ends a pending capture, refund or authorization."""
        with self._present() as ledger:
            controls.resolve(ledger, payment, succeeds=succeeds)

    def refund_at_provider(self, payment: str, amount: Decimal | None = None) -> None:
        """The merchant refunds on PayPal's own site."""
        with self._present() as ledger:
            controls.refund(ledger, payment, amount)

    def reverse(self, payment: str, amount: Decimal | None = None) -> None:
        """PayPal takes money back from the merchant."""
        with self._present() as ledger:
            controls.reverse(ledger, payment, amount)

    def open_dispute(self, payment: str) -> str:
        with self._present() as ledger:
            return controls.open_dispute(ledger, payment)

    def resolve_dispute(self, payment: str, *, buyer_wins: bool) -> None:
        with self._present() as ledger:
            controls.resolve_dispute(ledger, payment, buyer_wins=buyer_wins)

    def expire(self) -> None:
        """Publishes the events of whatever has run out of time."""
        with self._lock:
            self._ledger.expire()

    @contextmanager
    def _present(self) -> Iterator[Ledger]:
        """The ledger, locked and brought up to the clock's time."""
        with self._lock:
            self._ledger.expire()
            yield self._ledger

    def _checkout(self, name: str) -> Checkout:
        return controls.checkout_named(self._ledger, name)

    def _for_browser(self, request: Request, answer: Answer) -> Answer:
        return replace(answer, response=self._site.for_browser(request, answer.response))

    def _answer_api(self, request: Request, outcome: Outcome | None) -> Answer:
        debug_id = self._ids.hex(13)
        try:
            reply = self._dispatch(request, outcome)
        except Refused as refusal:
            answer = _refusal(request, refusal, debug_id)
            return replace(answer, payment=self.purpose(request).payment)
        except OAuthRefused as refusal:
            body = {"error": refusal.error, "error_description": refusal.description}
            response = _response(refusal.status, body, debug_id)
            return Answer(response, None, refusal.error, refusal.description, debug_id)
        except mocks.ForeignCode:
            return Answer(
                _response(403, None, debug_id), self.purpose(request).payment, debug_id=debug_id
            )
        except MissingApi as missing:
            response = _refusal(request, Refused(None, 501), debug_id).response
            return Answer(response, debug_id=debug_id, missing_api=str(missing))
        if isinstance(reply, Response):
            return Answer(reply, debug_id=debug_id)
        return Answer(
            _response(reply.status, reply.body, debug_id),
            payment=reply.checkout.id if reply.checkout else None,
            code=reply.code,
            debug_id=debug_id,
        )

    def _dispatch(self, request: Request, outcome: Outcome | None) -> Reply | Response:
        found = find_endpoint(request)
        if found is None:
            api = missing_api(request)
            raise MissingApi(api) if api else not_found()
        endpoint, resource_id = found
        if endpoint.name == "token":
            return Reply(200, self._tokens.grant(request))
        if endpoint.name == "certificate":
            pem = self.outbox.certificate(resource_id)
            if pem is None:
                raise not_found()
            return Response(200, {"Content-Type": "application/x-pem-file"}, pem)
        self._tokens.authenticate(request, open_to_pages=endpoint.name.startswith(_OPEN_TO_PAGES))
        if endpoint.name == "client_token":
            return Reply(200, self._tokens.for_hosted_fields())
        mocks.raise_if_mocked(request, endpoint.name)
        call = ApiCall(request, resource_id, outcome, self._ledger, self._replays)
        return (_HANDLERS.get(endpoint.name) or self.outbox.handlers[endpoint.name])(call)


def _refusal(request: Request, refusal: Refused, debug_id: str) -> Answer:
    # Payments v2 lists no issue for a body that cannot be read.
    if refusal.issue == "MALFORMED_REQUEST_JSON" and "/v2/payments/" in request.path:
        refusal = replace(refusal, issue="INVALID_PARAMETER_SYNTAX")
    flat = plain_path(request).startswith("/v1/")
    status, body = refusal.as_v1(debug_id) if flat else refusal.as_v2(debug_id)
    if status == 429:
        # The one published sample spells it this way.
        body["debugId"] = debug_id
    return Answer(
        _response(status, body, debug_id),
        code=body["name"] if flat else refusal.code,
        detail=refusal.detail,
        debug_id=debug_id,
        bad_amount=refusal.bad_amount,
    )


def _response(status: int, body: Json | None, debug_id: str) -> Response:
    headers = {"Paypal-Debug-Id": debug_id}
    if body is None:
        return Response(status, headers)
    encoded = json.dumps(body, separators=(",", ":"), default=str).encode()
    return Response(status, {**headers, "Content-Type": "application/json"}, encoded)
