"""Finds the tags of a template language in a page."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum, auto


class Role(Enum):
    COMMENT = auto()
    STATEMENT = auto()
    OUTPUT = auto()


@dataclass(frozen=True)
class Tag:
    start: int
    end: int
    role: Role
    code_start: int
    code: str
    grammar: str = ""
    """That of its code, if the scanner knows the language."""


Closer = Callable[[str, int], tuple[int, int] | None]
"""From the text and the end of an opener, to the end of the code and the end of the tag."""


@dataclass(frozen=True)
class Delimiter:
    opener: str
    """A pattern with no groups of its own."""
    closer: str | Closer
    role: Role | None
    """None for text that holds no tags."""
    grammar: str = ""
    prints: re.Pattern[str] | None = None
    """Makes a statement an output, if its code starts so."""
    states: re.Pattern[str] | None = None
    """Makes an output a statement."""


class Dialect:
    def __init__(self, *delimiters: Delimiter) -> None:
        self.delimiters = delimiters
        openers = "|".join(f"({each.opener})" for each in delimiters)
        # One look at the first character spares trying every opener at every position.
        self._openers = rf"(?=[{{<@\[$#!]|\A)(?:{openers})"

    def tags(self, text: str) -> Iterator[Tag]:
        openers, position = re.compile(self._openers), 0
        # Each search for a missing closer reads to the end of the file.
        misses = dict.fromkeys(range(len(self.delimiters)), 0)
        while opener := openers.search(text, position):
            number, position = (opener.lastindex or 1) - 1, opener.end()
            delimiter = self.delimiters[number]
            ends = _close(delimiter.closer, text, position) if misses[number] < 20 else None
            if ends is None:
                misses[number] += 1
                continue
            code = text[position : ends[0]]
            if role := _role(delimiter, code):
                yield Tag(opener.start(), ends[1], role, position, code, delimiter.grammar)
            position = ends[1]


def _close(closer: str | Closer, text: str, start: int) -> tuple[int, int] | None:
    if not isinstance(closer, str):
        return closer(text, start)
    end = text.find(closer, start)
    return None if end < 0 else (end, end + len(closer))


def _role(delimiter: Delimiter, code: str) -> Role | None:
    if delimiter.prints and delimiter.prints.match(code):
        return Role.OUTPUT
    if delimiter.states and delimiter.states.match(code):
        return Role.STATEMENT
    return delimiter.role


STRING = r""""(?>(?:[^"\\\n]++|\\.)*)"|'(?>(?:[^'\\\n]++|\\.)*)'"""
_BRACKET = re.compile(rf"{STRING}|([(\[{{])|([)\]}}])")


def bracket_end(text: str, start: int) -> int | None:
    """Just past the bracket that closes the one before `start`."""
    depth = 1
    for match in _BRACKET.finditer(text, start):
        depth += bool(match[1]) - bool(match[2])
        if depth == 0:
            return match.end()
    return None


def balanced(text: str, start: int) -> tuple[int, int] | None:
    end = bracket_end(text, start)
    return None if end is None else (end - 1, end)


def at_once(text: str, start: int) -> tuple[int, int]:
    return start, start


def up_to(pattern: str) -> Closer:
    def close(text: str, start: int) -> tuple[int, int] | None:
        match = re.compile(pattern).search(text, start)
        return match.span() if match else None

    return close
