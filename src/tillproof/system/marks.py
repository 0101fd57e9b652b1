"""Marks that descendants inherit, so that even a daemon can be found again."""

import contextlib
import hashlib
import os
import re
import sys
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path

import psutil

from tillproof.system.sessions import MARK as MARK
from tillproof.system.settings import with_variables

# A process can clear or overwrite its environment. So on Linux the mark is also a number, which is
# kept in a limit that is inherited, and that the kernel has not enforced since 2.4.
_RLIMIT_LOCKS = 10
_LIMIT_LINE = re.compile(rb"^Max file locks +(\d+)", re.M)
_OWNER_BITS, _REST_BITS = 38, 24
_branding = threading.RLock()


@contextlib.contextmanager
def branding(mark: str) -> Iterator[None]:
    """What is started within keeps `mark`, whatever it does to its environment."""
    with _branding, contextlib.ExitStack() as stack:
        if sys.platform == "linux":
            import resource

            with contextlib.suppress(OSError, ValueError):
                before = resource.getrlimit(_RLIMIT_LOCKS)
                resource.setrlimit(_RLIMIT_LOCKS, (_brand(mark), before[1]))
                stack.callback(resource.setrlimit, _RLIMIT_LOCKS, before)
        yield


@contextlib.contextmanager
def marking(mark: str, temporary: Path) -> Iterator[None]:
    """For what a library starts within: it bears `mark`, and keeps its files in `temporary`."""
    with branding(mark), with_variables({MARK: mark, **temporary_variables(temporary)}):
        yield


def temporary_variables(folder: Path) -> dict[str, str]:
    return dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(folder))


class Family:
    """The processes that will bear a mark. Make it before the first of them is started."""

    def __init__(self, mark: str) -> None:
        self._mark = mark
        self._strangers = _census()

    def members(self, leader: int | None) -> list[psutil.Process]:
        """`leader` belongs to it, marked or not."""
        return _bearers(self._mark, (pid for pid, _ in _census() - self._strangers), leader)


def marked_processes(mark: str) -> list[psutil.Process]:
    """Those whose mark begins with `mark`, and their descendants."""
    return _bearers(mark, psutil.pids())


def _census() -> set[tuple[int, float]]:
    """Each process, with something that tells it from a later one with the same id."""
    if sys.platform == "linux":
        with os.scandir("/proc") as entries:
            return {(int(entry.name), entry.inode()) for entry in entries if entry.name.isdigit()}
    return {(process.pid, _birth(process)) for process in _processes(psutil.pids())}


def _bearers(mark: str, pids: Iterable[int], leader: int | None = None) -> list[psutil.Process]:
    found: list[psutil.Process] = []
    others: list[psutil.Process] = []
    for process in _processes(pids):
        (found if process.pid == leader or _bears(process, mark) else others).append(process)
    if not found:
        return []
    children: dict[int, list[psutil.Process]] = {}
    eldest = min(map(_birth, found))
    for process in others:
        # Windows is slow to name a parent, and names one whose id has since gone to another.
        if sys.platform != "win32" or _birth(process) >= eldest:
            with contextlib.suppress(psutil.Error):
                children.setdefault(process.ppid(), []).append(process)
    for parent in found:  # It grows as it is walked.
        own = children.pop(parent.pid, [])
        found += [c for c in own if sys.platform != "win32" or _birth(c) >= _birth(parent)]
    return found


def _processes(pids: Iterable[int]) -> Iterator[psutil.Process]:
    for pid in pids:
        if pid != os.getpid():
            with contextlib.suppress(psutil.Error):
                yield psutil.Process(pid)


def _birth(process: psutil.Process) -> float:
    try:
        return process.create_time()
    except psutil.Error:
        return 0


def _bears(process: psutil.Process, mark: str) -> bool:
    if sys.platform == "linux":
        ignored_bits = 0 if mark.partition("/")[2] else _REST_BITS
        if _brand_of(process.pid) >> ignored_bits == _brand(mark) >> ignored_bits:
            return True
    try:
        return process.environ().get(MARK, "").startswith(mark)
    except (psutil.Error, OSError):
        return False


def _brand(mark: str) -> int:
    owner, _, rest = mark.partition("/")
    return (1 << _OWNER_BITS | _digest(owner, _OWNER_BITS)) << _REST_BITS | _digest(
        rest, _REST_BITS
    )


def _digest(text: str, bits: int) -> int:
    return int.from_bytes(hashlib.sha256(os.fsencode(text)).digest()) % (1 << bits)


def _brand_of(pid: int) -> int:
    try:
        line = _LIMIT_LINE.search(Path(f"/proc/{pid}/limits").read_bytes())
    except OSError:
        return 0
    return int(line[1]) if line else 0
