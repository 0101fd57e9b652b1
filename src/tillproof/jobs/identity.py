"""A runner's name, which is also its DBOS executor id.

At its start DBOS takes back the unfinished jobs of its id. So a restarted runner must get the
name that it had, and two that run side by side must never share one.
"""

import hashlib
import socket
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from tillproof.core.errors import HarnessError
from tillproof.store.location import make_private_file

_MOST_RUNNERS = 64


@contextmanager
def runner_name(home: Path) -> Iterator[str]:
    token_file = home / "runner-id"
    make_private_file(token_file)
    try:
        with FileLock(home / "runners" / "id.lock", timeout=30):
            if not (token := token_file.read_bytes()):
                token_file.write_bytes(token := uuid.uuid4().hex.encode())
        number, lock = _first_free(home)
    except OSError as error:
        message = f"Nothing can be saved in {home}: {error.strerror}."
        raise HarnessError(message, "Set TILLPROOF_HOME to a folder that you can write.") from None
    try:
        digest = hashlib.sha256(token + bytes(home)).hexdigest()[:8]
        yield f"{socket.gethostname()}-{digest}-{number}"
    finally:
        lock.release()


def _first_free(home: Path) -> tuple[int, FileLock]:
    for number in range(1, _MOST_RUNNERS + 1):
        lock = FileLock(home / "runners" / f"{number}.lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            continue
        return number, lock
    raise HarnessError(f"{_MOST_RUNNERS} runners already use {home}.", "Stop some of them.")
