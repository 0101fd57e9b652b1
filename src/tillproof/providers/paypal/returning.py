"""The ids that PayPal adds to a shop's addresses when it sends a buyer back."""

from collections.abc import Mapping
from typing import Protocol
from urllib.parse import urlencode

from tillproof.providers.base import WayBack
from tillproof.providers.paypal.codes import Api


class _Payment(Protocol):
    id: str
    token: str
    api: Api


def way_back_with(
    shown: _Payment, payer_id: str, return_url: str | None, cancel_url: str | None
) -> WayBack:
    query = {"token": shown.token, "PayerID": payer_id}
    if shown.api is Api.PAYMENTS_V1:
        query = {"paymentId": shown.id, **query}
    return WayBack(
        return_url=_with_query(return_url, query),
        cancel_url=_with_query(cancel_url, {"token": shown.token}),
        values={"id": shown.id, "token": shown.token, "payer_id": payer_id},
    )


def _with_query(url: str | None, query: Mapping[str, str]) -> str | None:
    if url is None:
        return None
    address, mark, fragment = url.partition("#")
    return f"{address}{'&' if '?' in address else '?'}{urlencode(query)}{mark}{fragment}"
