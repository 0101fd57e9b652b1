"""Orders v2: create, get, patch, confirm, authorize and capture."""

from datetime import timedelta
from functools import partial

from tillproof.providers.paypal.codes import Api
from tillproof.providers.paypal.twin.calls import ApiCall, Handler, Reply, Retention
from tillproof.providers.paypal.twin.errors import Refused, not_found
from tillproof.providers.paypal.twin.fields import Field, json_body
from tillproof.providers.paypal.twin.ledger import check_unfinished
from tillproof.providers.paypal.twin.orders_v2 import cards, requests, responses, sources
from tillproof.providers.paypal.twin.orders_v2.patches import patched
from tillproof.providers.paypal.twin.state import Card, Checkout, Json

_RETENTION = Retention(timedelta(hours=6), longest=108)


def create(call: ApiCall) -> Reply:
    order, replayed = call.replays.once(call.request, _RETENTION, partial(_open, call))
    if order.completed and order.card and not call.wants_everything:
        body = responses.trimmed(call, order, responses.full(call, order))
    else:
        body = _as_preferred(call, order)
    waits = order.details.get("wallet") or order.challenge_due
    return Reply(200 if replayed or waits else 201, body, order)


def get(call: ApiCall) -> Reply:
    order = _find(call)
    return Reply(200, responses.full(call, order), order)


def patch(call: ApiCall) -> Reply:
    operations = json_body(call.request)
    order = _find(call)
    if order.completed:
        raise Refused("ORDER_ALREADY_COMPLETED")
    document = patched(responses.patchable(order), operations)
    call.ledger.amend(order, *requests.read_purchase(Field(document)))
    return Reply(204, None, order)


def confirm(call: ApiCall) -> Reply:
    body = json_body(call.request)
    order = _find(call, "order_id")
    body["payment_source"].required()
    wallet, card = sources.read_source(body)
    return_url, cancel_url = sources.read_urls(body)
    check_unfinished(order)
    if order.payer and not order.refusal:
        raise Refused("PAYMENT_ALREADY_APPROVED")
    if card:
        verification = order.details.get("verification", cards.WHEN_REQUIRED)
        call.ledger.confirm_card(order, cards.read_card(card, call.now, verification))
    elif wallet:
        order.details["wallet"] = True
        order.payer = order.card = order.approved = order.refusal = None
    else:
        raise Refused("NO_PAYMENT_SOURCE_PROVIDED")
    order.return_url = return_url or order.return_url
    order.cancel_url = cancel_url or order.cancel_url
    return Reply(200, _as_preferred(call, order), order)


def complete(intent: str, call: ApiCall) -> Reply:
    # PayPal wants the header here even when there is no body.
    if "content-type" not in call.request.headers:
        raise Refused(None, 415)
    body = json_body(call.request)
    order = _find(call, "order_id")
    _, offered = sources.read_source(body)

    def take_money() -> None:
        if order.intent != intent:
            raise Refused("ACTION_DOES_NOT_MATCH_INTENT")
        try:
            if card := _new_card(call, order, offered):
                call.ledger.complete_with_card(order, card, call.outcome)
            else:
                call.ledger.complete(order, call.outcome)
        except Refused as refusal:
            if refusal.issue == "PAYER_ACTION_REQUIRED":
                refusal.links.append(responses.payer_action_link(call, order))
            raise

    _, replayed = call.replays.once(call.request, _RETENTION, take_money)
    return Reply(200 if replayed else 201, responses.completed(call, order), order)


def _open(call: ApiCall) -> Checkout:
    body = json_body(call.request)
    wallet, offered = sources.read_source(body)
    intent, units = requests.read_purchase(body)
    urls = sources.read_urls(body)
    preferences = [context["shipping_preference"].value for context in sources.contexts(body)]
    details: Json = {
        "no_shipping": "NO_SHIPPING" in preferences,
        "fixed_address": "SET_PROVIDED_ADDRESS" in preferences,
    }
    if wallet:
        details["wallet"] = True
    # An order for card fields names its verification now, and gets its card from the browser.
    if verification := cards.read_verification(offered):
        details["verification"] = verification
    card = None
    if offered["number"].filled:
        offered["expiry"].text(7)
        card = cards.read_card(offered, call.now, None)
    if card and not call.request.headers.get("paypal-request-id"):
        raise Refused("PAYPAL_REQUEST_ID_REQUIRED", 400)

    order = call.ledger.open(Api.ORDERS_V2, intent, units)
    (order.return_url, order.cancel_url), order.details = urls, details
    if card and card.challenge_due:
        call.ledger.confirm_card(order, card)
    elif card:
        try:
            call.ledger.complete_with_card(order, card, call.outcome)
        except Refused:
            call.ledger.discard(order)
            raise
    return order


def _new_card(call: ApiCall, order: Checkout, offered: Field) -> Card | None:
    """The card in the body, unless it is the one that has just been through 3-D Secure."""
    if not offered["number"].filled:
        return None
    card, known = cards.read_card(offered, call.now, order.details.get("verification")), order.card
    same = known and (known.last_digits, known.expiry) == (card.last_digits, card.expiry)
    return None if known and same and known.authentication else card


def _as_preferred(call: ApiCall, order: Checkout) -> Json:
    return responses.full(call, order) if call.wants_everything else responses.minimal(call, order)


def _find(call: ApiCall, field: str | None = None) -> Checkout:
    order = call.ledger.find(call.resource_id, Api.ORDERS_V2)
    if order is None:
        raise not_found(field, call.resource_id if field else None)
    return order


HANDLERS: dict[str, Handler] = {
    "orders.create": create,
    "orders.get": get,
    "orders.patch": patch,
    "orders.confirm": confirm,
    "orders.authorize": partial(complete, "AUTHORIZE"),
    "orders.capture": partial(complete, "CAPTURE"),
}
