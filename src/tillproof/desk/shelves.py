"""The catalogue that the processes share, and how much of its stock is left."""

from collections.abc import Callable
from datetime import datetime
from decimal import Decimal
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, func, select, true

from tillproof.desk import store
from tillproof.desk.catalogue import Catalogue, bundled_catalogue
from tillproof.desk.records import Setup
from tillproof.desk.stages import UNPAID
from tillproof.desk.store import commitments, holds
from tillproof.guard import Commitment, SoldOutError, State

ASSISTANT = "assistant"
"""Begins the name of every actor that came in over MCP."""


class ShareError(SoldOutError):
    """The goods are there, but an assistant may not hold so many of them."""


class Shelves:
    """The guard's stock hook. Each method runs in one of the guard's transactions."""

    def __init__(self, merchant: str | None, now: Callable[[], datetime]) -> None:
        self._merchant = merchant
        self._now = now
        self._known: tuple[int, Setup, Catalogue] | None = None

    def setup(self, connection: Connection) -> Setup:
        return self._latest(connection)[1]

    def catalogue(self, connection: Connection) -> Catalogue:
        return self._latest(connection)[2]

    def install(self, connection: Connection, setup: Setup) -> None:
        """A changed stock figure is a new count, which earlier purchases no longer lessen."""
        now = {_key(each.sku): each.stock for each in setup.products}
        for sku, stock in connection.execute(select(holds.c.sku, holds.c.stock).distinct()).all():
            if sku in now and stock != now[sku]:
                self.recount(connection, holds.c.sku == sku)
                connection.execute(holds.update().where(holds.c.sku == sku).values(stock=now[sku]))
        store.write_setup(connection, setup)

    def recount(self, connection: Connection, which: ColumnElement[bool]) -> None:
        bought = holds.c.commitment_id.in_(_in_state(State.PAID, State.REFUNDED))
        connection.execute(holds.delete().where(bought & which))

    def available(self, connection: Connection, but_for: str | None = None) -> dict[str, int]:
        """By sku, without what is not counted. `but_for` is a quote that is to be replaced."""
        taken = self._held(connection, holds.c.commitment_id != but_for if but_for else true())
        return {
            product.sku: max(product.stock - taken.get(_key(product.sku), 0), 0)
            for product in self.catalogue(connection).products
            if product.stock is not None
        }

    def reserve(self, connection: Connection, commitment: Commitment, /) -> None:
        available = self.available(connection)
        by_assistant = commitment.proposed_by.startswith(f"{ASSISTANT} ")
        unapproved = holds.c.commitment_id.in_(_in_state(State.QUOTED))
        proposed = self._held(connection, holds.c.by_assistant & unapproved)
        counted = [
            (line, available[line.sku]) for line in commitment.items if line.sku in available
        ]
        for line, left in counted:
            if line.quantity > left:
                raise SoldOutError(
                    f"{line.quantity} of {line.sku} are wanted, and {left} are left."
                )
        for line, left in counted if by_assistant else ():
            if proposed.get(_key(line.sku), 0) + line.quantity > left - line.quantity:
                raise ShareError(f"Proposals may hold no more than half of {line.sku}.")
        common = {
            "commitment_id": commitment.id,
            "expires_at_s": int(commitment.expires_at.timestamp()) + 1,
            "by_assistant": by_assistant,
        }
        stocks = {_key(each.sku): each.stock for each in self.catalogue(connection).products}
        rows = [
            {"sku": _key(each.sku), "quantity": each.quantity, "stock": stocks.get(_key(each.sku))}
            for each in commitment.items
        ]
        connection.execute(holds.insert(), [common | row for row in rows])

    def release(self, connection: Connection, commitment: Commitment, /) -> None:
        connection.execute(holds.delete().where(holds.c.commitment_id == commitment.id))

    def _held(self, connection: Connection, which: ColumnElement[bool]) -> dict[str, int]:
        # With no desk running, nothing sweeps: a quote that has run out must count for nothing.
        is_late = holds.c.expires_at_s <= self._now().timestamp()
        has_run_out = is_late & holds.c.commitment_id.in_(_in_state(*UNPAID))
        query = select(holds.c.sku, func.sum(holds.c.quantity)).where(which & ~has_run_out)
        return dict(connection.execute(query.group_by(holds.c.sku)).all())

    def _latest(self, connection: Connection) -> tuple[int, Setup, Catalogue]:
        edition = store.setup_edition(connection)
        if self._known is None or self._known[0] != edition:
            setup = (
                store.read_setup(connection)
                if edition
                else setup_of(bundled_catalogue(), self._merchant)
            )
            self._known = edition, setup, Catalogue(setup.currency, setup.products, setup.notes)
        return self._known


def setup_of(catalogue: Catalogue, merchant: str | None, limit: Decimal | None = None) -> Setup:
    return Setup(
        currency=catalogue.currency,
        products=catalogue.products,
        notes=catalogue.notes,
        merchant=merchant,
        limit=limit,
    )


def _key(sku: str) -> str:
    return sku.casefold()


def _in_state(*states: State) -> Select[Any]:
    return select(commitments.c.id).where(commitments.c.state.in_([s.value for s in states]))
