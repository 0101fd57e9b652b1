"""A browser's request for a page, and the ways in which a visit ends."""

from dataclasses import dataclass
from string import punctuation
from urllib.parse import parse_qsl, quote, urlencode

from tillproof.core.traffic import Request, Response
from tillproof.providers.paypal.twin.ledger import Ledger
from tillproof.providers.paypal.twin.site.markup import html, page
from tillproof.providers.paypal.twin.state import Checkout, Json


class DeadEnd(Exception):
    """The page cannot be shown. `issue` is what the history and the shop's SDK are told."""

    def __init__(self, status: int, issue: str, explanation: str) -> None:
        super().__init__(explanation)
        self.status, self.issue = status, issue


@dataclass(frozen=True)
class Visit:
    ledger: Ledger
    fields: dict[str, str]
    """Those of the query and of the form."""

    @classmethod
    def of(cls, request: Request, ledger: Ledger) -> "Visit":
        query, form = request.target.partition("?")[2], request.body.decode(errors="replace")
        return cls(ledger, dict(parse_qsl(f"{query}&{form}", keep_blank_values=True)))

    @property
    def named(self) -> Checkout | None:
        return self.ledger.named(self.fields.get("token") or self.fields.get("cart_id", ""))

    @property
    def hosted(self) -> bool:
        """Whether an SDK opened the page, and so waits for a message and not for a redirect."""
        return self.fields.get("sdk") == "1"

    def checkout(self) -> Checkout:
        if self.named is None:
            raise DeadEnd(404, "INVALID_TOKEN", "The twin has no payment with this token.")
        return self.named

    def query(self) -> str:
        """What the next page of this visit needs in its address."""
        return urlencode({"token": self.checkout().token, "sdk": int(self.hosted)})

    def leave(self, title: str, address: str | None, message: Json) -> Response:
        """Hands the buyer back to the shop."""
        if address and not self.hosted:
            return Response(303, {"Location": quote(address, safe=punctuation)})
        reason = "Returning to the shop." if self.hosted else "The shop gave no address to go to."
        return page(title, html("<p>$reason</p>", reason=reason), "ending", self._facts(message))

    def stop(self, end: DeadEnd) -> Response:
        content = html('<p role="alert">$text</p>', text=end)
        message = {"outcome": "failed", "issue": end.issue, "message": str(end)}
        return page(
            "This payment cannot go on", content, "ending", self._facts(message), end.status
        )

    def _facts(self, message: Json) -> Json:
        return {"hosted": self.hosted, "message": message}
