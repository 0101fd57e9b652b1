"""PayPal's answers and events, in the guard's words."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from tillproof.core.gateway import Event, Evidence, Movement, NoAnswer, Opened, Result
from tillproof.core.money import Money
from tillproof.core.terms import Line
from tillproof.providers.paypal.client import Json

_RESULTS = {
    **dict.fromkeys(("COMPLETED", "CREATED", "CAPTURED", "PARTIALLY_CAPTURED"), Result.DONE),
    **dict.fromkeys(("DECLINED", "DENIED", "FAILED", "CANCELLED"), Result.FAILED),
    **dict.fromkeys(("VOIDED", "EXPIRED"), Result.VOIDED),
    "PENDING": Result.PENDING,
    "PARTIALLY_REFUNDED": Result.PARTLY_RETURNED,
    "REFUNDED": Result.RETURNED,
}
_NOT_ENROLLED = ("N", "U", "B")
_NAMING = ("id", "order_id", "invoice_id", "capture_id", "seller_transaction_id")
_MOST_NAMES = 50


@contextmanager
def _understood() -> Iterator[None]:
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError):
        raise NoAnswer("PayPal's answer was empty, or could not be read") from None


def opened(order: Json) -> Opened:
    with _understood():
        unit = (order.get("purchase_units") or [{}])[0]
        if (link := approval_url(order)) is None:
            raise LookupError("links")
        merchant = unit.get("payee", {}).get("merchant_id")
        return Opened(payment_id=order["id"], approval_url=link, merchant=merchant)


def approval_url(answer: Json) -> str | None:
    links = answer.get("links")
    for link in links if isinstance(links, list) else ():
        match link:
            case {"rel": "payer-action" | "approve", "href": str(url)}:
                return url
    return None


def evidence(order: Json) -> Evidence:
    with _understood():
        units = order["purchase_units"]
        first, shipping = units[0], units[0].get("shipping", {})
        name = shipping.get("name", {}).get("full_name")
        ship_to = ({"name": name} if name else {}) | shipping.get("address", {})

        def listed(kind: str) -> tuple[Movement, ...]:
            found = (each for unit in units for each in unit.get("payments", {}).get(kind, ()))
            return tuple(map(movement, found))

        return Evidence(
            payment_id=order["id"],
            status=order["status"],
            approved=order["status"] == "APPROVED",
            parts=len(units),
            merchant=first.get("payee", {}).get("merchant_id"),
            intent=order.get("intent", "").lower() or None,
            total=_money(first["amount"]) if "amount" in first else None,
            items=tuple(map(_line, first.get("items", ()))),
            invoice=first.get("invoice_id"),
            fingerprint=first.get("custom_id"),
            payer=order.get("payer", {}).get("email_address"),
            ship_to={key: value for key, value in ship_to.items() if isinstance(value, str)},
            country=ship_to.get("country_code"),
            card_unverified=_failed_3d_secure(order),
            authorizations=listed("authorizations"),
            captures=listed("captures"),
            refunds=listed("refunds"),
        )


def movement(shown: Json) -> Movement:
    with _understood():
        money = _money(shown["amount"])
        return Movement(
            id=shown["id"],
            status=shown["status"],
            result=_RESULTS.get(shown["status"], Result.STRANGE),
            money=money.with_amount(abs(money.amount)),  # A reversal may be negative.
            invoice=shown.get("invoice_id"),
            reason=shown.get("status_details", {}).get("reason", ""),
            at=shown.get("create_time", ""),
        )


def event(sent: Json) -> Event | None:
    match sent:
        case {"id": str(name), "event_type": str(kind)}:
            names = tuple(dict.fromkeys(_names_in(sent.get("resource"))))
            return Event(id=name, kind=kind, names=names[:_MOST_NAMES])
    return None


def _names_in(value: object) -> Iterator[str]:
    """Each kind of event names its payment in another place, and some only in a link."""
    if isinstance(value, list):
        for each in value:
            yield from _names_in(each)
    elif isinstance(value, dict):
        yield from (value[key] for key in _NAMING if isinstance(value.get(key), str))
        if value.get("rel") == "up":
            yield from re.findall(r"/(\w+)$", str(value.get("href")))
        yield from _names_in(list(value.values()))


def _money(shown: Json) -> Money:
    return Money(amount=shown["value"], currency=shown["currency_code"])


def _line(item: Json) -> Line:
    price, sku = item["unit_amount"]["value"], item.get("sku", "")
    return Line(sku=sku, name=item["name"], price=price, quantity=item["quantity"])


def _failed_3d_secure(order: Json) -> bool:
    result = order.get("payment_source", {}).get("card", {}).get("authentication_result")
    if not result or result.get("liability_shift") in ("POSSIBLE", "YES"):
        return False
    return result.get("three_d_secure", {}).get("enrollment_status") not in _NOT_ENROLLED
