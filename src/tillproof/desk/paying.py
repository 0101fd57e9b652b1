"""The owner's way to PayPal and back. The MCP server never imports this."""

from tillproof.desk.backends import Account
from tillproof.desk.deciding import shown_quote
from tillproof.desk.service import Desk
from tillproof.desk.stages import UNRESOLVED
from tillproof.guard import Commitment, State, StateError, UnavailableError


class Paying:
    def __init__(self, desk: Desk, account: Account, owner: str) -> None:
        self._desk = desk
        self._account = account
        self._owner = owner

    def checkout(
        self, request_id: str, fingerprint: str, way_back: tuple[str, str], *, lose_reply: bool
    ) -> str | None:
        """The address of PayPal's page, unless PayPal no longer needs the owner."""
        quote = shown_quote(self._desk.standing(request_id), fingerprint)
        self._account.paypal.arm(quote.id, on=lose_reply)
        address = self._desk.guard.checkout(quote.id, *way_back).approval_url
        if address is not None and not self._account.is_own_page(address):
            message = f"PayPal's answer leads to a page that is not the {self._desk.backend}'s."
            raise UnavailableError(message, "The desk does not go there. Nothing was charged.")
        return address

    def take(self, request_id: str, payment_id: str) -> None:
        """For the return. The guard takes only what was approved here and at PayPal, and once."""
        quote = self._desk.standing(request_id).quote
        if quote and quote.payment_id == payment_id:
            self._desk.guard.pay(quote.id)

    def check(self, request_id: str) -> bool:
        """Whether anything has changed."""
        before = self._quote(request_id)
        self._account.paypal.end_silence(before.payment_id)
        # The owner may have approved at PayPal, and never come back.
        is_awaited = before.state is State.AWAITING_BUYER
        after = (self._desk.guard.pay if is_awaited else self._desk.guard.reconcile)(before.id)
        return (after.state, after.refunded) != (before.state, before.refunded)

    def accept(self, request_id: str) -> None:
        self._desk.guard.accept(self._quote(request_id).id, by=self._owner)

    def set_aside(self, request_id: str) -> None:
        """Only after one more try, since an answer is always better."""
        self.check(request_id)
        if (quote := self._quote(request_id)).state in UNRESOLVED:
            self._desk.guard.set_aside(quote.id, by=self._owner)

    def _quote(self, request_id: str) -> Commitment:
        if quote := self._desk.standing(request_id).quote:
            return quote
        raise StateError("This request has no quote.")
