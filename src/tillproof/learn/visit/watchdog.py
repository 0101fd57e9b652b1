"""Ends a page whose own script has frozen it. Playwright would wait for its answer for ever."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from tillproof.learn.visit.setback import Setback


class Watchdog:
    def __init__(self, limit_s: float) -> None:
        self._limit_s = limit_s
        self._has_bitten = False

    @contextmanager
    def watching(self) -> Iterator[None]:
        """For one call to the page. Once it has been ended, every call is a setback."""
        self.check()
        timer = threading.Timer(self._limit_s, self._bite)
        timer.daemon = True
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            self.check()

    def check(self) -> None:
        if self._has_bitten:
            raise Setback("error-page", f"The page froze for {self._limit_s:g} s.")

    def _bite(self) -> None:
        import psutil

        self._has_bitten = True
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                if "--type=renderer" in " ".join(process.cmdline()):
                    process.kill()
