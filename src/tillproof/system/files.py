"""Writes a file whole or not at all, and removes a folder whatever it holds."""

import errno
import os
import shutil
import stat
import sys
import time
from contextlib import suppress
from pathlib import Path

from tillproof.core.errors import HarnessError

_NO_ROOM = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG}
_CANNOT_BE_REPLACED = {errno.EACCES, errno.EPERM, errno.EBUSY, errno.EROFS}
_PROBE_BYTES = 256 * 1024
_READER_PAUSES_S = (0.01, 0.05, 0.2, 1)


def replace_file(path: Path, content: str | bytes, *, private: bool = False) -> None:
    """After a crash or on a full disk, `path` has its old content or the new. Raises OSError.

    It keeps its owner and, unless `private`, its mode. A link is replaced, and not followed.
    """
    draft = _draft_in(path.parent)
    try:
        draft.touch(mode=0o600 if private else 0o666, exist_ok=False)
        with draft.open("wb") as file:
            _take_over(path, draft, with_mode=not private)
            file.write(_encoded(content))
            file.flush()
            os.fsync(file.fileno())
        _move(draft, path)
    finally:
        with suppress(OSError):
            draft.unlink()


def write_file(path: Path, content: str | bytes, *, private: bool = False) -> None:
    """As `replace_file`, for a path that a user named: it may be a link, a pipe or a device."""
    if not _is_a_stream(path) and (private or _can_be_replaced(path)):
        try:
            replace_file(Path(os.path.realpath(path)), content, private=private)
            return
        except OSError as error:
            # It may be mounted by itself, or be all that can be written in its folder.
            if private or error.errno not in _CANNOT_BE_REPLACED or not path.is_file():
                raise
    with path.open("ab" if _is_a_stream(path) else "wb") as file:
        file.write(_encoded(content))


def _can_be_replaced(path: Path) -> bool:
    """A new file would leave its other names behind, and would get round its being read-only."""
    try:
        return path.stat().st_nlink == 1 and os.access(path, os.W_OK)
    except OSError:
        return True


def save_file(path: Path, content: str | bytes, *, private: bool = False) -> None:
    """As `write_file`, with an error that is meant for the user."""
    try:
        write_file(path, content, private=private)
    except OSError as error:
        raise HarnessError(f"{path} could not be written: {error.strerror}.") from None


def try_writing(path: Path) -> None:
    """Raises the OSError that `write_file` would meet on opening `path`, which is not touched."""
    try:
        if not stat.S_ISFIFO(path.stat().st_mode):  # Its reader would take that for the end.
            os.close(os.open(path, os.O_WRONLY))
    except FileNotFoundError:
        draft = _draft_in(Path(os.path.realpath(path)).parent)
        try:
            draft.touch()
        finally:
            with suppress(OSError):
                draft.unlink()


def make_unversioned(folder: Path) -> None:
    """Makes it out of git's sight. One that is there already is left as it is. Raises OSError."""
    if not folder.is_dir():
        folder.mkdir(parents=True, exist_ok=True)
        replace_file(folder / ".gitignore", "*\n")


def why_no_room(folder: Path) -> str | None:
    """Found by writing, since a quota or a lack of inodes does not show in the free space."""
    import tempfile

    try:
        with tempfile.TemporaryFile(dir=folder) as probe:
            probe.write(bytes(_PROBE_BYTES))
    except OSError as error:
        return error.strerror if error.errno in _NO_ROOM else None
    return None


def link(place: Path, target: Path) -> None:
    try:
        place.symlink_to(target)
    except OSError:
        # Windows keeps links for administrators and developer mode, but not junctions.
        if sys.platform == "win32" and (place.parent / target).is_dir():
            import _winapi

            _winapi.CreateJunction(os.path.normpath(place.parent / target), str(place))
        else:
            raise


def remove_tree(top: Path) -> None:
    """As far as it can. Go makes its downloads read-only, and on Windows so does git."""
    shutil.rmtree(top, ignore_errors=True)
    if os.path.lexists(top) and not top.is_symlink():
        open_up(top)
        shutil.rmtree(top, ignore_errors=True)


def open_up(top: Path) -> None:
    """Lets everything in `top` be removed."""
    with suppress(OSError):
        top.chmod(0o700)
    for folder, folders, files in os.walk(top):
        # A junction does not count as a link, but leads out all the same.
        inside = Path(folder).resolve()
        folders[:] = [
            name for name in folders if os.path.realpath(inside / name) == str(inside / name)
        ]
        for name in folders + files if sys.platform == "win32" else folders:
            with suppress(OSError):
                if not Path(folder, name).is_symlink():
                    Path(folder, name).chmod(0o700)


def _encoded(content: str | bytes) -> bytes:
    return content.encode(errors="replace") if isinstance(content, str) else content


def _draft_in(folder: Path) -> Path:
    return folder / f".tillproof-{os.urandom(6).hex()}.part"


def _is_a_stream(path: Path) -> bool:
    # These may lead to a plain file, in which others go on writing.
    is_a_descriptor = str(path).startswith(("/dev/std", "/dev/fd/", "/proc/"))
    return is_a_descriptor or (path.exists() and not path.is_file())


def _take_over(old: Path, draft: Path, *, with_mode: bool) -> None:
    with suppress(OSError):  # There may be no old file, or no modes on this disk.
        before = old.stat()
        if with_mode:
            draft.chmod(stat.S_IMODE(before.st_mode))
        if sys.platform != "win32":
            os.chown(draft, before.st_uid, before.st_gid)


def _move(draft: Path, path: Path) -> None:
    # Windows refuses while anybody, a virus scanner for one, has either file open.
    for pause_s in _READER_PAUSES_S if sys.platform == "win32" else ():
        with suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(pause_s)
    draft.replace(path)
