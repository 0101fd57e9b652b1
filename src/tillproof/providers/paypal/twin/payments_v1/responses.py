"""Payments, sales, authorizations, captures and refunds as Payments v1 shows them."""

from decimal import Decimal

from tillproof.core.money import Money
from tillproof.providers.paypal.twin import people
from tillproof.providers.paypal.twin.amounts import fee_on, written
from tillproof.providers.paypal.twin.calls import Linker, timestamp
from tillproof.providers.paypal.twin.state import (
    Authorization,
    Capture,
    CaptureStatus,
    Checkout,
    HoldStatus,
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
_ADDRESS_NAMES = {
    "address_line_1": "line1",
    "address_line_2": "line2",
    "admin_area_2": "city",
    "admin_area_1": "state",
    "postal_code": "postal_code",
    "country_code": "country_code",
}
_PROTECTION = "ITEM_NOT_RECEIVED_ELIGIBLE,UNAUTHORIZED_PAYMENT_ELIGIBLE"


def payment_json(call: Linker, payment: Checkout) -> Json:
    path = f"/v1/payments/payment/{payment.id}"
    body: Json = {
        "id": payment.id,
        "intent": payment.intent,
        # "approved" means executed, whatever became of the money.
        "state": "approved" if payment.completed else "created",
        "payer": {"payment_method": "paypal"},
        "transactions": [_transaction(call, payment, unit) for unit in payment.units],
        **payment.details,
        "create_time": timestamp(payment.created),
        "links": [call.link("self", "GET", path)],
    }
    if payment.payer:
        body["cart"] = payment.cart
        body["payer"]["status"] = "VERIFIED"
        body["payer"]["payer_info"] = {
            "email": payment.payer.email,
            "first_name": people.GIVEN_NAME,
            "last_name": people.SURNAME,
            "payer_id": payment.payer.id,
            "shipping_address": _address(payment),
            "country_code": people.COUNTRY,
        }
    if payment.completed:
        body["update_time"] = timestamp(payment.completed)
    else:
        page = f"/cgi-bin/webscr?cmd=_express-checkout&token={payment.token}"
        body["links"] += [
            call.link("approval_url", "REDIRECT", page, site="www"),
            call.link("execute", "POST", f"{path}/execute"),
        ]
    return body


def sale_json(call: Linker, sale: Capture) -> Json:
    path, completed = f"/v1/payments/sale/{sale.id}", sale.status is CaptureStatus.COMPLETED
    body: Json = {
        "id": sale.id,
        "state": _state(sale),
        "amount": _amount(sale.unit),
        "payment_mode": "INSTANT_TRANSFER",
        "protection_eligibility": "ELIGIBLE" if completed else "INELIGIBLE",
        "parent_payment": sale.checkout.id,
        "create_time": timestamp(sale.created),
        "update_time": timestamp(sale.updated),
        "links": [
            call.link("self", "GET", path),
            call.link("refund", "POST", f"{path}/refund"),
            call.link("parent_payment", "GET", f"/v1/payments/payment/{sale.checkout.id}"),
        ],
    }
    if completed:
        body["protection_eligibility_type"] = _PROTECTION
        body["transaction_fee"] = _value(fee_on(sale))
    if sale.status is CaptureStatus.PENDING:
        body["reason_code"] = "PAYMENT_REVIEW"
    return body | _references(sale.unit)


def authorization_json(call: Linker, authorization: Authorization) -> Json:
    hold, path = authorization.hold, f"/v1/payments/authorization/{authorization.id}"
    state = hold.shown_status.lower().replace("created", "authorized")
    usable = hold.status in (HoldStatus.CREATED, HoldStatus.PENDING) and not hold.closed
    verbs = ("capture", "void", "reauthorize") if usable else ()
    first = authorization is hold.authorizations[0]
    return {
        "id": authorization.id,
        "state": state,
        "amount": _amount(hold.unit) if first else _money(authorization.amount),
        "payment_mode": "INSTANT_TRANSFER",
        "reason_code": "AUTHORIZATION",
        "protection_eligibility": "ELIGIBLE",
        "protection_eligibility_type": _PROTECTION,
        **_references(hold.unit),
        "parent_payment": hold.checkout.id,
        "valid_until": timestamp(hold.expires),
        "create_time": timestamp(authorization.created),
        "update_time": timestamp(hold.updated),
        "links": [
            call.link("self", "GET", path),
            *(call.link(verb, "POST", f"{path}/{verb}") for verb in verbs),
            call.link("parent_payment", "GET", f"/v1/payments/payment/{hold.checkout.id}"),
        ],
    }


def capture_json(call: Linker, capture: Capture) -> Json:
    path = f"/v1/payments/capture/{capture.id}"
    body: Json = {
        "id": capture.id,
        "state": _state(capture),
        "amount": _money(capture.amount),
        "is_final_capture": capture.final,
        "reason_code": "PAYMENT_REVIEW" if capture.status is CaptureStatus.PENDING else "NONE",
        **_references(capture.unit),
        **({"invoice_number": capture.invoice} if capture.invoice else {}),
        "parent_payment": capture.checkout.id,
        "create_time": timestamp(capture.created),
        "update_time": timestamp(capture.updated),
        "links": [
            call.link("self", "GET", path),
            call.link("refund", "POST", f"{path}/refund"),
            call.link("parent_payment", "GET", f"/v1/payments/payment/{capture.checkout.id}"),
        ],
    }
    if capture.authorization:
        parent = f"/v1/payments/authorization/{capture.authorization.id}"
        body["links"].append(call.link("authorization", "GET", parent))
    if capture.status is CaptureStatus.COMPLETED:
        body["transaction_fee"] = _value(fee_on(capture))
    return body


def charge_json(call: Linker, capture: Capture) -> Json:
    return capture_json(call, capture) if capture.authorization else sale_json(call, capture)


def refund_json(call: Linker, refund: Refund, *, negative: bool = False) -> Json:
    charge, noun = refund.capture, _noun(refund.capture)
    invoice = refund.details.get("invoice_id", charge.invoice)
    amount = refund.amount.with_amount(-refund.amount.amount) if negative else refund.amount
    return {
        "id": refund.id,
        "state": refund.status.lower(),
        "amount": _money(amount),
        "refund_from_received_amount": _value(refund.amount),
        "refund_from_transaction_fee": _value(refund.amount.with_amount(Decimal(0))),
        "total_refunded_amount": _value(refund.running_total),
        **({"invoice_number": invoice} if invoice else {}),
        f"{noun}_id": charge.id,
        "parent_payment": charge.checkout.id,
        "create_time": timestamp(refund.created),
        "update_time": timestamp(refund.updated),
        "links": [
            call.link("self", "GET", f"/v1/payments/refund/{refund.id}"),
            call.link("parent_payment", "GET", f"/v1/payments/payment/{charge.checkout.id}"),
            call.link(noun, "GET", f"/v1/payments/{noun}/{charge.id}"),
        ],
    }


def patchable(unit: Unit) -> Json:
    body: Json = {
        **unit.details,
        "amount": _amount(unit),
        "payee": {"merchant_id": unit.payee.id, "email": unit.payee.email},
        **_references(unit),
    }
    if unit.breakdown.get("items"):
        body["item_list"] = {**body.get("item_list", {}), "items": unit.breakdown["items"]}
    return body


def _noun(capture: Capture) -> str:
    return "capture" if capture.authorization else "sale"


def _state(capture: Capture) -> str:
    return "denied" if capture.status is CaptureStatus.DECLINED else capture.shown_status.lower()


def _address(payment: Checkout) -> Json:
    if chosen := payment.address:
        lines = {old: chosen[new] for new, old in _ADDRESS_NAMES.items() if new in chosen}
        return {"recipient_name": _ADDRESS["recipient_name"], **lines}
    sent: Json = payment.units[0].details.get("item_list", {}).get("shipping_address", _ADDRESS)
    return sent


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


def _transaction(call: Linker, payment: Checkout, unit: Unit) -> Json:
    body = patchable(unit)
    if isinstance(options := body.get("payment_options"), dict):
        body["payment_options"] = {"recurring_flag": False, "skip_fmf": False, **options}
    if payment.payer:
        body["item_list"] = {**body.get("item_list", {}), "shipping_address": _address(payment)}
    else:
        del body["payee"]
    body["related_resources"] = [
        *({"authorization": authorization_json(call, each)} for each in unit.authorizations),
        *({_noun(capture): charge_json(call, capture)} for capture in unit.captures),
        *({"refund": refund_json(call, refund)} for refund in unit.refunds),
    ]
    return body
