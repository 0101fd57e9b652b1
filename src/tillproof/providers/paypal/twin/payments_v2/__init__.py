"""Payments v2: reading captures and refunding them."""

from datetime import timedelta

from tillproof.providers.paypal.twin.calls import ApiCall, Handler, Reply, Retention
from tillproof.providers.paypal.twin.errors import not_found
from tillproof.providers.paypal.twin.fields import json_body
from tillproof.providers.paypal.twin.payments_v2.formats import (
    capture_json,
    read_money,
    refund_json,
)
from tillproof.providers.paypal.twin.state import Capture, Refund

_RETENTION = Retention(timedelta(days=45), longest=10_000)


def get_capture(call: ApiCall) -> Reply:
    capture = _find_capture(call)
    payee = capture.unit.payee
    body = {
        **capture_json(call, capture),
        "payee": {"email_address": payee.email, "merchant_id": payee.id},
        "supplementary_data": {"related_ids": {"order_id": capture.checkout.id}},
    }
    return Reply(200, body, capture.checkout)


def refund_capture(call: ApiCall) -> Reply:
    body = json_body(call.request)
    capture = _find_capture(call)

    def give_back() -> Refund:
        amount = read_money(body["amount"], "positive") if body["amount"] else None
        limits = {"invoice_id": 127, "custom_id": 255, "note_to_payer": 255}
        details = {
            name: body[name].text(most) for name, most in limits.items() if body[name].filled
        }
        return call.ledger.refund(capture, amount, details)

    refund, replayed = call.replays.once(call.request, _RETENTION, give_back)
    shown = refund_json(call, refund)
    if not call.wants_everything:
        shown = {name: shown[name] for name in ("id", "status", "links")}
    return Reply(200 if replayed else 201, shown, capture.checkout)


def get_refund(call: ApiCall) -> Reply:
    refund = call.ledger.refunds.get(call.resource_id)
    if refund is None:
        raise not_found("refund_id", call.resource_id)
    return Reply(200, refund_json(call, refund), refund.capture.checkout)


def _find_capture(call: ApiCall) -> Capture:
    capture = call.ledger.captures.get(call.resource_id)
    if capture is None:
        raise not_found("capture_id", call.resource_id)
    return capture


HANDLERS: dict[str, Handler] = {
    "captures.get": get_capture,
    "captures.refund": refund_capture,
    "refunds.get": get_refund,
}
