"""Keeps jobs that would collide apart, across all workers of one machine."""

import hashlib
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from tillproof.core.errors import TillproofError
from tillproof.engine.copies import has_own_data
from tillproof.jobs.places import Place, load_startable
from tillproof.shop.file import ShopFile, reach
from tillproof.shop.setup import cache_folder, needs_setup

_USER = os.getuid() if hasattr(os, "getuid") else 0


class Room:
    """The locks that one job holds."""

    def __init__(self) -> None:
        self.locks: list[int] = []
        """Descriptors, which the job's process inherits."""
        self.lock_files = ExitStack()
        self.setup_s = 0.0
        """How long one set-up command may be silent."""

    def leave(self) -> None:
        while self.locks:
            os.close(self.locks.pop())
        self.lock_files.close()


def enter(place: Place, home: Path) -> Room | None:
    """None while another job is in the way."""
    room = Room()
    with suppress(TillproofError):  # The job then fails with that cause, and runs nothing.
        file = load_startable(place.file, place.variant)
        room.setup_s = file.spec.setup.timeout_s if file.spec.setup else 0
        for path, is_alone in list(_needs(file, home)):
            if not _lock(room, path, is_alone=is_alone):
                room.leave()
                return None
    return room


def _needs(file: ShopFile, home: Path) -> Iterator[tuple[Path, bool]]:
    port = reach.fixed_port(file)
    shares = port or reach.local_ports(file) or not has_own_data(file)
    yield file.folder, bool(shares) or needs_setup(file, cache_folder(file, home))
    for number in filter(None, {port, *(service.port for service in file.spec.services.values())}):
        yield _lock_file(str(number)), True


def _lock_file(name: str) -> Path:
    return Path(tempfile.gettempdir()) / f"tillproof.{_USER}.{name}.lock"


def _lock_by_file(room: Room, path: Path) -> bool:
    """For Windows, where neither a folder can be locked, nor a lock be shared."""
    if path.is_dir():
        path = _lock_file(hashlib.sha256(bytes(path.resolve())).hexdigest()[:16])
    lock = FileLock(path, thread_local=False)  # The room is left on another thread.
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return False
    except OSError:
        return True  # As in `_lock`.
    room.lock_files.callback(lock.release)
    return True


def _lock(room: Room, path: Path, *, is_alone: bool) -> bool:
    if sys.platform == "win32":
        return _lock_by_file(room, path)
    import fcntl

    try:
        flags = os.O_RDONLY if path.is_dir() else os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW
        room.locks.append(os.open(path, flags, 0o600))
        fcntl.flock(room.locks[-1], (fcntl.LOCK_EX if is_alone else fcntl.LOCK_SH) | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    except OSError:
        pass  # A file system without locks must not keep the job waiting for good.
    return True
