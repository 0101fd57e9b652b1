"""Payments v1: create, get and execute a payment; read and refund its sale."""

from datetime import timedelta

from tillproof.providers.paypal.codes import Api
from tillproof.providers.paypal.twin.calls import ApiCall, Handler, Reply, Retention
from tillproof.providers.paypal.twin.errors import MissingApi, Refused, not_found
from tillproof.providers.paypal.twin.fields import Field, json_body
from tillproof.providers.paypal.twin.payments_v1 import requests, responses
from tillproof.providers.paypal.twin.state import Capture, Checkout, Refund

_RETENTION = Retention(timedelta(days=30), longest=78)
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

    payment, replayed = call.replays.once(call.request, _RETENTION, open_payment)
    return Reply(200 if replayed else 201, responses.payment_json(call, payment), payment)


def get(call: ApiCall) -> Reply:
    payment = _find_payment(call)
    return Reply(200, responses.payment_json(call, payment), payment)


def execute(call: ApiCall) -> Reply:
    body = json_body(call.request)
    payment = _find_payment(call)
    if payment.intent != "sale":
        raise MissingApi("authorizations")

    def take_money() -> None:
        payer_id = body["payer_id"].text(127)
        before = payment.units
        if payment.payer and not payment.captures:
            if payer_id != payment.payer.id:
                raise Refused("INVALID_PAYER_ID")
            # Execute may carry the final amount, as when shipping is chosen after approval.
            for transaction in body["transactions"].items(most=1):
                if transaction["amount"]:
                    payment.units = [requests.with_final_amount(before[0], transaction)]
        try:
            call.ledger.capture(payment, call.outcome)
        except Refused:
            payment.units = before
            raise

    call.replays.once(call.request, _RETENTION, take_money)
    return Reply(200, responses.payment_json(call, payment), payment)


def get_sale(call: ApiCall) -> Reply:
    sale = _find_sale(call)
    return Reply(200, responses.sale_json(call, sale), sale.checkout)


def refund_sale(call: ApiCall) -> Reply:
    body = json_body(call.request)
    sale = _find_sale(call)

    def give_back() -> Refund:
        amount = requests.read_money(body["amount"]) if body["amount"] else None
        invoice = body["invoice_number"].optional_text(127)
        return call.ledger.refund(sale, amount, {"invoice_id": invoice} if invoice else {})

    refund, replayed = call.replays.once(call.request, _RETENTION, give_back)
    return Reply(200 if replayed else 201, responses.refund_json(call, refund), sale.checkout)


def get_refund(call: ApiCall) -> Reply:
    refund = call.ledger.refunds.get(call.resource_id)
    if refund is None:
        raise not_found()
    body = responses.refund_json(call, refund)
    # Once made, a v1 refund reads back as a negative amount.
    body["amount"]["total"] = f"-{body['amount']['total']}"
    return Reply(200, body, refund.capture.checkout)


def _check_wallet_only(payer: Field) -> None:
    method = payer["payment_method"].text(40).lower()
    if method == "credit_card":
        raise MissingApi("card payments")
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


def _find_sale(call: ApiCall) -> Capture:
    sale = call.ledger.captures.get(call.resource_id)
    if sale is None:
        raise not_found()
    return sale


HANDLERS: dict[str, Handler] = {
    "payment.create": create,
    "payment.get": get,
    "payment.execute": execute,
    "sale.get": get_sale,
    "sale.refund": refund_sale,
    "refund.get": get_refund,
}
