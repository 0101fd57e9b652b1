"""Payments v2: authorizations, captures and refunds."""

from tillproof.providers.paypal.twin import refunds
from tillproof.providers.paypal.twin.calls import ApiCall, Handler, Reply
from tillproof.providers.paypal.twin.errors import not_found
from tillproof.providers.paypal.twin.fields import json_body
from tillproof.providers.paypal.twin.payments_v2 import authorizations
from tillproof.providers.paypal.twin.payments_v2.eligibility import find_eligible_methods
from tillproof.providers.paypal.twin.payments_v2.formats import (
    RETENTION,
    as_preferred,
    read_money,
    refund_json,
    whole_capture,
)
from tillproof.providers.paypal.twin.state import Capture, Refund


def get_capture(call: ApiCall) -> Reply:
    capture = _find_capture(call)
    return Reply(200, whole_capture(call, capture), capture.checkout)


def refund_capture(call: ApiCall) -> Reply:
    body = json_body(call.request)
    capture = _find_capture(call)

    def give_back() -> Refund:
        amount = read_money(body["amount"], "positive") if body["amount"] else None
        limits = {"invoice_id": 127, "custom_id": 255, "note_to_payer": 255}
        details = {
            name: body[name].text(most) for name, most in limits.items() if body[name].filled
        }
        return refunds.refund(call.ledger, capture, amount, details, call.outcome)

    refund, replayed = call.replays.once(call.request, RETENTION, give_back)
    shown = as_preferred(call, refund_json(call, refund))
    return Reply(200 if replayed else 201, shown, capture.checkout)


def get_refund(call: ApiCall) -> Reply:
    refund = call.ledger.refunds.get(call.resource_id)
    if refund is None:
        raise not_found("refund_id", call.resource_id)
    merchant = refund.capture.unit.payee
    payer = {"email_address": merchant.email, "merchant_id": merchant.id}
    return Reply(200, {**refund_json(call, refund), "payer": payer}, refund.capture.checkout)


def _find_capture(call: ApiCall) -> Capture:
    capture = call.ledger.captures.get(call.resource_id)
    if capture is None:
        raise not_found("capture_id", call.resource_id)
    return capture


HANDLERS: dict[str, Handler] = {
    **authorizations.HANDLERS,
    "eligibility": find_eligible_methods,
    "captures.get": get_capture,
    "captures.refund": refund_capture,
    "refunds.get": get_refund,
}
