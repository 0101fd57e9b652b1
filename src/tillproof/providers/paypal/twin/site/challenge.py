"""The 3-D Secure page. Whether the buyer passes follows from the test card."""

from tillproof.core.traffic import Response
from tillproof.providers.paypal.twin.site.markup import html, page, source
from tillproof.providers.paypal.twin.site.visits import DeadEnd, Visit
from tillproof.providers.paypal.twin.way_back import way_back


def show(visit: Visit) -> Response:
    checkout = visit.checkout()
    if not checkout.challenge_due:
        raise _no_challenge()
    content = html(source("pages/challenge.html"), total=checkout.total, query=visit.query())
    return page("3-D Secure", content, "challenge", {"hosted": visit.hosted})


def finish(visit: Visit) -> Response:
    checkout = visit.checkout()
    if not visit.ledger.finish_challenge(checkout):
        raise _no_challenge()
    result = (checkout.card and checkout.card.authentication) or {}
    message = {"outcome": "approved", "liabilityShift": result.get("liability_shift")}
    return visit.leave("Challenge answered", way_back(checkout).return_url, message)


def _no_challenge() -> DeadEnd:
    return DeadEnd(409, "NO_CHALLENGE_DUE", "This payment is not waiting for 3-D Secure.")
