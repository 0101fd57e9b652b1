"""What a browser gets from PayPal: the buyer's pages and the scripts of the SDKs."""

from tillproof.core.traffic import Answer, Request, Response
from tillproof.providers.paypal.twin.ledger import Ledger


class Site:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def answer(self, request: Request) -> Answer | None:
        """None for a request that is the API's."""
        return None

    def for_browser(self, request: Request, response: Response) -> Response:
        """An answer of the API, with what a page needs in order to read it."""
        return response
