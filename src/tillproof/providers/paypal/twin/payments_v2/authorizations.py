"""Payments v2: reading, capturing, renewing and voiding an authorization."""

from tillproof.providers.paypal.twin import holds
from tillproof.providers.paypal.twin.calls import ApiCall, Handler, Reply
from tillproof.providers.paypal.twin.errors import not_found
from tillproof.providers.paypal.twin.fields import json_body
from tillproof.providers.paypal.twin.payments_v2.formats import (
    RETENTION,
    as_preferred,
    read_money,
    whole_authorization,
    whole_capture,
)
from tillproof.providers.paypal.twin.state import Authorization, Capture


def get(call: ApiCall) -> Reply:
    authorization = _find(call)
    return Reply(200, whole_authorization(call, authorization), authorization.hold.checkout)


def capture(call: ApiCall) -> Reply:
    body, authorization = json_body(call.request), _find(call)

    def take_money() -> Capture:
        return holds.capture(
            call.ledger,
            authorization,
            read_money(body["amount"], "positive") if body["amount"] else None,
            call.outcome,
            final=body["final_capture"].flag(),
            invoice=body["invoice_id"].optional_text(127),
        )

    made, replayed = call.replays.once(call.request, RETENTION, take_money)
    shown = as_preferred(call, whole_capture(call, made))
    return Reply(200 if replayed else 201, shown, made.checkout)


def reauthorize(call: ApiCall) -> Reply:
    body, authorization = json_body(call.request), _find(call)

    def renew() -> Authorization:
        amount = read_money(body["amount"], "positive") if body["amount"] else None
        return holds.reauthorize(call.ledger, authorization, amount, call.outcome)

    made, replayed = call.replays.once(call.request, RETENTION, renew)
    shown = as_preferred(call, whole_authorization(call, made))
    return Reply(200 if replayed else 201, shown, made.hold.checkout)


def void(call: ApiCall) -> Reply:
    authorization = _find(call)
    call.replays.once(call.request, RETENTION, lambda: holds.void(call.ledger, authorization))
    return get(call) if call.wants_everything else Reply(204, None, authorization.hold.checkout)


def _find(call: ApiCall) -> Authorization:
    authorization = call.ledger.authorizations.get(call.resource_id)
    if authorization is None:
        raise not_found("authorization_id", call.resource_id)
    return authorization


HANDLERS: dict[str, Handler] = {
    "authorizations.get": get,
    "authorizations.capture": capture,
    "authorizations.reauthorize": reauthorize,
    "authorizations.void": void,
}
