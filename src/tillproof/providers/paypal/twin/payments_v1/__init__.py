"""Payments v1: create, get, patch and execute a payment; read and refund what it took."""

from tillproof.providers.paypal.codes import Api
from tillproof.providers.paypal.twin import refunds
from tillproof.providers.paypal.twin.calls import ApiCall, Handler, Reply
from tillproof.providers.paypal.twin.errors import MissingApi, Refused, not_found
from tillproof.providers.paypal.twin.fields import Field, json_body
from tillproof.providers.paypal.twin.ledger import check_unfinished
from tillproof.providers.paypal.twin.payments_v1 import authorizations, requests, responses
from tillproof.providers.paypal.twin.payments_v1.patches import patched
from tillproof.providers.paypal.twin.payments_v1.requests import RETENTION
from tillproof.providers.paypal.twin.state import Capture, Checkout, Refund

_OTHER_METHODS = ("pay_upon_invoice", "carrier", "alternate_payment", "bank")


def create(call: ApiCall) -> Reply:
    def open_payment() -> Checkout:
        body = json_body(call.request)
        intent = body["intent"].text(20).lower()
        if intent not in ("sale", "authorize", "order"):
            body["intent"].refuse("INVALID_PARAMETER_VALUE")
        _check_wallet_only(body["payer"].required())
        transactions = body["transactions"].required().items(least=1)
        if len(transactions) > 1:
            raise MissingApi("v1 payments with several transactions")
        unit = requests.read_transaction(transactions[0])
        urls = body["redirect_urls"].required()
        return_url, cancel_url = urls["return_url"].url(), urls["cancel_url"].url()
        note = body["note_to_payer"].cut_text(165)
        payment = call.ledger.open(Api.PAYMENTS_V1, intent, [unit])
        payment.return_url, payment.cancel_url = return_url, cancel_url
        payment.details = {"note_to_payer": note} if note else {}
        return payment

    payment, replayed = call.replays.once(call.request, RETENTION, open_payment)
    return Reply(200 if replayed else 201, responses.payment_json(call, payment), payment)


def get(call: ApiCall) -> Reply:
    payment = _find_payment(call)
    return Reply(200, responses.payment_json(call, payment), payment)


def patch(call: ApiCall) -> Reply:
    operations = json_body(call.request)
    payment = _find_payment(call)
    unit = requests.read_transaction(patched(responses.patchable(payment.units[0]), operations))
    check_unfinished(payment)
    call.ledger.amend(payment, payment.intent, [unit])
    return get(call)


def execute(call: ApiCall) -> Reply:
    body = json_body(call.request)
    payment = _find_payment(call)
    if payment.intent == "order":
        raise MissingApi("v1 payments with the intent 'order'")

    def take_money() -> None:
        payer_id = body["payer_id"].text(127)
        before = payment.units
        if payment.payer and not payment.completed:
            if payer_id != payment.payer.id:
                raise Refused("INVALID_PAYER_ID")
            # Execute may carry the final amount, as when shipping is chosen after approval.
            for transaction in body["transactions"].items(most=1):
                if transaction["amount"]:
                    payment.units = [requests.with_final_amount(before[0], transaction)]
        try:
            call.ledger.complete(payment, call.outcome)
        except Refused:
            payment.units = before
            raise

    call.replays.once(call.request, RETENTION, take_money)
    return Reply(200, responses.payment_json(call, payment), payment)


def get_sale(call: ApiCall) -> Reply:
    sale = _find_charge(call)
    return Reply(200, responses.sale_json(call, sale), sale.checkout)


def get_capture(call: ApiCall) -> Reply:
    capture = _find_charge(call)
    return Reply(200, responses.capture_json(call, capture), capture.checkout)


def refund_charge(call: ApiCall) -> Reply:
    body = json_body(call.request)
    sale = _find_charge(call)

    def give_back() -> Refund:
        amount = requests.read_money(body["amount"]) if body["amount"] else None
        invoice = body["invoice_number"].optional_text(127)
        details = {"invoice_id": invoice} if invoice else {}
        return refunds.refund(call.ledger, sale, amount, details, call.outcome)

    refund, replayed = call.replays.once(call.request, RETENTION, give_back)
    return Reply(200 if replayed else 201, responses.refund_json(call, refund), sale.checkout)


def get_refund(call: ApiCall) -> Reply:
    refund = call.ledger.refunds.get(call.resource_id)
    if refund is None:
        raise not_found()
    # Once made, a v1 refund reads back as a negative amount.
    return Reply(200, responses.refund_json(call, refund, negative=True), refund.capture.checkout)


def _check_wallet_only(payer: Field) -> None:
    method = payer["payment_method"].text(40).lower()
    if method == "credit_card":
        raise MissingApi("v1 card payments")
    if method in _OTHER_METHODS:
        raise MissingApi(f"the payment method {method!r}")
    if method != "paypal":
        payer["payment_method"].refuse("INVALID_PARAMETER_VALUE")
    if payer["funding_instruments"].items():
        raise MissingApi("billing agreements")


def _find_payment(call: ApiCall) -> Checkout:
    payment = call.ledger.find(call.resource_id, Api.PAYMENTS_V1)
    if payment is None:
        raise not_found()
    return payment


def _find_charge(call: ApiCall) -> Capture:
    sale = call.ledger.captures.get(call.resource_id)
    if sale is None:
        raise not_found()
    return sale


HANDLERS: dict[str, Handler] = {
    **authorizations.HANDLERS,
    "payment.create": create,
    "payment.get": get,
    "payment.patch": patch,
    "payment.execute": execute,
    "sale.get": get_sale,
    "sale.refund": refund_charge,
    "capture.get": get_capture,
    "capture.refund": refund_charge,
    "refund.get": get_refund,
}
