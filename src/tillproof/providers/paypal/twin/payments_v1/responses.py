"""Payments, sales and refunds as Payments v1 shows them."""

from decimal import Decimal

from tillproof.core.money import Money
from tillproof.providers.paypal.twin import people
from tillproof.providers.paypal.twin.amounts import fee_on, written
from tillproof.providers.paypal.twin.calls import ApiCall, timestamp
from tillproof.providers.paypal.twin.state import (
    Capture,
    CaptureStatus,
    Checkout,
    Json,
    Refund,
    Unit,
)

_ADDRESS = {
    "recipient_name": f"{people.GIVEN_NAME} {people.SURNAME}",
    "line1": people.STREET,
    "city": people.CITY,
    "state": people.STATE,
    "postal_code": people.POSTCODE,
    "country_code": people.COUNTRY,
}
_PROTECTION = "ITEM_NOT_RECEIVED_ELIGIBLE,UNAUTHORIZED_PAYMENT_ELIGIBLE"


def payment_json(call: ApiCall, payment: Checkout) -> Json:
    path = f"/v1/payments/payment/{payment.id}"
    body: Json = {
        "id": payment.id,
        "intent": payment.intent,
        # "approved" means executed, whatever became of the money.
        "state": "approved" if payment.captures else "created",
        "payer": {"payment_method": "paypal"},
        "transactions": [_transaction(call, payment, unit) for unit in payment.units],
        **payment.details,
        "create_time": timestamp(payment.created),
        "links": [call.link("self", "GET", path)],
    }
    if payment.payer:
        sent_address = payment.units[0].details.get("item_list", {}).get("shipping_address")
        body["cart"] = payment.token.removeprefix("EC-")
        body["payer"]["status"] = "VERIFIED"
        body["payer"]["payer_info"] = {
            "email": payment.payer.email,
            "first_name": people.GIVEN_NAME,
            "last_name": people.SURNAME,
            "payer_id": payment.payer.id,
            "shipping_address": sent_address or _ADDRESS,
            "country_code": people.COUNTRY,
        }
    if payment.captures:
        body["update_time"] = timestamp(payment.updated)
    else:
        page = f"/cgi-bin/webscr?cmd=_express-checkout&token={payment.token}"
        body["links"] += [
            call.link("approval_url", "REDIRECT", page, site="www"),
            call.link("execute", "POST", f"{path}/execute"),
        ]
    return body


def sale_json(call: ApiCall, sale: Capture) -> Json:
    path, completed = f"/v1/payments/sale/{sale.id}", sale.status is CaptureStatus.COMPLETED
    body: Json = {
        "id": sale.id,
        "state": "denied" if sale.status is CaptureStatus.DECLINED else sale.shown_status.lower(),
        "amount": _amount(sale.unit),
        "payment_mode": "INSTANT_TRANSFER",
        "protection_eligibility": "ELIGIBLE" if completed else "INELIGIBLE",
        "parent_payment": sale.checkout.id,
        "create_time": timestamp(sale.created),
        "update_time": timestamp(sale.created),
        "links": [
            call.link("self", "GET", path),
            call.link("refund", "POST", f"{path}/refund"),
            call.link("parent_payment", "GET", f"/v1/payments/payment/{sale.checkout.id}"),
        ],
    }
    if completed:
        body["protection_eligibility_type"] = _PROTECTION
        body["transaction_fee"] = _value(fee_on(sale.amount))
    if sale.status is CaptureStatus.PENDING:
        body["reason_code"] = "PAYMENT_REVIEW"
    return body | _references(sale.unit)


def refund_json(call: ApiCall, refund: Refund) -> Json:
    sale = refund.capture
    invoice = refund.details.get("invoice_id", sale.unit.invoice)
    return {
        "id": refund.id,
        "state": "completed",
        "amount": _money(refund.amount),
        "refund_from_received_amount": _value(refund.amount),
        "refund_from_transaction_fee": _value(refund.amount.with_amount(Decimal(0))),
        "total_refunded_amount": _value(refund.running_total),
        **({"invoice_number": invoice} if invoice else {}),
        "sale_id": sale.id,
        "parent_payment": sale.checkout.id,
        "create_time": timestamp(refund.created),
        "update_time": timestamp(refund.created),
        "links": [
            call.link("self", "GET", f"/v1/payments/refund/{refund.id}"),
            call.link("parent_payment", "GET", f"/v1/payments/payment/{sale.checkout.id}"),
            call.link("sale", "GET", f"/v1/payments/sale/{sale.id}"),
        ],
    }


def _money(money: Money) -> Json:
    return {"total": written(money), "currency": money.currency}


def _value(money: Money) -> Json:
    return {"value": written(money), "currency": money.currency}


def _references(unit: Unit) -> Json:
    references = {"invoice_number": unit.invoice, "custom": unit.custom}
    return {name: value for name, value in references.items() if value}


def _amount(unit: Unit) -> Json:
    parts = unit.breakdown.get("details")
    return _money(unit.amount) | ({"details": parts} if parts else {})


def _transaction(call: ApiCall, payment: Checkout, unit: Unit) -> Json:
    body: Json = {**unit.details, "amount": _amount(unit), "related_resources": []}
    item_list = dict(unit.details.get("item_list", {}))
    if unit.breakdown.get("items"):
        item_list["items"] = unit.breakdown["items"]
    if payment.payer:
        body["payee"] = {"merchant_id": unit.payee.id, "email": unit.payee.email}
        item_list.setdefault("shipping_address", _ADDRESS)
    if item_list:
        body["item_list"] = item_list
    body |= _references(unit)
    if sale := unit.capture:
        refunds = [{"refund": refund_json(call, refund)} for refund in sale.refunds]
        body["related_resources"] = [{"sale": sale_json(call, sale)}, *refunds]
    return body
