"""The page on which a buyer approves a payment or cancels."""

import re

from tillproof.core.traffic import Response
from tillproof.providers.paypal.codes import Api
from tillproof.providers.paypal.twin.amounts import written
from tillproof.providers.paypal.twin.site import shipping
from tillproof.providers.paypal.twin.site.markup import Html, html, joined, page, source
from tillproof.providers.paypal.twin.site.visits import DeadEnd, Visit
from tillproof.providers.paypal.twin.state import Checkout, Json
from tillproof.providers.paypal.twin.way_back import way_back

DEFAULT_EMAIL = "buyer@personal.example.com"
_EMAIL = re.compile(r"[^@\s]{1,64}@[^@\s]{1,189}")


def show(visit: Visit) -> Response:
    checkout = _payable(visit)
    query = visit.query()
    if visit.fields.get("token") != checkout.token:
        # checkout.js knows a payment by its id, and the page's address must carry its token.
        return Response(302, {"Location": f"/checkoutnow?{query}"})
    declined = checkout.refusal == "INSTRUMENT_DECLINED"
    content = html(
        source("pages/approval.html"),
        notice="Your funding source was declined." if declined else "",
        lines=_lines(checkout),
        total=f"{written(checkout.total)} {checkout.total.currency}",
        payee=checkout.units[0].payee.email,
        email=checkout.payer.email if checkout.payer else DEFAULT_EMAIL,
        address=shipping.address_fields(checkout),
        option=shipping.option_field(checkout),
        verb="Pay with other funding" if declined else "Approve",
        query=query,
    )
    facts = {
        **_ids(checkout),
        "hosted": visit.hosted,
        "amount": {"value": written(checkout.total), "currency_code": checkout.total.currency},
        "options": shipping.options(checkout),
    }
    return page("Approve this payment", content, "approval", facts)


def approve(visit: Visit) -> Response:
    checkout = _payable(visit)
    email = visit.fields.get("login_email", DEFAULT_EMAIL).strip()
    if not _EMAIL.fullmatch(email):
        raise DeadEnd(400, "INVALID_EMAIL", "The buyer's email address is not valid.")
    address = shipping.changed_address(visit, checkout)
    if not visit.ledger.approve(checkout, email):
        raise DeadEnd(409, "PAYMENT_NOT_OPEN", "This payment can no longer be approved.")
    if address:
        visit.ledger.set_address(checkout, address)
    shipping.select_option(visit, checkout)
    back = way_back(checkout)
    message = {"outcome": "approved", "payerId": back.values["payer_id"], "url": back.return_url}
    return visit.leave("Payment approved", back.return_url, _ids(checkout) | message)


def cancel(visit: Visit) -> Response:
    checkout = visit.checkout()
    message = {"outcome": "cancelled", **_ids(checkout)}
    return visit.leave("Payment cancelled", way_back(checkout).cancel_url, message)


def _payable(visit: Visit) -> Checkout:
    checkout = visit.checkout()
    if checkout.completed:
        raise DeadEnd(409, "PAYMENT_ALREADY_DONE", "This payment has already been made.")
    if visit.ledger.find(checkout.id, checkout.api) is None:
        raise DeadEnd(404, "INVALID_TOKEN", "This payment has expired.")
    return checkout


def _ids(checkout: Checkout) -> Json:
    return {
        "token": checkout.token,
        "paymentId": checkout.id if checkout.api is Api.PAYMENTS_V1 else None,
        "intent": checkout.intent.lower(),
        "cancelUrl": way_back(checkout).cancel_url,
    }


def _lines(checkout: Checkout) -> Html:
    lines = []
    for unit in checkout.units:
        if description := unit.details.get("description"):
            lines.append(description)
        for item in unit.breakdown.get("items") or []:
            lines.append(f"{item['quantity']} × {item.get('name', 'Item')}")
    return joined(html("<li>$line</li>", line=line) for line in lines)
