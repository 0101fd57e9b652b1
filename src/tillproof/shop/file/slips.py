"""Text that is valid TOML, and is not what its author sees on the screen."""

import re
from typing import Any

from tillproof.shop.file.source import Key, Source, strings_in

_ESCAPES = {"\b": "b", "\f": "f", "\n": "n", "\r": "r", "\t": "t"}
_NAMES = {"b": "backspace", "f": "form feed", "n": "line break", "r": "return", "t": "tab"}
# A command may well hold a line break, and a setting or a pattern a tab too.
_LOST_BACKSLASH = {
    "path": re.compile(r"[\b\f\n\r\t](?=\w)"),
    "command": re.compile(r"[\b\f]|(?<=[\w.}])[\r\t](?=\w)|(?<=\b[A-Z]:)\n(?=\w)"),
    "setting": re.compile(r"[\b\f]|(?:(?<=^[A-Za-z]:)|(?<=^\{data\})|(?<=^\{folder\}))[\n\r\t]"),
}
_FORMAT = re.compile(r"'[^']*'")
"""Only a POSIX shell has these quotes, and a tab within them is meant, as for printf."""
_INVISIBLE = re.compile("[\u00a0\u200b\u2060\ufeff]")
_QUOTED = re.compile(r""""[^"]*"|'[^']*'|--\s.*|#.*""")


def check_slips(table: dict[str, Any], source: Source) -> None:
    for key, text in strings_in(table):
        if text.isascii() and text.isprintable():
            continue
        kind = _kind_at(key)
        if kind and "\0" in text:
            raise source.mistake(key, "This holds a NUL character.", "Take it out.")
        if kind in _LOST_BACKSLASH:
            meant = _FORMAT.sub("", text) if kind == "command" else text
            _check_backslashes(key, meant, _LOST_BACKSLASH[kind], source)
        if found := _INVISIBLE.search(_syntax_of(text, kind, key)):
            message = f"This holds an invisible character, U+{ord(found[0]):04X}."
            raise source.mistake(key, message, "Retype it, with ordinary spaces.")


def _check_backslashes(key: Key, text: str, sign: re.Pattern[str], source: Source) -> None:
    """In "app\\tools" a Windows path has become `app`, a tab and `ools`."""
    for found in sign.finditer(text):
        letter = _ESCAPES[found[0]]
        rest = re.match(r"\w*", text[found.end() : found.end() + 40])
        if rest and (written := f"\\{letter}{rest[0]}") in source.text:
            message = f"In double quotes, the \\{letter} of {written} is a {_NAMES[letter]}."
            raise source.mistake(key, message, "Put text that has backslashes in 'single quotes'.")


def _syntax_of(text: str, kind: str | None, key: Key) -> str:
    """The part in which an invisible character cannot be meant."""
    if kind == "address":
        return text[:1] + text[-1:]
    # In a list of words, each is an argument as it stands.
    is_a_line = kind == "sql" or (kind == "command" and not isinstance(key[-1], int))
    return _QUOTED.sub("", text) if is_a_line else ""


def _kind_at(key: Key) -> str | None:
    match [part for part in key if isinstance(part, str)]:
        case ["variants", *_]:
            return None  # The one that is used has been merged into the rest.
        case ["shop", "env", _] | ["services", _, "env", _] | [*_, "save", _]:
            return "setting"
        case ["orders" | "stock", "database"]:
            return "setting"
        case ["shop" | "setup", "cwd" | "path" | "inputs"] | ["scenarios"] | ["hosts", "files", _]:
            return "path"
        case ["seed", "data" | "copy" | "link" | "protect", *_]:
            return "path"
        case ["mutants", "patch" | "root"] | ["mutants", "edits", "file"]:
            return "path"
        case ["shop", "start" | "workers"] | ["setup", "run"] | ["seed", "before_start"]:
            return "command"
        case ["services", _, "start" | "prepare" | "ready"] | ["orders" | "stock", "command"]:
            return "command"
        case ["actions" | "merchant" | "seed", _, "run"]:
            return "command"
        case ["orders" | "stock", "sql"]:
            return "sql"
        case ["shop", "url" | "ready" | "webhook"]:
            return "address"
        case [_, _, "get" | "post" | "put" | "patch" | "delete" | "goto"]:
            return "address"
    return None
