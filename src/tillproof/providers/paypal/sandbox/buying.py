"""What a buyer can do with a payment apart from approving it: go back, or make one like it."""

from collections.abc import Mapping
from copy import deepcopy
from decimal import ROUND_DOWN, Decimal
from urllib.parse import urlencode

from tillproof.core.faults import Forgery
from tillproof.providers.base import WayBack
from tillproof.providers.paypal.client import Json
from tillproof.providers.paypal.codes import Api
from tillproof.providers.paypal.sandbox.ledger import Entry

_UNAPPROVED_PAYER_ID = "NOBODY0000000"


def way_back(entry: Entry, shown: Entry) -> WayBack:
    payer_id = shown.payer_id or _UNAPPROVED_PAYER_ID
    query = {"token": shown.token, "PayerID": payer_id}
    if shown.api is Api.PAYMENTS_V1:
        query = {"paymentId": shown.id, **query}
    return WayBack(
        return_url=_address(entry.asked, "return_url", query),
        cancel_url=_address(entry.asked, "cancel_url", {"token": shown.token}),
        values={"id": shown.id, "token": shown.token, "payer_id": payer_id},
    )


def forged_request(entry: Entry, forgery: Forgery) -> Json:
    """The shop's own request, for a tenth of the price or in another currency."""
    asked, v1 = deepcopy(entry.asked), entry.api is Api.PAYMENTS_V1
    value_key, currency_key = ("total", "currency") if v1 else ("value", "currency_code")
    for unit in asked["transactions" if v1 else "purchase_units"]:
        value, currency = Decimal(str(unit["amount"][value_key])), unit["amount"][currency_key]
        if forgery is Forgery.CHEAPER:
            step = Decimal(1) if currency.upper() in ("JPY", "HUF", "TWD") else Decimal("0.01")
            value = max((value / 10).quantize(step, ROUND_DOWN), step)
        else:
            currency = "PHP" if currency.upper() == "MXN" else "MXN"
        unit["amount"] = {value_key: str(value), currency_key: currency}
        for priced in ("items", "item_list", "shipping"):
            unit.pop(priced, None)
    return asked


def _address(asked: Json, name: str, query: Mapping[str, str]) -> str | None:
    wallet = (asked.get("payment_source") or {}).get("paypal") or {}
    places = (
        wallet.get("experience_context"),
        asked.get("application_context"),
        asked.get("redirect_urls"),
    )
    url = next((place[name] for place in places if place and place.get(name)), None)
    if url is None:
        return None
    address, mark, fragment = url.partition("#")
    return f"{address}{'&' if '?' in address else '?'}{urlencode(query)}{mark}{fragment}"
