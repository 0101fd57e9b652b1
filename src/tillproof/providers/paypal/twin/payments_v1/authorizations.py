"""Payments v1: reading, capturing, renewing and voiding an authorization."""

from tillproof.providers.paypal.twin import holds
from tillproof.providers.paypal.twin.calls import ApiCall, Handler, Reply
from tillproof.providers.paypal.twin.errors import not_found
from tillproof.providers.paypal.twin.fields import json_body
from tillproof.providers.paypal.twin.payments_v1.requests import RETENTION, read_money
from tillproof.providers.paypal.twin.payments_v1.responses import authorization_json, capture_json
from tillproof.providers.paypal.twin.state import Authorization, Capture


def get(call: ApiCall) -> Reply:
    authorization = _find(call)
    return Reply(200, authorization_json(call, authorization), authorization.hold.checkout)


def capture(call: ApiCall) -> Reply:
    body, authorization = json_body(call.request), _find(call)

    def take_money() -> Capture:
        return holds.capture(
            call.ledger,
            authorization,
            read_money(body["amount"]),
            call.outcome,
            final=body["is_final_capture"].flag(),
            invoice=body["invoice_number"].optional_text(127),
        )

    made, replayed = call.replays.once(call.request, RETENTION, take_money)
    return Reply(200 if replayed else 201, capture_json(call, made), made.checkout)


def reauthorize(call: ApiCall) -> Reply:
    body, authorization = json_body(call.request), _find(call)

    def renew() -> Authorization:
        amount = read_money(body["amount"])
        return holds.reauthorize(call.ledger, authorization, amount, call.outcome)

    made, replayed = call.replays.once(call.request, RETENTION, renew)
    return Reply(200 if replayed else 201, authorization_json(call, made), made.hold.checkout)


def void(call: ApiCall) -> Reply:
    authorization = _find(call)
    call.replays.once(call.request, RETENTION, lambda: holds.void(call.ledger, authorization))
    return get(call)


def _find(call: ApiCall) -> Authorization:
    authorization = call.ledger.authorizations.get(call.resource_id)
    if authorization is None:
        raise not_found()
    return authorization


HANDLERS: dict[str, Handler] = {
    "authorization.get": get,
    "authorization.capture": capture,
    "authorization.reauthorize": reauthorize,
    "authorization.void": void,
}
