"""Placeholders such as `{buyer.email}`, filled in so that each value stays text where it lands."""

import re
import shlex
import sys
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple
from urllib.parse import quote

Values = Mapping[str, object]

EACH_LINE = "each_line"
"""In a JSON list, `{ each_line = ... }` stands for one element for each line of the basket."""

_MOST_DIGITS = 100
_NAME = r"[A-Za-z_][\w.-]*"
# `{{name}}` is a literal `{name}`, and `${NAME}` is the shell's.
_PLACEHOLDER = re.compile(
    rf"\{{(?P<literal>\{{{_NAME}\}})\}}|(?<!\$)\{{(?P<name>{_NAME})(?::(?P<form>str|int|number|raw))?\}}"
)


class MissingValueError(Exception):
    """A placeholder has no usable value at this point. The argument says which, and why."""


class _Slot(NamedTuple):
    written: str
    name: str
    form: str | None
    start: int
    after: str
    """The plain text up to the next placeholder."""


@lru_cache(maxsize=4096)
def _parsed(text: str) -> tuple[str, tuple[_Slot, ...]]:
    """The plain text that a template starts with, and its placeholders."""
    plain: list[list[str]] = [[]]
    matches, end = [], 0
    for match in _PLACEHOLDER.finditer(text):
        plain[-1] += [text[end : match.start()], match["literal"] or ""]
        end = match.end()
        if match["name"]:
            matches.append(match)
            plain.append([])
    plain[-1].append(text[end:])
    first, *others = map("".join, plain)
    pairs = zip(matches, others, strict=True)
    return first, tuple(_Slot(m[0], m["name"], m["form"], m.start(), after) for m, after in pairs)


def names_in(text: str) -> list[str]:
    return [slot.name for slot in _parsed(text)[1]] if "{" in text else []


def numbers_in(text: str) -> list[tuple[str, str]]:
    """The placeholders that must be numbers: each one's name, and how it is written."""
    return [(s.name, s.written) for s in _parsed(text)[1] if s.form in ("int", "number")]


def as_text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def fill(text: str, values: Values, encode: Callable[[str, str], str] | None = None) -> str:
    """`encode` is given each value and the part of the template that stands before it."""
    if "{" not in text:
        return text
    filled, slots = _parsed(text)
    for slot in slots:
        value = as_text(_value(slot, values))
        if encode and slot.form != "raw":
            value = encode(value, text[: slot.start])
        filled += value + slot.after
    return filled


def fill_known(text: str, values: Values) -> str:
    """Leaves out each placeholder that has no value yet."""
    filled, slots = _parsed(text)
    return filled + "".join(as_text(values.get(slot.name, "")) + slot.after for slot in slots)


def fill_url(text: str, values: Values) -> str:
    """A placeholder at the very start is an address. Any other is one piece of it."""
    return fill(text, values, _quote_for_url)


def fill_command(command: str | Sequence[str], values: Values) -> str | list[str]:
    filled = (
        fill(command, values, _quote_for_shell)
        if isinstance(command, str)
        else [fill(word, values) for word in command]
    )
    if "\0" in "".join(filled):
        raise MissingValueError("A value holds a NUL character, which no command can be given")
    return filled


def fill_json(template: Any, values: Values, lines: Sequence[Values] = ()) -> Any:
    """A string that is one placeholder takes the value's own type."""
    if isinstance(template, dict):
        return {fill(key, values): fill_json(item, values, lines) for key, item in template.items()}
    if isinstance(template, list):
        filled = []
        for item in template:
            if isinstance(item, dict) and set(item) == {EACH_LINE}:
                filled += [fill_json(item[EACH_LINE], {**values, **line}) for line in lines]
            else:
                filled.append(fill_json(item, values, lines))
        return filled
    if isinstance(template, str) and "{" in template:
        slots = _parsed(template)[1]
        is_whole = slots and slots[0].written == template
        return _value(slots[0], values) if is_whole else fill(template, values)
    return template


def _value(slot: _Slot, values: Values) -> object:
    if slot.name not in values:
        raise MissingValueError(f"{{{slot.name}}} has no value yet")
    value = values[slot.name]
    if slot.form == "int":
        if not re.fullmatch(rf"-?[0-9]{{1,{_MOST_DIGITS}}}(\.0*)?", as_text(value)):
            raise MissingValueError(f"{slot.written} is not a whole number")
        return int(Decimal(as_text(value)))
    if slot.form == "number":
        if not re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", as_text(value)):
            raise MissingValueError(f"{slot.written} is not a number")
        return Decimal(as_text(value))
    return as_text(value) if slot.form else value


def _quote_for_url(value: str, before: str) -> str:
    return quote(value, safe="") if before else value


def _quote_for_shell(value: str, before: str) -> str:
    if sys.platform == "win32":
        return _quote_for_cmd(value, is_inside=before.count('"') % 2 == 1)
    # The template may have opened a quote of its own: step out of it, and back in.
    opened = _open_quote(before)
    return f"{opened}{shlex.quote(value)}{opened}"


def _quote_for_cmd(value: str, *, is_inside: bool) -> str:
    """Within quotes cmd.exe acts only on a quote, a percent sign and the end of a line."""
    if re.fullmatch(r"[\w@+:./\\-]+", value):
        return value
    value = re.sub(r'(\\+)(?=["%]|$)', r"\1\1", re.sub(r"[\r\n]+", " ", value))
    value = value.replace('"', '""').replace("%", '"^%"')
    return value if is_inside else f'"{value}"'


def _open_quote(text: str) -> str:
    opened, escaped = "", False
    for character in text:
        if escaped:
            escaped = False
        elif character == "\\" and opened != "'":
            escaped = True
        elif character in "'\"" and opened in ("", character):
            opened = "" if opened else character
    return opened
