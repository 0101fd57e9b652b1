"""Temporary folders that go, with the processes that use them, however their owner ends.

Beside each lies its lease: a file that the owner keeps locked, and that says what to clear away.
If the owner is killed, an heir that waits on a pipe does that. If both are, the next run does.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import IO, Self

from tillproof.core.errors import HarnessError
from tillproof.system.files import remove_tree
from tillproof.system.sessions import APART

_PREFIX, _LEASE = "tillproof-", ".lease"
_INHERIT = "import sys; from tillproof.system.scratch import inherit; inherit(sys.argv[1])"
_SIGNING_S = 60
_NAME_BYTES = 6
_OUR_LEASE = re.compile(r"tillproof-(?:[a-z-]+-)?[0-9a-f]{12}(?:\.\d+)?\.lease")
_REMEDY = "Make room, or set TMPDIR to another folder."


class NoScratchError(HarnessError):
    pass


def temporary_root() -> Path:
    try:
        root = Path(tempfile.gettempdir()).resolve()
    except OSError:
        message = "No temporary folder can be written: the disk is full or read-only."
        raise NoScratchError(message, _REMEDY) from None
    # Databases put sockets here, and macOS's own folder takes half of the 104 bytes for the path.
    is_long = sys.platform == "darwin" and root.is_relative_to("/private/var/folders")
    return Path("/private/tmp") if is_long and os.access("/private/tmp", os.W_OK) else root


def new_place(kind: str = "") -> Path:
    return temporary_root() / f"{_PREFIX}{kind}{'-' * bool(kind)}{os.urandom(_NAME_BYTES).hex()}"


@contextmanager
def scratch_folder(kind: str = "", *, marked: bool = False) -> Iterator[Path]:
    """With `marked`, processes whose owner is the folder's name end with it."""
    folder = new_place(kind)
    with Scratch(folder, f"{folder.name}/" if marked else ""):
        yield folder


class Scratch:
    def __init__(self, folder: Path, mark: str = "", mode: int = 0o700) -> None:
        """`folder` comes from `new_place`. Processes that bear `mark` end with it."""
        self._folder, self._mark, self._mode = folder, mark, mode
        self._others: list[Path] = []

    def __enter__(self) -> Self:
        _sweep_abandoned(self._folder.parent)
        lease = _lease_of(self._folder)
        with ExitStack() as stack:
            try:
                stack.enter_context(_heir(lease))
                stack.callback(_unlink, lease)
                lease.touch(mode=0o600, exist_ok=False)
                self._lease = stack.enter_context(lease.open("ab", buffering=0))
                _lock(self._lease, wait=True)
                self._lease.write(os.fsencode(self._mark) + b"\0")
                stack.callback(lambda: _clear(self._mark, [self._folder, *self._others]))
                self._folder.mkdir(mode=self._mode)
            except OSError as error:
                message = f"Nothing can be written in {self._folder.parent}: {error.strerror}."
                raise NoScratchError(message, _REMEDY) from None
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_exception: object) -> None:
        self._stack.close()

    def add(self, path: Path) -> None:
        """A file or folder elsewhere that is to go with this one, and is named after it."""
        assert _is_named_after(self._folder, path)
        if path not in self._others:
            self._others.append(path)
            with suppress(OSError):
                self._lease.write(bytes(path) + b"\0")


def clear_away(folder: Path, mark: str) -> None:
    """For whoever knows that the owner is gone."""
    _clear(mark, [folder, _lease_of(folder)])


def inherit(lease: str) -> None:
    _take_over(Path(lease), is_heir=True)


@contextmanager
def _heir(lease: Path) -> Iterator[None]:
    """A line on its input dismisses it. The end of its input means that we have died."""
    command = [sys.executable, "-P", "-c", _INHERIT, str(lease)]
    if sys.platform == "win32":
        command[3] = f"import os; os.read(0, 1) and os._exit(0); {_INHERIT}"
    else:  # A shell waits at a tenth of the cost.
        command = ["/bin/sh", "-c", 'read -r _ || exec "$@"', "sh", *command]
    nowhere = subprocess.DEVNULL
    try:
        heir = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=nowhere,
            stderr=nowhere,
            cwd=lease.anchor,
            **APART,
        )
    except OSError:  # The next run is left to do it.
        heir = None
    try:
        yield
    finally:
        if heir:
            heir.communicate(b"\n")


@cache
def _sweep_abandoned(root: Path) -> None:
    with suppress(OSError):
        for lease in list(root.glob(f"{_PREFIX}*{_LEASE}")):
            if _OUR_LEASE.fullmatch(lease.name):
                _take_over(lease, is_heir=False)


def _take_over(lease: Path, *, is_heir: bool) -> None:
    with suppress(OSError):
        facts = lease.lstat()
        if sys.platform != "win32" and facts.st_uid != os.geteuid():
            return
        if not (is_heir or facts.st_size or time.time() - facts.st_mtime > _SIGNING_S):
            return  # Its owner may be about to lock it.
        with lease.open("r+b") as file:
            if not _lock(file, wait=is_heir):
                return
            # What follows the last end mark was cut short.
            mark, *others = [*map(os.fsdecode, file.read().split(b"\0")[:-1])] or [""]
            folder = lease.with_suffix("")
            _clear(mark, [folder, *(p for p in map(Path, others) if _is_named_after(folder, p))])
        lease.unlink()


def _lock(file: IO[bytes], *, wait: bool) -> bool:
    """False also on a disk without locks, where no lease is ever taken for abandoned."""
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(file.fileno(), msvcrt.LK_LOCK if wait else msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
    except OSError:
        return False
    return True


def _clear(mark: str, paths: list[Path]) -> None:
    if mark:
        from tillproof.system.stopping import kill_marked

        kill_marked(mark)
    for path in paths:
        _unlink(path)
        remove_tree(path)


def _is_named_after(folder: Path, path: Path) -> bool:
    """So that a damaged lease can never cost anybody their own files."""
    own = folder.name.removeprefix(_PREFIX)
    return len(own) >= 2 * _NAME_BYTES and path.name.startswith(own)


def _unlink(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


def _lease_of(folder: Path) -> Path:
    return folder.with_name(folder.name + _LEASE)
