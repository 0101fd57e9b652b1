"""What a buyer can do with a payment apart from approving it: go back, or make one like it."""

from copy import deepcopy
from decimal import ROUND_DOWN, Decimal

from tillproof.core.faults import Forgery
from tillproof.providers.base import WayBack
from tillproof.providers.paypal.client import Json
from tillproof.providers.paypal.codes import Api
from tillproof.providers.paypal.currencies import smallest_amount
from tillproof.providers.paypal.returning import way_back_with
from tillproof.providers.paypal.sandbox.ledger import Entry

_UNAPPROVED_PAYER_ID = "NOBODY0000000"


def way_back(entry: Entry, shown: Entry) -> WayBack:
    urls = (_address(entry.asked, name) for name in ("return_url", "cancel_url"))
    return way_back_with(shown, shown.payer_id or _UNAPPROVED_PAYER_ID, *urls)


def forged_request(entry: Entry, forgery: Forgery) -> Json:
    """The shop's own request, for a tenth of the price or in another currency."""
    asked, v1 = deepcopy(entry.asked), entry.api is Api.PAYMENTS_V1
    value_key, currency_key = ("total", "currency") if v1 else ("value", "currency_code")
    for unit in asked["transactions" if v1 else "purchase_units"]:
        value, currency = Decimal(str(unit["amount"][value_key])), unit["amount"][currency_key]
        if forgery is Forgery.CHEAPER:
            step = smallest_amount(currency.upper())
            value = max((value / 10).quantize(step, ROUND_DOWN), step)
        else:
            currency = "PHP" if currency.upper() == "MXN" else "MXN"
        unit["amount"] = {value_key: str(value), currency_key: currency}
        for priced in ("items", "item_list", "shipping"):
            unit.pop(priced, None)
    return asked


def _address(asked: Json, name: str) -> str | None:
    wallet = (asked.get("payment_source") or {}).get("paypal") or {}
    places = (
        wallet.get("experience_context"),
        asked.get("application_context"),
        asked.get("redirect_urls"),
    )
    return next((place[name] for place in places if place and place.get(name)), None)
