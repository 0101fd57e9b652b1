"""Starts a process for one piece of work, listens to it, and stops it."""

import contextlib
import io
import pickle
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from queue import Empty, SimpleQueue

from tillproof.core.errors import HarnessError
from tillproof.jobs.child import Work
from tillproof.system.sessions import APART

_START = "import gc; gc.set_threshold(50_000); import tillproof.jobs.child as c; c.main()"
_CLEANUP_S = 30


class Gone:
    """The child has no more to say."""


class Child:
    def __init__(self, folder: Path, env: Mapping[str, str], locks: Sequence[int] = ()) -> None:
        """It holds the descriptors in `locks` open, even if its parent is killed."""
        try:
            # -P keeps the project's files from posing as modules. In a session of its own, the
            # process lives to clean up when its parent's whole group is killed.
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", _START],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                cwd=folder,
                env=env,
                pass_fds=locks,
                **APART,
            )
        except OSError as error:
            raise HarnessError(f"Nothing can run in {folder}: {error.strerror}.") from None
        self._heard: SimpleQueue[object] = SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    def give(self, work: Work) -> None:
        assert self._process.stdin is not None
        with contextlib.suppress(OSError):  # It has died, which `hear` tells.
            self._process.stdin.write(pickle.dumps(work))

    def hear(self, timeout_s: float | None = None) -> object:
        """What the work tells, then its outcome or TillproofError, then Gone. None in silence."""
        try:
            return self._heard.get(timeout=timeout_s)
        except Empty:
            return None

    def stop(self) -> int:
        """The end of its input tells it to stop. Returns its exit code."""
        assert self._process.stdin is not None
        self._process.stdin.close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            return self._process.wait(_CLEANUP_S)
        self._process.kill()
        return self._process.wait()

    def _listen(self) -> None:
        assert isinstance(self._process.stdout, io.RawIOBase)
        ended = contextlib.suppress(EOFError, pickle.UnpicklingError)
        try:
            with io.BufferedReader(self._process.stdout) as channel, ended:
                while True:
                    self._heard.put(pickle.load(channel))
        finally:
            self._heard.put(Gone())
