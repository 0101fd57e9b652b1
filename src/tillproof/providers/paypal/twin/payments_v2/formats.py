"""Money, authorizations, captures and refunds as the v2 APIs write them."""

from datetime import datetime, timedelta, timezone
from decimal import Decimal

from tillproof.core.money import Money
from tillproof.providers.paypal.twin.amounts import (
    Sign,
    fee_on,
    read_amount,
    read_currency,
    written,
)
from tillproof.providers.paypal.twin.calls import ApiCall, Linker, Retention, timestamp
from tillproof.providers.paypal.twin.fields import Field
from tillproof.providers.paypal.twin.state import (
    Authorization,
    Capture,
    CaptureStatus,
    Card,
    Checkout,
    HoldStatus,
    Json,
    Refund,
    RefundStatus,
    Unit,
)

RETENTION = Retention(timedelta(days=45), longest=10_000)
# Refunds alone carry a Pacific offset.
_PACIFIC = timezone(timedelta(hours=-7))


def read_money(field: Field, sign: Sign) -> Money:
    field.required(bad_amount=True)
    return read_amount(field["value"], read_currency(field["currency_code"]), sign)


def money_json(money: Money) -> Json:
    return {"currency_code": money.currency, "value": written(money)}


def as_preferred(call: ApiCall, body: Json) -> Json:
    kept = ("id", "status", "status_details", "links")
    return body if call.wants_everything else {name: body[name] for name in kept if name in body}


def authorization_json(call: Linker, authorization: Authorization) -> Json:
    hold, path = authorization.hold, f"/v2/payments/authorizations/{authorization.id}"
    usable = hold.status in (HoldStatus.CREATED, HoldStatus.PENDING)
    verbs = ("capture", "void", "reauthorize") if usable and not hold.closed else ()
    body: Json = {
        "id": authorization.id,
        # This API has no status for an authorization that has lapsed.
        "status": "VOIDED" if hold.status is HoldStatus.EXPIRED else hold.shown_status,
        "amount": money_json(authorization.amount),
        "seller_protection": _protection(hold.checkout, good=hold.status is HoldStatus.CREATED),
        **_references(hold.unit.invoice, hold.unit),
        "expiration_time": timestamp(hold.expires),
        "links": [
            call.link("self", "GET", path),
            *(call.link(verb, "POST", f"{path}/{verb}") for verb in verbs),
            call.link("up", "GET", f"/v2/checkout/orders/{hold.checkout.id}"),
        ],
        "create_time": timestamp(authorization.created),
        "update_time": timestamp(hold.updated),
    }
    if hold.status is HoldStatus.PENDING:
        body["status_details"] = {"reason": "PENDING_REVIEW"}
    if card := hold.checkout.card:
        body |= _processing(card, authorization, declined=hold.status is HoldStatus.DENIED)
    return body


def whole_authorization(call: Linker, authorization: Authorization) -> Json:
    """An authorization by itself, outside its order."""
    hold = authorization.hold
    return authorization_json(call, authorization) | _context(
        hold.unit, order_id=hold.checkout.cart
    )


def whole_capture(call: Linker, capture: Capture) -> Json:
    """A capture by itself, outside its order."""
    related = {"order_id": capture.checkout.cart}
    if capture.authorization:
        related["authorization_id"] = capture.authorization.id
    return capture_json(call, capture) | _context(capture.unit, **related)


def capture_json(call: Linker, capture: Capture) -> Json:
    path = f"/v2/payments/captures/{capture.id}"
    links = [call.link("self", "GET", path)]
    if capture.status is not CaptureStatus.DECLINED:
        links.append(call.link("refund", "POST", f"{path}/refund"))
    parent = f"/v2/checkout/orders/{capture.checkout.id}"
    if capture.authorization:
        parent = f"/v2/payments/authorizations/{capture.authorization.id}"
    links.append(call.link("up", "GET", parent))
    completed = capture.status is CaptureStatus.COMPLETED
    body: Json = {
        "id": capture.id,
        "status": capture.shown_status,
        "amount": money_json(capture.amount),
        "final_capture": capture.final,
        "seller_protection": _protection(capture.checkout, good=completed),
        **_references(capture.invoice, capture.unit),
        "links": links,
        "create_time": timestamp(capture.created),
        "update_time": timestamp(capture.updated),
    }
    if card := capture.checkout.card:
        body |= _processing(card, capture, declined=capture.status is CaptureStatus.DECLINED)
    if capture.status is CaptureStatus.PENDING:
        body["status_details"] = {"reason": "PENDING_REVIEW"}
    else:
        body["seller_receivable_breakdown"] = _less_fee(capture.amount, fee_on(capture))
    return body


def refund_json(call: Linker, refund: Refund) -> Json:
    pending = refund.status is RefundStatus.PENDING
    return {
        "id": refund.id,
        "status": refund.status,
        **({"status_details": {"reason": "ECHECK"}} if pending else {}),
        "amount": money_json(refund.amount),
        "seller_payable_breakdown": {
            **_less_fee(refund.amount, refund.amount.with_amount(Decimal(0))),
            "total_refunded_amount": money_json(refund.running_total),
        },
        **_references(refund.capture.invoice, refund.capture.unit),
        **refund.details,
        "create_time": _pacific(refund.created),
        "update_time": _pacific(refund.updated),
        "links": [
            call.link("self", "GET", f"/v2/payments/refunds/{refund.id}"),
            call.link("up", "GET", f"/v2/payments/captures/{refund.capture.id}"),
        ],
    }


def _less_fee(gross: Money, fee: Money) -> Json:
    return {
        "gross_amount": money_json(gross),
        "paypal_fee": money_json(fee),
        "net_amount": money_json(gross.with_amount(gross.amount - fee.amount)),
    }


def _references(invoice: str | None, unit: Unit) -> Json:
    references = {"invoice_id": invoice, "custom_id": unit.custom}
    return {name: value for name, value in references.items() if value}


def _context(unit: Unit, **related_ids: str) -> Json:
    return {
        "payee": {"email_address": unit.payee.email, "merchant_id": unit.payee.id},
        "supplementary_data": {"related_ids": related_ids},
    }


def _protection(checkout: Checkout, *, good: bool) -> Json:
    if checkout.card or not good:
        return {"status": "NOT_ELIGIBLE"}
    categories = ["ITEM_NOT_RECEIVED", "UNAUTHORIZED_TRANSACTION"]
    return {"status": "ELIGIBLE", "dispute_categories": categories}


def _processing(card: Card, charge: Authorization | Capture, *, declined: bool) -> Json:
    codes = ("G", "P", card.decline_code or "0500") if declined else ("A", "M", "0000")
    reference = {"id": f"{int(charge.id, 36) % 10**15:015}", "network": card.brand}
    if declined:
        reference |= {"id": "0" * 15, "date": f"{charge.created:%m%d}"}
    return {
        "processor_response": dict(
            zip(("avs_code", "cvv_code", "response_code"), codes, strict=True)
        ),
        "network_transaction_reference": reference,
    }


def _pacific(moment: datetime) -> str:
    return moment.astimezone(_PACIFIC).isoformat(timespec="seconds")
