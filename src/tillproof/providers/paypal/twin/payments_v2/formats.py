"""Money, captures and refunds as the v2 APIs write them."""

from datetime import timedelta, timezone
from decimal import Decimal

from tillproof.core.money import Money
from tillproof.providers.paypal.twin.amounts import (
    Sign,
    fee_on,
    read_amount,
    read_currency,
    written,
)
from tillproof.providers.paypal.twin.calls import ApiCall, timestamp
from tillproof.providers.paypal.twin.fields import Field
from tillproof.providers.paypal.twin.state import Capture, CaptureStatus, Json, Refund

# Refunds alone carry a Pacific offset.
_PACIFIC = timezone(timedelta(hours=-7))


def read_money(field: Field, sign: Sign) -> Money:
    field.required(bad_amount=True)
    return read_amount(field["value"], read_currency(field["currency_code"]), sign)


def money_json(money: Money) -> Json:
    return {"currency_code": money.currency, "value": written(money)}


def capture_json(call: ApiCall, capture: Capture) -> Json:
    path = f"/v2/payments/captures/{capture.id}"
    links = [call.link("self", "GET", path)]
    if capture.status is not CaptureStatus.DECLINED:
        links.append(call.link("refund", "POST", f"{path}/refund"))
    links.append(call.link("up", "GET", f"/v2/checkout/orders/{capture.checkout.id}"))
    body: Json = {
        "id": capture.id,
        "status": capture.shown_status,
        "amount": money_json(capture.amount),
        "final_capture": True,
        "seller_protection": {"status": "NOT_ELIGIBLE"},
        **_references(capture),
        "links": links,
        "create_time": timestamp(capture.created),
        "update_time": timestamp(capture.created),
    }
    if capture.status is CaptureStatus.COMPLETED:
        categories = ["ITEM_NOT_RECEIVED", "UNAUTHORIZED_TRANSACTION"]
        body["seller_protection"] = {"status": "ELIGIBLE", "dispute_categories": categories}
    if capture.status is CaptureStatus.PENDING:
        body["status_details"] = {"reason": "PENDING_REVIEW"}
    else:
        body["seller_receivable_breakdown"] = _less_fee(capture.amount, fee_on(capture.amount))
    return body


def refund_json(call: ApiCall, refund: Refund) -> Json:
    moment = refund.created.astimezone(_PACIFIC).isoformat(timespec="seconds")
    return {
        "id": refund.id,
        "status": "COMPLETED",
        "amount": money_json(refund.amount),
        "seller_payable_breakdown": {
            **_less_fee(refund.amount, refund.amount.with_amount(Decimal(0))),
            "total_refunded_amount": money_json(refund.running_total),
        },
        **_references(refund.capture),
        **refund.details,
        "create_time": moment,
        "update_time": moment,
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


def _references(capture: Capture) -> Json:
    unit = capture.unit
    references = {"invoice_id": unit.invoice, "custom_id": unit.custom}
    return {name: value for name, value in references.items() if value}
