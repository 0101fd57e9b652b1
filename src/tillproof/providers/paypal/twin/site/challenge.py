"""The 3-D Secure page. Whether the buyer passes follows from the test card."""

from urllib.parse import urlencode

from tillproof.core.traffic import Response
from tillproof.providers.paypal.twin.site.markup import html, page, source
from tillproof.providers.paypal.twin.site.visits import Visit
from tillproof.providers.paypal.twin.way_back import way_back


def show(visit: Visit) -> Response:
    checkout = visit.checkout()
    query = urlencode({"token": checkout.token, "sdk": int(visit.hosted)})
    content = html(source("pages/challenge.html"), total=checkout.total, query=query)
    return page("3-D Secure", content, "challenge", {"hosted": visit.hosted})


def finish(visit: Visit) -> Response:
    checkout = visit.checkout()
    visit.ledger.finish_challenge(checkout)
    message = {"outcome": "approved"}
    return visit.leave("Challenge answered", way_back(checkout).return_url, message)
