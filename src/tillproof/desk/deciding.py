"""What the owner does to a quote. The MCP server never imports this."""

from collections.abc import Collection, Sequence

from tillproof.core.errors import InputError
from tillproof.desk import store
from tillproof.desk.entering import quantity_of
from tillproof.desk.planning import Plan, PlanLine, PlanRefused
from tillproof.desk.service import Desk
from tillproof.desk.stages import Standing
from tillproof.guard import Commitment, State, StateError

_MOVED_ON = "The request has moved on since that page. This is where it stands."


class Deciding:
    """A `fingerprint` is that of the quote on the owner's page."""

    def __init__(self, desk: Desk, owner: str) -> None:
        self._desk = desk
        self._owner = owner

    def approve(
        self,
        request_id: str,
        fingerprint: str,
        quantities: Sequence[str],
        confirmed: Collection[int],
    ) -> None:
        with self._desk.turn:
            standing = self._desk.standing(request_id)
            quote = shown_quote(standing, fingerprint)
            if _changed(quote, quantities):
                message = "The quantities have changed, so nothing is approved."
                raise InputError(message, "Update them first, and check the new total.")
            if missing := [at for at in standing.doubts if at not in confirmed]:
                names = ", ".join(quote.items[at].sku for at in missing)
                message = f"The request does not clearly ask for {names} as quoted."
                raise InputError(message, "Confirm each such line, or set its quantity to 0.")
            self._desk.guard.approve(quote.id, fingerprint, by=self._owner)

    def edit(self, request_id: str, fingerprint: str, quantities: Sequence[str]) -> bool:
        """Whether that made a new quote."""
        with self._desk.turn:
            standing = self._desk.standing(request_id)
            return self._edit(standing, shown_quote(standing, fingerprint), quantities)

    def quote_again(self, request_id: str) -> None:
        """The same goods, at the catalogue's present prices."""
        with self._desk.turn:
            standing = self._desk.standing(request_id)
            if not self.can_quote(standing):
                raise StateError(_MOVED_ON)
            quote, request = standing.quote, standing.request
            plan = (
                _plan_of(quote, [line.quantity for line in quote.items]) if quote else request.plan
            )
            assert plan is not None
            self._desk.quote(request, plan, self._owner, replaces=quote)
            self._desk.change(request_id, lambda latest: latest.but(is_closed=False))

    def can_quote(self, standing: Standing) -> bool:
        if standing.quote is None:
            return standing.stage == "planned"
        has_ended = standing.stage in (State.EXPIRED, State.CANCELLED)
        return has_ended and not self.was_in_doubt(standing.quote)

    def was_in_doubt(self, quote: Commitment) -> bool:
        """Then nobody can say that it took no money, so its request must not pay anew."""
        return any(entry.after is State.REVIEW for entry in self._desk.guard.log(quote.id))

    def cancel(self, request_id: str) -> None:
        with self._desk.turn:
            if quote := self._desk.standing(request_id).quote:
                self._desk.guard.cancel(quote.id, by=self._owner, note="The owner cancelled it.")
            with self._desk.guard.transaction() as connection:
                request = store.get(connection, request_id)
                store.save(connection, request.but(is_closed=True, is_planning=False))
                store.mark_decided(connection, request_id)

    def _edit(self, standing: Standing, quote: Commitment, typed: Sequence[str]) -> bool:
        if (counts := _changed(quote, typed)) is None:
            return False
        if standing.stage != State.QUOTED:
            raise StateError(_MOVED_ON)
        if not any(counts):
            raise InputError("Every quantity is 0.", "Cancel the request if you want none of it.")
        try:
            self._desk.quote(standing.request, _plan_of(quote, counts), self._owner, quote)
        except PlanRefused as refusal:
            raise StateError("Your change was not made.", " ".join(refusal.objections)) from None
        return True


def _changed(quote: Commitment, typed: Sequence[str]) -> list[int] | None:
    if len(typed) != len(quote.items):
        raise InputError("Each line needs a quantity.")
    counts = [quantity_of(text, quote.items[at].sku) for at, text in enumerate(typed)]
    return None if counts == [line.quantity for line in quote.items] else counts


def shown_quote(standing: Standing, fingerprint: str) -> Commitment:
    if standing.quote is None or standing.quote.fingerprint != fingerprint:
        message = "That page showed a quote which is no longer this request's."
        raise StateError(message, "Nothing was done. This is where it stands.")
    return standing.quote


def _plan_of(quote: Commitment, quantities: Sequence[int]) -> Plan:
    pairs = zip(quote.items, quantities, strict=True)
    return Plan(lines=tuple(PlanLine(sku=line.sku, quantity=n) for line, n in pairs if n))
