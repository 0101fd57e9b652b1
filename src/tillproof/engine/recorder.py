"""Writes one scenario's history, and keeps the shop up so that there is something to write."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tillproof.core.errors import ReaderError
from tillproof.core.history import Call, Event, History, Order, Outage, Snapshot
from tillproof.engine.stage import Stage

_READ_TRIES = 3
_READ_PAUSE_S = 0.2


class Recorder:
    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._events: list[Event] = []
        self._lock = threading.Lock()
        self._shop_lock = threading.Lock()
        self._killed = False
        self.earlier = {payment.id for payment in stage.twin.payments()}
        self.readers: list[Callable[[], list[Order]]] = []
        self.latest = Snapshot()

    @property
    def position(self) -> int:
        return len(self._events)

    def add(self, event: Event, at: int | None = None) -> None:
        """`at` puts a step ahead of the calls that it caused."""
        with self._lock:
            self._events.insert(len(self._events) if at is None else at, event)

    def calls(self, since: int = 0) -> list[Call]:
        return [event for event in self._events[since:] if isinstance(event, Call)]

    def history(self) -> History:
        file, habits, sandbox = self._stage.shop.file, self._stage.habits, self._stage.sandbox
        withheld = sandbox is not None and sandbox.withholds_events
        return History(
            provider=self._stage.provider.name,
            pricing=file.pricing,
            undelivered_webhook=withheld or bool(habits and habits.refuses_events),
            events=tuple(self._events),
        )

    def kill_shop(self) -> None:
        with self._shop_lock:
            self._killed = True
            self.add(Outage(how="killed"))
            self._stage.shop.kill()

    def restart_shop(self) -> None:
        with self._shop_lock:
            self.add(Outage(how="restarted"))
        self._start_shop()

    def revive_shop(self, *, ask: bool) -> None:
        """Starts the shop again if it is down. With `ask`, a request tells whether it is."""
        down = None if self._killed else self._stage.shop.outage(ask=ask)
        with self._shop_lock:
            killed, self._killed = self._killed, False
        if down and not killed:
            self.add(Outage(how="crashed", detail=down, output=self._stage.shop.output()))
        if down or killed:
            self._start_shop()

    def look(self, *, final: bool = False) -> Snapshot:
        """Adds a snapshot, unless nothing has changed."""
        # The record is read first, so that money which arrives meanwhile can only back it.
        with self._lenient_at_first(final):
            orders = self._read_orders()
            payments = self._stage.twin.payments(len(self.earlier))
            snapshot = Snapshot(orders=tuple(orders), payments=tuple(payments))
            if snapshot != self.latest:
                self.add(snapshot)
                self.latest = snapshot
        return self.latest

    def _start_shop(self) -> None:
        self._stage.shop.start()
        self._stage.merchant.forget_login()

    def _read_orders(self) -> list[Order]:
        for tries_left in reversed(range(_READ_TRIES)):
            try:
                # An order that two buyers both see is still one order.
                found = {order.id: order for read in reversed(self.readers) for order in read()}
                break
            except ReaderError:
                if not tries_left or self._stage.habits is None:
                    raise
                self.revive_shop(ask=True)
                time.sleep(_READ_PAUSE_S)
        return list(found.values())

    @contextmanager
    def _lenient_at_first(self, final: bool) -> Iterator[None]:
        """Some shops make their table or file only with their first order."""
        try:
            yield
        except ReaderError:
            if final or self._stage.habits is not None:
                raise
