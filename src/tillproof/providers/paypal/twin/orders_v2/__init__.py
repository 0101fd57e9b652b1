"""Orders v2: create, get, patch and capture."""

from datetime import timedelta

from tillproof.providers.paypal.codes import Api
from tillproof.providers.paypal.twin.calls import ApiCall, Handler, Reply, Retention
from tillproof.providers.paypal.twin.errors import MissingApi, Refused, not_found
from tillproof.providers.paypal.twin.fields import Field, json_body
from tillproof.providers.paypal.twin.orders_v2 import requests, responses
from tillproof.providers.paypal.twin.orders_v2.patches import patched
from tillproof.providers.paypal.twin.state import Checkout

_RETENTION = Retention(timedelta(hours=6), longest=108)


def create(call: ApiCall) -> Reply:
    def open_order() -> Checkout:
        body = json_body(call.request)
        _check_wallet_only(body)
        intent, units = requests.read_purchase(body)
        wallet = body["payment_source"]["paypal"]
        contexts = (wallet["experience_context"], body["application_context"])
        if body["processing_instruction"].value == "ORDER_COMPLETE_ON_PAYMENT_APPROVAL":
            raise MissingApi("capture on approval")
        return_url, cancel_url = (
            next((context[name].url() for context in contexts if context[name].filled), None)
            for name in ("return_url", "cancel_url")
        )
        details = {
            "no_shipping": any(c["shipping_preference"].value == "NO_SHIPPING" for c in contexts)
        }
        if wallet:
            details["wallet"] = True
        order = call.ledger.open(Api.ORDERS_V2, intent, units)
        order.return_url, order.cancel_url, order.details = return_url, cancel_url, details
        return order

    order, replayed = call.replays.once(call.request, _RETENTION, open_order)
    body = responses.full(call, order) if call.wants_everything else responses.minimal(call, order)
    return Reply(200 if replayed or order.details.get("wallet") else 201, body, order)


def get(call: ApiCall) -> Reply:
    order = _find(call)
    return Reply(200, responses.full(call, order), order)


def patch(call: ApiCall) -> Reply:
    operations = json_body(call.request)
    order = _find(call)
    if order.captures:
        raise Refused("ORDER_ALREADY_COMPLETED")
    document = patched(responses.patchable(order), operations)
    call.ledger.amend(order, *requests.read_purchase(Field(document)))
    return Reply(204, None, order)


def capture(call: ApiCall) -> Reply:
    # PayPal wants the header here even when there is no body.
    if "content-type" not in call.request.headers:
        raise Refused(None, 415)
    body = json_body(call.request)
    order = _find(call, "order_id")
    _check_wallet_only(body)

    def take_money() -> None:
        if order.intent != "CAPTURE":
            raise Refused("ACTION_DOES_NOT_MATCH_INTENT")
        try:
            call.ledger.capture(order, call.outcome)
        except Refused as refusal:
            if refusal.issue == "PAYER_ACTION_REQUIRED":
                refusal.links.append(responses.approval_link(call, order, "payer-action"))
            raise

    _, replayed = call.replays.once(call.request, _RETENTION, take_money)
    return Reply(200 if replayed else 201, responses.captured(call, order), order)


def _find(call: ApiCall, field: str | None = None) -> Checkout:
    order = call.ledger.find(call.resource_id, Api.ORDERS_V2)
    if order is None:
        raise not_found(field, call.resource_id if field else None)
    return order


def _check_wallet_only(body: Field) -> None:
    for source in body["payment_source"].members(without=("paypal",)):
        raise MissingApi(f"the payment source {source[:40]!r}")
    wallet = body["payment_source"]["paypal"]
    if wallet["vault_id"].filled or wallet["attributes"]["vault"]["store_in_vault"].filled:
        raise MissingApi("the Vault API")
    if wallet["billing_agreement_id"].filled:
        raise MissingApi("billing agreements")


HANDLERS: dict[str, Handler] = {
    "orders.create": create,
    "orders.get": get,
    "orders.patch": patch,
    "orders.capture": capture,
}
