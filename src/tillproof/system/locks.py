"""A lock between processes, which the system lifts when its holder dies."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def locked(path: Path, on_waiting: Callable[[], None]) -> Iterator[None]:
    """Waits for as long as another holds it. Raises OSError if the file cannot be made."""
    from filelock import FileLock, Timeout

    lock = FileLock(path)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        on_waiting()
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
