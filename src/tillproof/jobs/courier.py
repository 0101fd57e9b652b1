"""Sends what is in the outbox, beside the checks, so that neither can hold the other up."""

import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor

from tillproof.core.clock import Clock
from tillproof.core.errors import HarnessError
from tillproof.jobs.crew import Tell
from tillproof.monitor import outbox, recipients
from tillproof.store.database import Database

_SENDERS = 8
_RECORDING_TRIES = 30


class Courier:
    def __init__(self, database: Database, clock: Clock, tell: Tell, wake: threading.Event) -> None:
        self._database, self._clock, self._tell, self._wake = database, clock, tell, wake
        self._pool = ThreadPoolExecutor(_SENDERS, thread_name_prefix="courier")
        self._under_way: list[Future[None]] = []

    def tick(self) -> bool:
        """Whether anything is under way."""
        self._under_way = [future for future in self._under_way if not future.done()]
        room = _SENDERS - len(self._under_way)
        for parcel in outbox.take(self._database, self._clock.now(), room):
            self._under_way.append(future := self._pool.submit(self._deliver, parcel))
            future.add_done_callback(lambda _: self._wake.set())
        return bool(self._under_way)

    def stop(self) -> None:
        """Waits, since an alert that was sent and not recorded would be sent again."""
        self._pool.shutdown()

    def _deliver(self, parcel: outbox.Parcel) -> None:
        try:
            error = recipients.send(parcel.url, parcel.message, parcel.screenshot)
        except Exception as failure:  # Its text is some service's, and may hold the address.
            error = f"apprise failed with {type(failure).__name__}."
        for _ in range(_RECORDING_TRIES):
            try:
                self._tell(outbox.record(self._database, parcel, error, self._clock.now()))
                return
            except HarnessError:
                time.sleep(1)  # The database may be restarting.
