"""The process that does one piece of work for its parent, and stops when its input ends."""

import contextlib
import os
import pickle
import sys
import threading
from collections.abc import Callable
from typing import Any

from tillproof.core.errors import TillproofError
from tillproof.system.interrupts import ignore_stops, interrupt_main, interrupt_on_stops

Work = Callable[[Callable[[Any], None]], object]
"""It is given a way to tell the parent how it is getting on."""


def main() -> None:
    channel = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())

    def send(message: object) -> None:
        with contextlib.suppress(OSError):  # Nobody is listening, and the stop is on its way.
            pickle.dump(message, channel)
            channel.flush()

    with contextlib.suppress(KeyboardInterrupt, EOFError):
        work: Work = pickle.load(sys.stdin.buffer)
        interrupt_on_stops(once=True)
        threading.Thread(target=_watch_input, daemon=True).start()
        try:
            outcome = work(send)
        except TillproofError as error:
            outcome = error
        send(outcome)
        ignore_stops()
    os._exit(0)  # All is cleaned up, and a scan's memory is not worth freeing.


def _watch_input() -> None:
    os.read(sys.stdin.fileno(), 1)
    interrupt_main()
