"""An order as Orders v2 shows it."""

from copy import deepcopy
from decimal import Decimal

from tillproof.providers.paypal.twin import people
from tillproof.providers.paypal.twin.calls import ApiCall, Linker, timestamp
from tillproof.providers.paypal.twin.orders_v2.cards import card_json
from tillproof.providers.paypal.twin.payments_v2.formats import (
    authorization_json,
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


def minimal(call: Linker, order: Checkout) -> Json:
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
    elif order.card:
        body["payment_source"] = {"card": card_json(order.card)}
    elif order.details.get("wallet"):
        body["payment_source"] = {"paypal": {}}
    return {**body, "links": _links(call, order)}


def completed(call: ApiCall, order: Checkout) -> Json:
    """The answer to a capture or an authorization."""
    body = full(call, order)
    # A replayed capture shows no sign of later refunds.
    for shown, unit in zip(body["purchase_units"], order.units, strict=True):
        if not unit.hold:
            captures = [{**capture_json(call, c), "status": c.status} for c in unit.captures]
            shown["payments"] = {"captures": captures}
    return body if call.wants_everything else trimmed(call, order, body)


def trimmed(call: Linker, order: Checkout, body: Json) -> Json:
    """The minimal form of an answer that moved money, which keeps the payments."""
    kept = ("reference_id", "shipping", "payments")
    units = [{name: unit[name] for name in kept if name in unit} for unit in body["purchase_units"]]
    return {**minimal(call, order), "purchase_units": units}


def lapsed(order: Checkout) -> Json:
    kept = ("reference_id", "custom_id", "invoice_id")
    units = [_unit(order, unit) for unit in order.units]
    return {
        "order_id": order.id,
        "purchase_units": [{name: unit[name] for name in kept if name in unit} for unit in units],
    }


def full(call: Linker, order: Checkout) -> Json:
    body = {
        **minimal(call, order),
        "intent": order.intent,
        "purchase_units": [_shown_unit(call, order, unit) for unit in order.units],
        "create_time": timestamp(order.created),
    }
    if order.completed:
        body["update_time"] = timestamp(order.completed)
    return body


def patchable(order: Checkout) -> Json:
    return {"intent": order.intent, "purchase_units": [_unit(order, unit) for unit in order.units]}


def payer_action_link(call: Linker, order: Checkout) -> Json:
    if order.challenge_due:
        page = f"/webapps/helios?action=verify&flow=3ds&cart_id={order.id}"
        return call.link("payer-action", "GET", page, site="www")
    return _approval_link(call, order, "payer-action")


def _approval_link(call: Linker, order: Checkout, rel: str) -> Json:
    return call.link(rel, "GET", f"/checkoutnow?token={order.token}", site="www")


def _status(order: Checkout) -> str:
    if order.completed:
        return "COMPLETED"
    if order.challenge_due or order.refusal == "PAYER_ACTION_REQUIRED":
        return "PAYER_ACTION_REQUIRED"
    if order.approved:
        return "APPROVED"
    return "PAYER_ACTION_REQUIRED" if order.details.get("wallet") else "CREATED"


def _links(call: Linker, order: Checkout) -> list[Json]:
    path, status = f"/v2/checkout/orders/{order.id}", _status(order)
    links = [call.link("self", "GET", path)]
    if status == "PAYER_ACTION_REQUIRED":
        links.append(payer_action_link(call, order))
    elif status != "COMPLETED":
        verb = order.intent.lower()
        if not order.card:
            links.append(_approval_link(call, order, "approve"))
        links += [call.link("update", "PATCH", path), call.link(verb, "POST", f"{path}/{verb}")]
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
    if (order.payer or order.address) and not order.details.get("no_shipping"):
        sent = {name: value for name, value in body.get("shipping", {}).items() if value}
        body["shipping"] = deepcopy(_SHIPPING) | sent
        if order.address:
            body["shipping"]["address"] = dict(order.address)
    return body


def _fill_in(body: Json, unit: Unit) -> None:
    """PayPal adds defaults of its own to a completed order."""
    zero, zeros = money_json(unit.amount.with_amount(Decimal(0))), list(_ZERO_ONCE_CAPTURED)
    if items := body.get("items"):
        body["items"] = [{"tax": zero, **item} for item in items]
        body.setdefault("description", items[0]["name"])
        if unit.captures:
            zeros.append("tax_total")
    if parts := body["amount"].get("breakdown"):
        body["amount"]["breakdown"] = dict.fromkeys(zeros, zero) | parts


def _shown_unit(call: Linker, order: Checkout, unit: Unit) -> Json:
    body = _unit(order, unit)
    if order.completed:
        _fill_in(body, unit)
        payments = {
            "authorizations": [authorization_json(call, each) for each in unit.authorizations],
            "captures": [capture_json(call, capture) for capture in unit.captures],
            "refunds": [refund_json(call, refund) for refund in unit.refunds],
        }
        body["payments"] = {name: shown for name, shown in payments.items() if shown}
    return body
