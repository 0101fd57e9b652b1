"""Reads a shop file, and turns whatever is wrong with it into one clear error."""

import re
import tomllib
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from tillproof.core.errors import ShopFileError, suggest
from tillproof.shop.file.consistency import check_consistency
from tillproof.shop.file.placeholders import Vocabulary, check_placeholders
from tillproof.shop.file.schema import FORMAT, Spec
from tillproof.shop.file.shop_file import ShopFile
from tillproof.shop.file.source import Key, Source

FILE_NAME = "tillproof.toml"

_TOML_PLACE = re.compile(r"(?P<what>.*) \(at (?:line (?P<line>\d+), column \d+|end of document)\)")
_SHAPES: dict[type, str] = {dict: "A table", list: "A list"}
_EXPECTED = {
    "string_type": "text in quotes",
    "int_type": "a whole number",
    "int_parsing": "a whole number",
    "int_from_float": "a whole number",
    "float_type": "a number",
    "float_parsing": "a number",
    "bool_type": "true or false",
    "bool_parsing": "true or false",
    "dict_type": "a table, such as { name = ... }",
    "model_type": "a table, such as { name = ... }",
    "list_type": "a list, such as [ ... ]",
    "tuple_type": "a list, such as [ ... ]",
}


def load(path: Path, vocabulary: Vocabulary, variant: str | None = None) -> ShopFile:
    """`path` is a shop file or its folder."""
    path = path / FILE_NAME if path.is_dir() else path
    return loads(read(path), path, vocabulary, variant)


def loads(text: str, path: Path, vocabulary: Vocabulary, variant: str | None = None) -> ShopFile:
    """The shop file that `text` would be if it were at `path`."""
    source = Source(str(path), text)
    table = parse(source)
    _check_format(table, source)
    if variant is not None:
        source = replace(source, variant=variant)
        table = _merged(table, _changes_of(variant, table, source))
    try:
        spec = Spec.model_validate(table)
    except ValidationError as error:
        raise first_mistake(error, source) from None
    borrowed = check_placeholders(spec, table, source, vocabulary)
    file = ShopFile(spec, source, path.absolute(), borrowed)
    check_consistency(file)
    return file


def _changes_of(variant: str, table: dict[str, Any], source: Source) -> dict[str, Any]:
    variants = table.get("variants")
    if not isinstance(variants, dict) or variant not in variants:
        known = suggest(variant, variants) if isinstance(variants, dict) and variants else ""
        hint = known or f"Add a table [variants.{variant}]."
        raise ShopFileError(f"{source.name} has no variant {variant!r}.", hint)
    if not isinstance(changes := variants[variant], dict):
        raise source.mistake(("variants", variant), "A variant is a table.", "Put its keys in one.")
    return changes


def _merged(base: Any, changes: Any) -> Any:
    """Tables are merged key by key. Anything else, a list too, is replaced."""
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    return base | {key: _merged(base.get(key), value) for key, value in changes.items()}


def read(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        hint = f"Give the path of a {FILE_NAME} or of its folder; the manual has a page on it."
        raise ShopFileError(f"There is no shop file at {path}.", hint) from None
    except OSError as error:
        raise ShopFileError(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        message = f"{path}, line {line}: This is not UTF-8 text."
        raise ShopFileError(message, "Save the file as UTF-8, as TOML demands.") from None


def parse(source: Source) -> dict[str, Any]:
    try:
        return tomllib.loads(source.text, parse_float=Decimal)
    except tomllib.TOMLDecodeError as error:
        lines = source.text.rstrip("\n").split("\n")
        found = _TOML_PLACE.fullmatch(str(error))
        line = min(int(found["line"]), len(lines)) if found and found["line"] else len(lines)
        what = found["what"] if found else str(error)
        raise ShopFileError(
            f"{source.name}, line {line}: This is not valid TOML: {what}.",
            _toml_hint(what, lines[line - 1]),
        ) from None
    except RecursionError:
        raise ShopFileError(f"{source.name} is nested too deeply.", "Flatten it.") from None


def _toml_hint(what: str, line: str) -> str:
    if re.search("[\u2018\u2019\u201c\u201d]", line):
        return "Replace the curly quotes with straight ones."
    if re.search("[\u00a0\u200b\ufeff]", line):
        return "The line holds an invisible character, such as a non-breaking space: retype it."
    if "overwrite" in what or "twice" in what:
        return "This key or table is given twice; keep one."
    if "\\" in line:
        return "Put text that has backslashes in 'single quotes'."
    if re.search(r"=\s*[0-9]+,[0-9]+\s*$", line):
        return 'Write amounts with a point, as in "19.99".'
    return "Look for a missing quote, comma or bracket on this line or the one before."


def _check_format(table: dict[str, Any], source: Source) -> None:
    if "format" not in table:
        if table.keys() <= set(Spec.key_names()):
            raise source.mistake(("format",), "This is missing.", f"Begin with format = {FORMAT}.")
    elif str(table["format"]) != str(FORMAT):
        raise source.mistake(
            ("format",),
            f"This version of tillproof does not know format {table['format']}.",
            f"Write format = {FORMAT}, or upgrade tillproof.",
        )


def first_mistake(error: ValidationError, source: Source, under: Key = ()) -> ShopFileError:
    first = error.errors()[0]
    # A value that fits no side of a union is reported under the name of the first side.
    key = (*under, *(part for part in first["loc"] if part not in ("str", "int")))
    kind = first["type"]
    if kind == "value_error":
        message, hint, *inner = first["ctx"]["error"].args
        return source.mistake((*key, *inner), message, hint)
    if kind == "missing":
        return source.mistake(key, "This is missing.", f"Add {key[-1]}.")
    if kind in ("too_short", "string_too_short"):
        return source.mistake(key, "This is empty.", "Give it at least one value.")
    wanted = _EXPECTED.get(kind) or first["msg"].removeprefix("Input should be ")
    given = first["input"]
    shown = _SHAPES.get(type(given)) or f"The value {str(given)!r}"
    return source.mistake(key, f"{shown} does not fit here.", f"It must be {wanted}.")
