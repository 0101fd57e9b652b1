"""The addresses at which PayPal sends a buyer back to the shop."""

from tillproof.providers.base import WayBack
from tillproof.providers.paypal.returning import way_back_with
from tillproof.providers.paypal.twin.state import Checkout

_UNAPPROVED_PAYER_ID = "TWNNOBODY0000"


def way_back(checkout: Checkout, shown: Checkout | None = None) -> WayBack:
    """The addresses of `checkout`, carrying the ids of `shown` if that is given."""
    shown = shown or checkout
    payer_id = shown.payer.id if shown.payer else _UNAPPROVED_PAYER_ID
    return way_back_with(shown, payer_id, checkout.return_url, checkout.cancel_url)
