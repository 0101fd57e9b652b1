"""What the desk puts in order as it starts, while it runs and as it stops."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sqlalchemy import select

from tillproof.desk import store
from tillproof.desk.backends import Account
from tillproof.desk.service import Desk
from tillproof.desk.stages import UNPAID, UNRESOLVED
from tillproof.guard import Commitment, GuardError, State
from tillproof.guard.repeating import repeating

logger = logging.getLogger(__name__)

DESK = "desk"
"""The actor in the guard's log."""
SWEEP_EVERY_S = 10
_ALL = 100_000


def after_restart(desk: Desk, account: Account) -> None:
    """For the one desk that holds the folder's lock. It is safe to repeat after a crash."""
    with desk.guard.transaction() as connection:
        for request in store.being_planned(connection):
            store.save(connection, request.but(is_planning=False))
    for quote in _in_states(desk, *UNPAID):
        if quote.merchant != account.paypal.merchant_id:
            note = "The desk was restarted with another PayPal account."
            desk.guard.cancel(quote.id, by=DESK, note=note)
    if account.twin:
        _forget_the_last_twin(desk)
    for quote in sorted(_in_states(desk, *UNPAID), key=lambda q: q.created_at, reverse=True):
        if short := _short_of(desk, quote):
            desk.guard.cancel(quote.id, by=DESK, note=f"The catalogue now lacks {short}.")


def before_stopping(desk: Desk, account: Account) -> None:
    """The twin's knowledge is about to go, so this is the last chance to book it."""
    for quote in _in_states(desk, *UNRESOLVED, State.PENDING) if account.twin else ():
        account.paypal.end_silence(quote.payment_id)
        with suppress(GuardError):
            desk.guard.reconcile(quote.id)


@contextmanager
def sweeping(desk: Desk) -> Iterator[None]:
    """The guard's own sweeper would warn of each rehearsal. The pages show what is unfinished."""

    def sweep() -> None:
        try:
            desk.guard.sweep()
        except GuardError as error:
            logger.warning("The sweep failed: %s", error)
        except Exception:  # Without this thread, a lost answer would stay lost.
            logger.exception("The sweep broke.")

    with repeating(sweep, SWEEP_EVERY_S, "desk-sweeper", wait_s=SWEEP_EVERY_S):
        yield


def _forget_the_last_twin(desk: Desk) -> None:
    """The new twin knows none of its orders, which is no sign that they were never paid."""
    gone = "The desk was restarted, and its twin forgot the order."
    for quote in _in_states(desk, *UNPAID):
        if quote.payment_id:
            desk.guard.cancel(quote.id, by=DESK, note=gone)
    for quote in _in_states(desk, *UNRESOLVED):
        desk.guard.set_aside(quote.id, by=DESK, note=gone)
    columns, forgotten = store.commitments.c, store.forgotten
    opened = select(columns.id).where(columns.payment_id.is_not(None))
    pending = select(columns.id).where(columns.state == State.PENDING.value)
    with desk.guard.transaction() as connection:
        new = opened.where(columns.id.not_in(select(forgotten)))
        connection.execute(forgotten.insert().from_select(["commitment_id"], new))
        connection.execute(store.holds.delete().where(store.holds.c.commitment_id.in_(pending)))


def _short_of(desk: Desk, quote: Commitment) -> str | None:
    catalogue, available = desk.catalogue(), desk.available(but_for=quote)
    for line in quote.items:
        product = catalogue.get(line.sku)
        if product is None or line.quantity > available.get(product.sku, line.quantity):
            return f"{line.quantity} of {line.sku}"
    return None


def _in_states(desk: Desk, *states: State) -> list[Commitment]:
    return [each for state in states for each in desk.guard.find(state=state, limit=_ALL)]
