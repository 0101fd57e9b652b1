"""Standard output and error that never end a command, whatever becomes of their other end."""

import errno
import io
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TextIO

# Its reader has left, as under `| head`. Windows calls that an invalid argument.
_UNREAD = {errno.EPIPE, errno.ECONNRESET, errno.EINVAL}


class SteadyStream:
    def __init__(self, stream: TextIO | None, spare: "SteadyStream | None" = None) -> None:
        """What cannot be written to `stream` goes to `spare`."""
        self._stream = stream or open(os.devnull, "w", encoding="utf-8")  # noqa: PTH123, SIM115
        self._spare = spare
        self.has_lost_text = False
        if isinstance(stream, io.TextIOWrapper):
            # Into a file or a pipe, Windows would write its code page, which JSON may not be in.
            is_legacy = sys.platform == "win32" and "PYTHONIOENCODING" not in os.environ
            stream.reconfigure(errors="replace", encoding="utf-8" if is_legacy else None)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        self._steadily(lambda: self._stream.write(text))
        return len(text)

    def flush(self) -> None:
        self._steadily(self._stream.flush)

    def _steadily(self, act: Callable[[], object]) -> None:
        try:
            act()
        except OSError as error:
            with suppress(OSError):
                self._divert(error)
                act()

    def _divert(self, error: OSError) -> None:
        spare, self._spare = self._spare, None
        if spare and error.errno not in _UNREAD:
            self.has_lost_text = True
            spare.write(f"error: Standard output cannot be written: {error.strerror}.\n")
            spare.flush()
            os.dup2(spare.fileno(), self._stream.fileno())
        else:
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())
