"""The text of a shop file, for pointing at the line of a key."""

import re
import tomllib
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from tillproof.core.errors import ShopFileError
from tillproof.core.redaction import Redactor
from tillproof.core.secret_signs import is_random

Key = tuple[str | int, ...]

# Closing what is open lets the top of a file parse, even in the middle of a list or a string.
_CLOSINGS = ("", "\n]", '"""', "'''", "\n]}", "\n]}]")
_MAY_HOLD_SECRETS = frozenset({"env", "headers", "form", "json", "access", "password"})
_MOST_CHARACTERS_SEARCHED = 200_000
_MOST_LINES_LEFT_OPEN = 100


@dataclass(frozen=True)
class Source:
    name: str
    text: str
    variant: str | None = None

    def place(self, key: Key) -> str:
        """Such as `tillproof.toml, line 12, shop.ready`."""
        if self.variant and key:
            table, in_variant = _whole(self.text), ("variants", self.variant, *key)
            if _depth(table, in_variant) - 2 >= max(_depth(table, key), 1):
                key = in_variant
        written = "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in key).lstrip(".")
        line = _line_of(self.text, key)
        return ", ".join(filter(None, (self.name, f"line {line}" if line else "", written)))

    def mistake(self, key: Key, message: str, hint: str = "", output: str = "") -> ShopFileError:
        redact = Redactor()
        if _MAY_HOLD_SECRETS.intersection(key):  # The message may quote the value.
            redact.add(filter(is_random, re.findall(r"[\w+=-]+", message)))
        return ShopFileError(f"{self.place(key)}: {redact(message)}", hint, output)


def strings_in(value: Any, key: Key = ()) -> Iterator[tuple[Key, str]]:
    """Every text in a table, and every name of a key, each with its place."""
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, dict):
        for name, item in value.items():
            yield (*key, name), name
            yield from strings_in(item, (*key, name))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from strings_in(item, (*key, index))


@lru_cache(maxsize=256)
def _line_of(text: str, key: Key) -> int | None:
    """The first line by which the file holds the key, or as much of it as it has."""
    if not (wanted := _depth(_whole(text), key)):
        return None
    lines = text[:_MOST_CHARACTERS_SEARCHED].split("\n")

    def holding(least: int) -> int | None:
        """The shortest top of the file that parses, from so many lines on, if it has the key."""
        for count in range(least, min(least + _MOST_LINES_LEFT_OPEN, len(lines) + 1)):
            if (top := _parse("\n".join(lines[:count]) + "\n")) is not None:
                return count if _depth(top, key) == wanted else None
        return None

    return holding(bisect_left(range(len(lines) + 1), True, 1, key=lambda n: bool(holding(n))))


@lru_cache(maxsize=2)
def _whole(text: str) -> Any:
    return _parse(text)


def _parse(text: str) -> Any:
    for closing in _CLOSINGS:
        try:
            return tomllib.loads(text + closing)
        except tomllib.TOMLDecodeError:
            continue
    return None


def _depth(value: Any, key: Key) -> int:
    depth = 0
    for part in key:
        members = dict(enumerate(value)) if isinstance(value, list) else value
        if isinstance(members, dict) and part in members:
            value = members[part]
        elif part != 0 or isinstance(value, list):  # A single value stands for a list of one.
            break
        depth += 1
    return depth
