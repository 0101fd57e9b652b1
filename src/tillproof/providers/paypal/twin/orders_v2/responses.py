"""An order as Orders v2 shows it."""

from copy import deepcopy
from decimal import Decimal

from tillproof.providers.paypal.twin import people
from tillproof.providers.paypal.twin.calls import ApiCall, timestamp
from tillproof.providers.paypal.twin.payments_v2.formats import (
    capture_json,
    money_json,
    refund_json,
)
from tillproof.providers.paypal.twin.state import Checkout, Json, Unit

_NAME = {"given_name": people.GIVEN_NAME, "surname": people.SURNAME}
_SHIPPING = {
    "name": {"full_name": f"{people.GIVEN_NAME} {people.SURNAME}"},
    "address": {
        "address_line_1": people.STREET,
        "admin_area_2": people.CITY,
        "admin_area_1": people.STATE,
        "postal_code": people.POSTCODE,
        "country_code": people.COUNTRY,
    },
}
_ZERO_ONCE_CAPTURED = ("handling", "insurance", "shipping_discount")


def minimal(call: ApiCall, order: Checkout) -> Json:
    body: Json = {"id": order.id, "status": _status(order)}
    if order.payer:
        person = {
            "name": _NAME,
            "email_address": order.payer.email,
            "address": {"country_code": people.COUNTRY},
        }
        account = {"account_id": order.payer.id, "account_status": "VERIFIED"}
        body["payment_source"] = {"paypal": {**person, **account}}
        body["payer"] = {**person, "payer_id": order.payer.id}
    elif order.details.get("wallet"):
        body["payment_source"] = {"paypal": {}}
    return {**body, "links": _links(call, order)}


def captured(call: ApiCall, order: Checkout) -> Json:
    """The answer to a capture. Even its minimal form keeps the captures."""
    body = full(call, order)
    units = body["purchase_units"]
    # A replayed capture shows no sign of later refunds.
    for unit, capture in zip(units, order.captures, strict=True):
        unit["payments"] = {"captures": [{**capture_json(call, capture), "status": capture.status}]}
    if call.wants_everything:
        return body
    kept = ("reference_id", "shipping", "payments")
    trimmed = [{name: unit[name] for name in kept if name in unit} for unit in units]
    return {**minimal(call, order), "purchase_units": trimmed}


def full(call: ApiCall, order: Checkout) -> Json:
    body = {
        **minimal(call, order),
        "intent": order.intent,
        "purchase_units": [_shown_unit(call, order, unit) for unit in order.units],
        "create_time": timestamp(order.created),
    }
    if order.captures:
        body["update_time"] = timestamp(order.updated)
    return body


def patchable(order: Checkout) -> Json:
    return {"intent": order.intent, "purchase_units": [_unit(order, unit) for unit in order.units]}


def approval_link(call: ApiCall, order: Checkout, rel: str) -> Json:
    return call.link(rel, "GET", f"/checkoutnow?token={order.token}", site="www")


def _status(order: Checkout) -> str:
    if order.captures:
        return "COMPLETED"
    if order.refusal == "PAYER_ACTION_REQUIRED":
        return "PAYER_ACTION_REQUIRED"
    if order.approved:
        return "APPROVED"
    return "PAYER_ACTION_REQUIRED" if order.details.get("wallet") else "CREATED"


def _links(call: ApiCall, order: Checkout) -> list[Json]:
    path, status = f"/v2/checkout/orders/{order.id}", _status(order)
    links = [call.link("self", "GET", path)]
    if status == "PAYER_ACTION_REQUIRED":
        links.append(approval_link(call, order, "payer-action"))
    elif status != "COMPLETED":
        verb = order.intent.lower()
        links += [
            approval_link(call, order, "approve"),
            call.link("update", "PATCH", path),
            call.link(verb, "POST", f"{path}/{verb}"),
        ]
    return links


def _unit(order: Checkout, unit: Unit) -> Json:
    body = {
        **unit.details,
        "amount": money_json(unit.amount),
        "payee": {"email_address": unit.payee.email, "merchant_id": unit.payee.id},
    }
    if unit.breakdown.get("parts"):
        body["amount"]["breakdown"] = unit.breakdown["parts"]
    if unit.breakdown.get("items"):
        body["items"] = unit.breakdown["items"]
    if unit.invoice:
        body["invoice_id"] = unit.invoice
    if unit.custom:
        body["custom_id"] = unit.custom
    if order.payer and not order.details.get("no_shipping"):
        sent = {name: value for name, value in body.get("shipping", {}).items() if value}
        body["shipping"] = deepcopy(_SHIPPING) | sent
        if order.address:
            body["shipping"]["address"] = dict(order.address)
    return body


def _shown_unit(call: ApiCall, order: Checkout, unit: Unit) -> Json:
    body = _unit(order, unit)
    if unit.capture:
        if parts := body["amount"].get("breakdown"):
            zero = money_json(unit.amount.with_amount(Decimal(0)))
            body["amount"]["breakdown"] = dict.fromkeys(_ZERO_ONCE_CAPTURED, zero) | parts
        body["payments"] = {"captures": [capture_json(call, unit.capture)]}
        if unit.capture.refunds:
            body["payments"]["refunds"] = [refund_json(call, r) for r in unit.capture.refunds]
    return body
