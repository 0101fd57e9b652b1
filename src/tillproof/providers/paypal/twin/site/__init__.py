"""What a browser gets from PayPal: the buyer's pages and the scripts of the SDKs."""

from collections.abc import Callable
from dataclasses import replace

from tillproof.core.traffic import Answer, Request, Response
from tillproof.providers.paypal.operations import plain_path
from tillproof.providers.paypal.twin.ledger import Ledger
from tillproof.providers.paypal.twin.site import approval, challenge, sdks
from tillproof.providers.paypal.twin.site.visits import DeadEnd, Visit

_Page = Callable[[Visit], Response]
_PAGES: dict[tuple[str, str], _Page] = {
    ("GET", "/checkoutnow"): approval.show,
    ("POST", "/checkoutweb/approve"): approval.approve,
    ("GET", "/checkoutweb/cancel"): approval.cancel,
    ("GET", "/webapps/helios"): challenge.show,
    ("POST", "/checkoutweb/challenge"): challenge.finish,
    ("GET", "/checkoutweb/button"): sdks.button,
    ("GET", "/checkoutweb/card-field"): sdks.card_field,
    ("GET", "/checkoutweb/relay"): sdks.relay,
}
_CLASSIC_PATHS = ("/cgi-bin/webscr", "/webscr")
_BROWSER_HEADERS = {
    "Access-Control-Allow-Origin": "*",
    "Access-Control-Expose-Headers": "Paypal-Debug-Id",
    "Cross-Origin-Resource-Policy": "cross-origin",
    # Chromium silently repeats a request that is reset on a used connection, which hides the fault.
    "Connection": "close",
}


class Site:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def answer(self, request: Request) -> Answer | None:
        """None for a request that is the API's."""
        answer = self._own_answer(request)
        return answer and replace(answer, response=_with_browser_headers(answer.response))

    def for_browser(self, request: Request, response: Response) -> Response:
        """An answer of the API, with what a page needs in order to read it."""
        from_page = "origin" in request.headers or "sec-fetch-site" in request.headers
        return _with_browser_headers(response) if from_page else response

    def _own_answer(self, request: Request) -> Answer | None:
        path = plain_path(request)
        if request.method == "OPTIONS" and "access-control-request-method" in request.headers:
            return Answer(_preflight(request))
        if request.method == "GET" and (script := sdks.script_at(path)):
            return Answer(script)
        show = _PAGES.get((request.method, path))
        classic = request.method == "GET" and path in _CLASSIC_PATHS
        if not (show or classic):
            return None
        visit = Visit.of(request, self._ledger)
        if classic and visit.fields.get("cmd") != "_express-checkout":
            return None
        payment = visit.named.id if visit.named else None
        try:
            return Answer((show or approval.show)(visit), payment)
        except DeadEnd as end:
            return Answer(visit.stop(end), payment, end.issue, str(end))


def _preflight(request: Request) -> Response:
    asked = request.headers.get("access-control-request-headers", "")
    headers = {
        "Access-Control-Allow-Methods": "GET, POST, PATCH, DELETE",
        "Access-Control-Allow-Headers": asked if asked.isascii() else "",
    }
    return Response(204, headers)


def _with_browser_headers(response: Response) -> Response:
    return replace(response, headers={**response.headers, **_BROWSER_HEADERS})
