"""Text files whose encoding, byte order mark and line endings outlast an edit."""

import codecs
import re
import stat
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from tillproof.models import ToolError
from tillproof.system.files import replace_file

LARGEST_BYTES = 5_000_000

_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_LINE_END = r"(?:\r\n|(?<!\r)\n)"


@dataclass(frozen=True)
class TextFile:
    text: str = ""
    encoding: str = "utf-8"
    mark: bytes = b""

    @classmethod
    def read(cls, path: Path) -> Self:
        found = path.stat()
        if stat.S_ISDIR(found.st_mode):
            raise ToolError("That is a folder.")
        if not stat.S_ISREG(found.st_mode):
            raise ToolError("That is not an ordinary file.")
        if found.st_size > LARGEST_BYTES:
            raise ToolError(f"That file is over {LARGEST_BYTES:,} bytes.")
        data = path.read_bytes()
        mark = next((mark for mark in _MARKS if data.startswith(mark)), b"")
        encoding = _MARKS.get(mark, "utf-8")
        try:
            file = cls(data[len(mark) :].decode(encoding), encoding, mark)
        except UnicodeDecodeError:
            # Latin-1 gives every byte back as it came, whatever the true encoding is.
            file = cls(data[len(mark) :].decode("latin-1"), "latin-1", mark)
        if "\0" in file.text:
            raise ToolError("That file is not text.")
        return file

    @property
    def lines(self) -> list[str]:
        return _plain(self.text).removesuffix("\n").split("\n") if self.text else []

    def rewritten(self, text: str) -> Self:
        return replace(self, text=_ended_like(self.text, text) if "\n" in self.text else text)

    def edited(self, old: str, new: str) -> Self:
        if not old:
            raise ToolError("The text to replace is empty.")
        pattern = re.compile(_LINE_END.join(map(re.escape, _plain(old).split("\n"))))
        found = pattern.search(self.text)
        if not found:
            raise ToolError("That text is not in the file. Copy it exactly, with its indentation.")
        if pattern.search(self.text, found.start() + 1):
            raise ToolError(
                "That text is in the file more than once. Give more of what is near it."
            )
        new = _ended_like(found[0] if "\n" in found[0] else self.text, new)
        return replace(self, text=self.text[: found.start()] + new + self.text[found.end() :])

    def save(self, path: Path) -> None:
        if "\0" in self.text:
            raise ToolError("Text may not hold a NUL character.")
        try:
            data = self.mark + self.text.encode(self.encoding)
        except UnicodeEncodeError as error:
            raise ToolError(
                f"This file's encoding has no {self.text[error.start]!a}. Write it as an escape."
            ) from None
        path.parent.mkdir(parents=True, exist_ok=True)
        # A new file takes the old one's place: never half written, and a hard link's other
        # name, which may lie outside, keeps what it had.
        replace_file(path, data)


def _plain(text: str) -> str:
    return text.replace("\r\n", "\n")


def _ended_like(example: str, text: str) -> str:
    mostly_crlf = example.count("\r\n") * 2 > example.count("\n")
    return _plain(text).replace("\n", "\r\n" if mostly_crlf else "\n")
