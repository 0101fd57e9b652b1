"""The one way to read a file that a user names: bounded, and however an editor saved it."""

import json
import os
import re
import select
import stat
from codecs import BOM_UTF8, BOM_UTF16_LE
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from tillproof.core.errors import InputError

MB = 1_000_000
WAIT_FOR_A_WRITER_S = 2

_PIECE_BYTES = 1 << 20
_NOT_TEXT = {
    b"PK\x03\x04": "a workbook (.xlsx, .ods or .numbers), a Word document or a zip archive",
    b"\xd0\xcf\x11\xe0": "an Excel workbook (.xls) or a Word document",
    b"%PDF": "a PDF",
    b"\x1f\x8b": "a gzip archive",
    b"SQLite format": "a database",
    b"{\\rtf": "rich text",
    b"<?xml": "XML",
    b"<html": "a web page",
    b"<!DOCTYPE": "a web page",
}
_FENCE = re.compile(r"^```\w*[ \t]*$", re.M)
_SAVE = "Save it as plain text, in UTF-8."


class Unreadable(InputError):
    why: str
    """The cause alone, such as `it is a folder`, for a caller that names the file itself."""


class Missing(Unreadable):
    """Its hint names a file whose name is nearly the same, if there is one."""


class TooLarge(Unreadable):
    pass


def read_text(path: Path, largest_bytes: int) -> str:
    """A code page is refused, since a wrong guess would change a password or a product's name."""
    data = read_bytes(path, largest_bytes)
    if kind := other_kind(data):
        raise _refusal(path, f"it is {kind}", _SAVE)
    try:
        text = tidied(decoded(data))
    except UnicodeDecodeError as error:
        line = tidied(error.object[: error.start].decode(error.encoding, "replace")).count("\n") + 1
        raise _refusal(path, f"line {line} is not UTF-8 text", _SAVE) from None
    if "\0" in text:
        raise _refusal(path, "it is not a text file", _SAVE)
    return text


def read_bytes(path: Path, largest_bytes: int) -> bytes:
    """Of a file, or of a pipe such as the shell's `<(git diff)`."""
    try:
        with _opened(path) as (file, start):
            pieces, size = [start], len(start)
            is_too_large = os.fstat(file.fileno()).st_size > largest_bytes
            while not is_too_large and (piece := file.read(_PIECE_BYTES)):
                pieces.append(piece)
                is_too_large = (size := size + len(piece)) > largest_bytes
    except FileNotFoundError as error:
        raise _refusal(path, str(error.strerror), _namesake(path), Missing) from None
    except (OSError, ValueError) as error:
        raise _refusal(path, str(getattr(error, "strerror", None) or error)) from None
    if is_too_large:
        why = f"it is larger than {_written(largest_bytes)}, which is the limit"
        raise _refusal(path, why, "Check that it is the right file.", TooLarge)
    return b"".join(pieces)


def decoded(data: bytes, errors: str = "strict") -> str:
    """UTF-8, or the UTF-16 that PowerShell and Notepad write, with or without a mark."""
    return data.decode(json.detect_encoding(data), errors)


def to_append(text: str, data: bytes) -> bytes:
    """`text` in the encoding and with the line ends of a file that holds `data`."""
    encoding = json.detect_encoding(data).removesuffix("-sig")
    if encoding in ("utf-16", "utf-32"):  # Under these names, a second mark would be written.
        encoding += "-le" if data.startswith(BOM_UTF16_LE) else "-be"
    return (text.replace("\n", "\r\n") if "\r\n" in decoded(data) else text).encode(encoding)


def tidied(text: str) -> str:
    """With plain line ends, and without the fence that it had in a chat. No line moves."""
    text = text.lstrip("\ufeff").rstrip("\0\x1a").replace("\r\n", "\n").replace("\r", "\n")
    return _FENCE.sub("", text) if text.lstrip().startswith("```") else text


def other_kind(data: bytes) -> str | None:
    """What the file is, where it plainly is not text."""
    head = data[:100].removeprefix(BOM_UTF8)
    return next((kind for start, kind in _NOT_TEXT.items() if head.startswith(start)), None)


@contextmanager
def _opened(path: Path) -> Iterator[tuple[BinaryIO, bytes]]:
    """The file, and what had to be read of it already."""
    mode = path.stat().st_mode
    if stat.S_ISFIFO(mode) and os.name == "posix":
        # A plain open would wait for ever for a writer.
        with os.fdopen(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
            yield pipe, _start_of_pipe(path, pipe.fileno())
    elif stat.S_ISREG(mode) or stat.S_ISFIFO(mode) or path == Path(os.devnull):
        with path.open("rb") as file:
            yield file, b""
    else:
        kind = "a folder" if stat.S_ISDIR(mode) else "a device or a socket"
        raise _refusal(path, f"it is {kind}", "Name a file.")


def _start_of_pipe(path: Path, descriptor: int) -> bytes:
    is_ready = select.select([descriptor], [], [], WAIT_FOR_A_WRITER_S)[0]
    start = b""
    with suppress(BlockingIOError):  # There is a writer, which is taking its time.
        if not (start := os.read(descriptor, 1)) and not is_ready:
            raise _refusal(path, "it is a pipe that nothing writes to", "Name a file.")
    os.set_blocking(descriptor, True)
    return start


def _namesake(path: Path) -> str:
    """Notepad and TextEdit add an ending that they then hide, and not every system minds case."""
    wanted = path.name.lower()
    near = {wanted, *(f"{wanted}{ending}" for ending in (".txt", ".rtf", path.suffix.lower()))}
    with suppress(OSError):
        for other in sorted(path.parent.iterdir()):
            if other.name != path.name and other.name.lower().strip() in near:
                return f"There is a file {other.name!r}: rename it to {path.name!r}."
    return ""


def _written(size_bytes: int) -> str:
    return f"{size_bytes // MB:,} MB" if size_bytes % MB == 0 else f"{size_bytes:,} bytes"


def _refusal(
    path: Path, why: str, hint: str = "", kind: type[Unreadable] = Unreadable
) -> Unreadable:
    error = kind(f"{path} cannot be read: {why}.", hint)
    error.why = why
    return error
