"""From a file to its text."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from contextlib import suppress
from pathlib import Path

from charset_normalizer import from_bytes

from tillproof.desk.catalogue.entries import Fault
from tillproof.system import user_files

LARGEST_FILE_BYTES = 100 * user_files.MB

_SAVE = "In the spreadsheet, choose Save As and then CSV UTF-8."
_UNICODE = ["utf_8", "utf_16", "utf_32", "utf_16_le", "utf_16_be"]
_OTHERS = ["cp1250", "cp1251", "cp1253", "cp850", "mac_roman", "cp932", "gb18030"]
# What other encodings look like when read as Western: runs of accents, and signs inside words.
_NOT_WESTERN = re.compile(
    r"[À-ÿ]{4}|[a-z][\u0160\u0178\u017d\u201a\u201e\u02c6†‡¿¤¢][a-z]|[A-Za-z][¹³][a-z]"
)
# A currency's sign tells the code page of a file that has too few other letters to go by.
_TELLING_SIGNS = {"cp1250": "zł|kč", "cp1251": "\u0440\u0443\u0431"}
_UTF8_AS_WESTERN = re.compile(r"Ã[¡-¿]|â\u201a¬")


def text_of(path: Path) -> tuple[str, list[str]]:
    """The text, and a note if its encoding had to be guessed."""
    data = _bytes_of(path)
    if kind := user_files.other_kind(data):
        raise Fault("", f"it is {kind}, and a catalogue is CSV or JSON.", _SAVE)
    text, encoding = _decoded(data)
    if "\0" in (text := user_files.tidied(text)):
        raise Fault("", "it is not a text file.", _SAVE)
    if not text.strip():
        raise Fault("", "it is empty.", "It needs headings (sku, name, price) and products.")
    if encoding.startswith("utf"):
        return text, []
    return text, [f"The file was read as {encoding}. If letters look wrong, save it as UTF-8."]


def _decoded(data: bytes) -> tuple[str, str]:
    # Any even number of bytes is some UTF-16, but its separators and digits have zero bytes.
    is_wide = b"\0" in data.rstrip(b"\0") or data.startswith((BOM_UTF16_LE, BOM_UTF16_BE))
    with suppress(UnicodeDecodeError):
        if "\0" not in (text := user_files.decoded(data)).rstrip("\0"):
            return text, "utf_8"
    # Given a free choice, the library takes most short Western files for something else.
    best = from_bytes(data, cp_isolation=_UNICODE if is_wide else ["cp1252"], threshold=10).best()
    if best and best.encoding == "cp1252" and (mixed := _UTF8_AS_WESTERN.search(str(best))):
        line = str(best).count("\n", 0, mixed.start()) + 1
        raise Fault(f"line {line}", "this line is UTF-8, and other lines are not.", _SAVE)
    if not is_wide and (told := _told_by_currency(data)):
        return told
    if best is None or (best.encoding == "cp1252" and _NOT_WESTERN.search(str(best))):
        best = from_bytes(data, cp_isolation=_OTHERS).best() or best
    if best is None:
        raise Fault("", "it is not text in an encoding that can be told.", _SAVE)
    return str(best), best.encoding


def _told_by_currency(data: bytes) -> tuple[str, str] | None:
    for encoding, signs in _TELLING_SIGNS.items():
        alone = rf'(?i)(?<![^\W\d_])(?:{signs})(?![^\s.,;|/)\]"])'
        with suppress(UnicodeDecodeError):
            if re.search(alone, text := data.decode(encoding)):
                return text, encoding
    return None


def _bytes_of(path: Path) -> bytes:
    try:
        return user_files.read_bytes(path, LARGEST_FILE_BYTES)
    except user_files.TooLarge as error:
        raise Fault("", f"{error.why}.", "Keep only the products that you buy.") from None
    except user_files.Unreadable as error:
        hint = error.hint or "Name a CSV or JSON file."
        raise Fault("", f"it cannot be read: {error.why}.", hint) from None
