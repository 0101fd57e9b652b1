"""From TOML text to its tables, within bounds, or to the likely cause of its mistake."""

import re
import tomllib
from decimal import Decimal
from typing import Any

from tillproof.core.errors import ShopFileError
from tillproof.shop.file.source import Key, Source

DEEPEST = 100
MOST_DIGITS = 100

_PLACE = re.compile(r"(?P<what>.*) \(at (?:line (?P<line>\d+), column \d+|end of document)\)", re.S)
_NAME = r"""(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')"""
# tomllib's time and memory grow with the square of a key's parts, so it must not see these.
_ENDLESS_KEY = re.compile(
    rf"(?:^|[{{,])[ \t\[]*+(?:{_NAME}[ \t]*+\.[ \t]*+){{{DEEPEST}}}", re.M | re.A
)
_QUOTED = re.compile(r"""(?<!\w)(?:"[^"]*"|'[^']*')""")
_FLATTEN = f"The limit is {DEEPEST} levels of tables and lists."
_SHORTEN = f"The limit is {MOST_DIGITS} digits. Put it in quotes if it is text."
# Each is looked for in the line without its quoted text, and the first that is found is given.
_SLIPS = {
    "[\u2018\u2019\u201a\u201c-\u201e«»]": "Replace the curly quotes with straight ones.",
    r"[^\S \t]|[\u00ad\u200b-\u200f\u2060\ufeff]": (
        "The line holds an invisible character, such as a non-breaking space: retype it."
    ),
    r"^(<{7}|={7}|>{7})": "This is the mark of a merge conflict: settle it.",
    r"\\": "Put text that has backslashes in 'single quotes'.",
    r"^\s*(//|;|/\*)": "A comment starts with #.",
    r"=\s*[0-9][0-9.]*,[0-9]+\s*($|[,}#])": 'Write amounts with a point, as in "19.99".',
    r"=\s*(True|False|TRUE|FALSE)\b": "Write true or false, in small letters.",
    r"(^|[{,])\s*[\w-]*\s*:\s": "Write key = value, with = in place of the colon.",
    r"=\s*((?!true\b|false\b)[^\s\d\[{\"'+-]|0\d|\{[\w.]+\})": 'Put text in quotes, as in "EUR".',
    r"\{[^}]*$": "A { table } must end on its own line, or be written as a [table].",
}


def parse(source: Source) -> dict[str, Any]:
    if found := _ENDLESS_KEY.search(source.text):
        line = source.text.count("\n", 0, found.end()) + 1
        raise ShopFileError(f"{source.name}, line {line}: This is nested too deeply.", _FLATTEN)
    try:
        table = tomllib.loads(source.text, parse_float=Decimal)
    except tomllib.TOMLDecodeError as error:
        raise _not_toml(source, str(error)) from None
    except RecursionError:
        raise ShopFileError(f"{source.name} is nested too deeply.", _FLATTEN) from None
    except (ValueError, ArithmeticError):
        raise ShopFileError(f"{source.name} holds a number that is too long.", _SHORTEN) from None
    _check_bounds(table, (), source)
    return table


def _check_bounds(value: object, key: Key, source: Source) -> None:
    if isinstance(value, dict | list):
        if len(key) > DEEPEST:
            raise source.mistake(key[:2], "This is nested too deeply.", _FLATTEN)
        for part, inner in value.items() if isinstance(value, dict) else enumerate(value):
            _check_bounds(inner, (*key, part), source)
    elif isinstance(value, Decimal) and not value.is_finite():
        raise source.mistake(key, f"{value} is not a number that can be used.", "Write digits.")
    elif _is_too_long(value):
        raise source.mistake(key, "This number is too long.", _SHORTEN)


def _is_too_long(value: object) -> bool:
    if isinstance(value, Decimal):
        return abs(value.adjusted()) >= MOST_DIGITS
    return isinstance(value, int) and abs(value) >= 10**MOST_DIGITS


def _not_toml(source: Source, said: str) -> ShopFileError:
    lines = source.text.rstrip("\n").split("\n")
    found = _PLACE.fullmatch(said)
    line = min(int(found["line"]), len(lines)) if found and found["line"] else len(lines)
    what = found["what"] if found else said
    message = f"{source.name}, line {line}: This is not valid TOML: {what[:200]}."
    return ShopFileError(message, _hint(what, lines[line - 1][:2000]))


def _hint(what: str, line: str) -> str:
    if "overwrite" in what or "twice" in what:
        return "This key or table is given twice; keep one."
    bare = _QUOTED.sub('""', line).partition("#")[0]
    slip = next((hint for sign, hint in _SLIPS.items() if re.search(sign, bare)), None)
    if "\\" in line and (not slip or re.search("escape|hex", what, re.I)):
        return _SLIPS[r"\\"]
    return slip or "Look for a missing quote, comma or bracket on this line or the one before."
