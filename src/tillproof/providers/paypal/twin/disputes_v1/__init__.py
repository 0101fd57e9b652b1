"""Disputes v1: listing disputes and reading one."""

from collections.abc import Reversible
from itertools import islice
from urllib.parse import parse_qsl, urlencode

from tillproof.providers.paypal.twin import people
from tillproof.providers.paypal.twin.calls import ApiCall, Handler, Linker, Reply, timestamp
from tillproof.providers.paypal.twin.errors import not_found
from tillproof.providers.paypal.twin.fields import Field
from tillproof.providers.paypal.twin.payments_v2.formats import money_json
from tillproof.providers.paypal.twin.state import Dispute, Json

_PATH = "/v1/customer/disputes"


def search(call: ApiCall) -> Reply:
    query = dict(parse_qsl(call.request.target.partition("?")[2]))
    fields = Field({"page_size": "10", "next_page_token": "0", **query})
    size = int(fields["page_size"].text(2, pattern="[1-9]|[1-4][0-9]|50"))
    start = int(fields["next_page_token"].text(9, pattern="[0-9]+"))
    among: Reversible[Dispute] = call.ledger.disputes.values()
    if "disputed_transaction_id" in query:
        capture = call.ledger.captures.get(query["disputed_transaction_id"])
        among = capture.disputes if capture else ()
    wanted = (
        dispute
        for dispute in reversed(among)
        if _state(dispute) in query.get("dispute_state", _state(dispute)).split(",")
    )
    found = list(islice(wanted, start, start + size + 1))
    links = [call.link("self", "GET", f"{_PATH}?{urlencode(query, errors='replace')}".rstrip("?"))]
    if len(found) > size:
        following = urlencode({**query, "next_page_token": start + size}, errors="replace")
        links.append(call.link("next", "GET", f"{_PATH}?{following}"))
    items = [{**_outline(call, d), "dispute_state": _state(d)} for d in found[:size]]
    return Reply(200, {"items": items, "links": links})


def get(call: ApiCall) -> Reply:
    dispute = call.ledger.disputes.get(call.resource_id)
    if dispute is None:
        raise not_found()
    return Reply(200, dispute_json(call, dispute), dispute.capture.checkout)


def dispute_json(links: Linker, dispute: Dispute) -> Json:
    capture, payee = dispute.capture, dispute.capture.unit.payee
    status = capture.shown_status if dispute.buyer_won is not None else "HELD"
    references = {"invoice_number": capture.invoice, "custom": capture.unit.custom}
    transaction = {
        "seller_transaction_id": capture.id,
        "create_time": timestamp(capture.created),
        "transaction_status": "REVERSED" if any(r.reversal for r in capture.refunds) else status,
        "gross_amount": money_json(capture.amount),
        **{name: value for name, value in references.items() if value},
        "buyer": {"name": f"{people.GIVEN_NAME} {people.SURNAME}"},
        "seller": {"email": payee.email, "merchant_id": payee.id},
    }
    body = {**_outline(links, dispute), "disputed_transactions": [transaction]}
    if dispute.buyer_won:
        body["dispute_outcome"] = {
            "outcome_code": "RESOLVED_BUYER_FAVOUR",
            "amount_refunded": money_json(dispute.amount),
        }
    elif dispute.buyer_won is not None:
        body["dispute_outcome"] = {"outcome_code": "RESOLVED_SELLER_FAVOUR"}
    return body


def _outline(links: Linker, dispute: Dispute) -> Json:
    return {
        "dispute_id": dispute.id,
        "create_time": timestamp(dispute.created).replace("Z", ".000Z"),
        "update_time": timestamp(dispute.updated).replace("Z", ".000Z"),
        "reason": "MERCHANDISE_OR_SERVICE_NOT_RECEIVED",
        "status": "UNDER_REVIEW" if dispute.buyer_won is None else "RESOLVED",
        "dispute_amount": money_json(dispute.amount),
        "dispute_life_cycle_stage": "CHARGEBACK",
        "dispute_channel": "INTERNAL",
        "links": [links.link("self", "GET", f"{_PATH}/{dispute.id}")],
    }


def _state(dispute: Dispute) -> str:
    return "UNDER_PAYPAL_REVIEW" if dispute.buyer_won is None else "RESOLVED"


HANDLERS: dict[str, Handler] = {"disputes.list": search, "disputes.get": get}
