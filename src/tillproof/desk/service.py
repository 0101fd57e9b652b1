"""What the web app and the MCP server share: requests, pricing and quotes. It moves no money."""

import threading
from collections.abc import Callable, Iterable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Self

from sqlalchemy import Connection, select, true

from tillproof.core.errors import InputError
from tillproof.core.gateway import Gateway
from tillproof.core.money import Money
from tillproof.desk import store
from tillproof.desk.catalogue import Catalogue, Product
from tillproof.desk.gateways import NoLine
from tillproof.desk.limit import check_limit, left_of_limit
from tillproof.desk.planning import Plan, Priced, PricedLine, price_plan
from tillproof.desk.planning.relevance import INFLATED
from tillproof.desk.records import Backend, Limit, Request
from tillproof.desk.shelves import Shelves, setup_of
from tillproof.desk.stages import (
    DOUBT,
    ENDED,
    REVISION,
    UNPAID,
    UNRESOLVED,
    Standing,
    current_quote,
    stage_of,
)
from tillproof.guard import Commitment, Guard, Item, State, StateError, UnresolvedError
from tillproof.system.files import make_unversioned

BUYER = "owner"
"""The same under any --owner, so that no other name gets round an unknown payment."""


def data_folder(home: Path, backend: Backend) -> Path:
    folder = home / "desk" / backend
    try:
        make_unversioned(home)
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        message = f"The desk's data cannot be kept in {home}: {error.strerror}."
        raise InputError(message, "Set TILLPROOF_HOME to a folder that you can write.") from None
    return folder


def utc_now() -> datetime:
    return datetime.now(UTC)


class Desk:
    """Without a gateway it can quote and read, and has no way to reach PayPal."""

    def __init__(
        self,
        home: Path,
        backend: Backend,
        gateway: Gateway | None = None,
        now: Callable[[], datetime] = utc_now,
    ) -> None:
        self.backend, self.now = backend, now
        self.turn = threading.RLock()
        """Held while a request is read and then changed. Never held during a call."""
        self.folder = data_folder(home, backend)
        file = self.folder / "desk.db"
        self._shelves = Shelves(NoLine.usual_merchant(backend), now)
        self.guard = Guard(
            file,
            gateway or NoLine(self.merchant),
            currency="USD",  # Each budget and quote names the catalogue's.
            stock=self._shelves,
            reserve_at="quote",
            on_change=self._on_change,
            now=now,
        )
        try:
            with self.guard.transaction() as connection:
                store.prepare(connection, str(file))
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.guard.close()

    def set_up(self, catalogue: Catalogue, merchant: str, limit: Limit) -> None:
        with self.guard.transaction() as connection:
            if limit == "as before":
                before = self._shelves.setup(connection)
                limit = before.limit if before.currency == catalogue.currency else None
            self._shelves.install(connection, setup_of(catalogue, merchant, limit))

    def recount(self) -> None:
        """Takes the catalogue's figures for a new count, as after a delivery to the supplier."""
        with self.guard.transaction() as connection:
            self._shelves.recount(connection, true())

    def merchant(self) -> str | None:
        """None for a sandbox that no desk has been started on."""
        with self.guard.transaction() as connection:
            return self._shelves.setup(connection).merchant

    def catalogue(self) -> Catalogue:
        with self.guard.transaction() as connection:
            return self._shelves.catalogue(connection)

    def available(self, but_for: Commitment | None = None) -> dict[str, int]:
        with self.guard.transaction() as connection:
            return self._shelves.available(connection, but_for.id if but_for else None)

    def left_of_limit(self) -> Money | None:
        with self.guard.transaction() as connection:
            return left_of_limit(connection, self._shelves.setup(connection))

    def request(self, request_id: str) -> Request:
        with self.guard.transaction() as connection:
            return store.get(connection, request_id)

    def change(self, request_id: str, edit: Callable[[Request], Request]) -> Request:
        with self.guard.transaction() as connection:
            return store.save(connection, edit(store.get(connection, request_id)))

    def standing(self, request_id: str) -> Standing:
        return self._standing(self.request(request_id))

    def standings(self, listing: Callable[[Connection], Iterable[Request]]) -> list[Standing]:
        with self.guard.transaction() as connection:
            requests = list(listing(connection))
        return [self._standing(request) for request in requests]

    def unresolved(self) -> Commitment | None:
        found = (each for state in UNRESOLVED for each in self.guard.find(state=state, limit=1))
        return next(found, None)

    def same_goods_as(self, quote: Commitment) -> Commitment | None:
        """Another request's of the last week, which this one may be repeating by mistake."""
        goods, since = set(quote.items), self.now() - timedelta(days=7)
        for other in self.guard.find(limit=200):
            counts = other.state not in (*ENDED, State.REFUNDED) and other.created_at > since
            if counts and other.reference != quote.reference and set(other.items) == goods:
                return other
        return None

    def check_is_clear(self) -> None:
        if blocking := self.unresolved():
            message = "It is not known yet what became of an earlier payment."
            hint = "Nothing new can be bought until the owner has checked that one with PayPal."
            raise UnresolvedError(message, hint).about(blocking)

    def price(self, request: Request, plan: Plan, replaces: Commitment | None = None) -> Priced:
        """Raises PlanRefused."""
        is_open = replaces is not None and replaces.state in UNPAID
        catalogue, available = self.catalogue(), self.available(replaces if is_open else None)
        if request.budget.currency != catalogue.currency:
            message = (
                f"The budget is in {request.budget.currency}, "
                f"and the catalogue is now in {catalogue.currency}."
            )
            raise StateError(message, "Make a new request.")
        if request.proposer:  # Its words can put a line in doubt, and unlock no suspect product.
            price_plan(plan, catalogue, available, request.budget.amount)
        words = request.need.own_words
        return price_plan(plan, catalogue, available, request.budget.amount, need_text=words)

    def quote(
        self, request: Request, plan: Plan, by: str, replaces: Commitment | None = None
    ) -> Commitment:
        """The one way to a commitment, whoever made the plan. A refusal leaves the old quote."""
        lines = self.price(request, plan, replaces).lines
        budget, setter = request.budget, request.proposer or by
        self.guard.set_budget(request.id, budget.amount, by=setter, currency=budget.currency)
        doubts = {
            DOUBT.format(at): line.doubt
            for at, line in enumerate(lines)
            if line.unasked and not (replaces and _is_the_owners(line, replaces))
        }
        return self.guard.quote(
            BUYER,
            [Item(e.product.sku, name_of(e.product), e.product.price, e.quantity) for e in lines],
            currency=budget.currency,
            budget=request.id,
            reference=request.id,
            details={REVISION: str(request.revision), **doubts},
            by=by,
        )

    def _standing(self, request: Request) -> Standing:
        quote = current_quote(request, self.guard.find(reference=request.id))
        is_forgotten = False
        if quote and self.backend == "twin":
            query = select(store.forgotten).where(store.forgotten.c.commitment_id == quote.id)
            with self.guard.transaction() as connection:
                is_forgotten = connection.scalar(query) is not None
        stage = stage_of(request, quote, self.now(), is_forgotten)
        return Standing(request, quote, stage, is_forgotten)

    def _on_change(
        self, connection: Connection, before: Commitment | None, after: Commitment
    ) -> None:
        is_approval = bool(before and after.approval and not before.approval)
        if before is None or is_approval:
            check_limit(connection, self._shelves.setup(connection), after)
        if is_approval and after.reference:
            store.mark_decided(connection, after.reference)


def _is_the_owners(line: PricedLine, before: Commitment) -> bool:
    """A quantity that the owner has typed needs no confirming, then or in a later quote."""
    for at, earlier in enumerate(before.items):
        if earlier.sku == line.product.sku and line.doubt == INFLATED:
            return earlier.quantity != line.quantity or DOUBT.format(at) not in before.details
    return False


def name_of(product: Product) -> str:
    """With its unit, so that a receipt says what was bought even if the catalogue changes."""
    is_single = product.unit.casefold() in ("", "each")
    return product.name if is_single else f"{product.name} ({product.unit})"
