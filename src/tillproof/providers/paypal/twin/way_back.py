"""The addresses at which PayPal sends a buyer back to the shop."""

from collections.abc import Mapping
from urllib.parse import urlencode

from tillproof.providers.base import WayBack
from tillproof.providers.paypal.codes import Api
from tillproof.providers.paypal.twin.state import Checkout

_UNAPPROVED_PAYER_ID = "TWNNOBODY0000"


def way_back(checkout: Checkout, shown: Checkout | None = None) -> WayBack:
    """The addresses of `checkout`, carrying the ids of `shown` if that is given."""
    shown = shown or checkout
    payer_id = shown.payer.id if shown.payer else _UNAPPROVED_PAYER_ID
    query = {"token": shown.token, "PayerID": payer_id}
    if shown.api is Api.PAYMENTS_V1:
        query = {"paymentId": shown.id, **query}
    return WayBack(
        return_url=_with_query(checkout.return_url, query),
        cancel_url=_with_query(checkout.cancel_url, {"token": shown.token}),
        values={"id": shown.id, "token": shown.token, "payer_id": payer_id},
    )


def _with_query(url: str | None, query: Mapping[str, str]) -> str | None:
    if url is None:
        return None
    address, mark, fragment = url.partition("#")
    return f"{address}{'&' if '?' in address else '?'}{urlencode(query)}{mark}{fragment}"
