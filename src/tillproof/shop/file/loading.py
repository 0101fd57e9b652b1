"""Reads a shop file, and turns whatever is wrong with it into one clear error."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from tillproof.core.errors import ShopFileError, suggest
from tillproof.shop.file.consistency import check_consistency
from tillproof.shop.file.placeholders import Vocabulary, check_placeholders
from tillproof.shop.file.schema import FORMAT, Spec
from tillproof.shop.file.shop_file import ShopFile
from tillproof.shop.file.slips import check_slips
from tillproof.shop.file.source import Key, Source
from tillproof.shop.file.syntax import parse
from tillproof.system import user_files

__all__ = ["FILE_NAME", "first_mistake", "load", "loads", "parse", "read"]

FILE_NAME = "tillproof.toml"
LARGEST_FILE_BYTES = 10 * user_files.MB

_WHERE = f"Give the path of a {FILE_NAME} or of its folder. tillproof init drafts one."
_SHAPES: dict[type, str] = {dict: "A table", list: "A list"}
_EXPECTED = {
    "string_type": "text in quotes",
    "int_type": "a whole number",
    "int_parsing": "a whole number",
    "int_from_float": "a whole number",
    "int_parsing_size": "a smaller number",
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
    if path.parts[:1] in (("http:",), ("https:",)) and not os.path.lexists(path):
        hint = f"{_WHERE} For a live shop, tillproof discover takes an address."
        raise ShopFileError("This is a web address, and a shop file is needed.", hint)
    path = path / FILE_NAME if os.path.isdir(path) else path  # noqa: PTH112 (Path's raises)
    return loads(read(path), path, vocabulary, variant)


def loads(text: str, path: Path, vocabulary: Vocabulary, variant: str | None = None) -> ShopFile:
    """The shop file that `text` would be if it were at `path`."""
    source = Source(str(path), text)
    table = parse(source)
    if not table:
        raise ShopFileError(f"{path} is empty.", "tillproof init drafts a shop file.")
    if "steps" in table and "shop" not in table:
        raise ShopFileError(f"{path} is a path, not a shop file.", "Run tillproof check on it.")
    _check_format(table, source)
    if variant is not None:
        source = replace(source, variant=variant)
        table = _merged(table, _changes_of(variant, table, source))
    try:
        spec = Spec.model_validate(table)
    except ValidationError as error:
        raise first_mistake(error, source) from None
    check_slips(table, source)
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


def read(path: Path, kind: str = "shop file", hint: str = _WHERE) -> str:
    """The text of any of a user's TOML files. `hint` is for one that is not there."""
    try:
        return user_files.read_text(path, LARGEST_FILE_BYTES)
    except user_files.Missing as error:
        raise ShopFileError(f"There is no {kind} at {path}.", error.hint or hint) from None
    except user_files.Unreadable as error:
        raise ShopFileError(error.message, error.hint) from None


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
    if kind == "too_long":
        message = f"This has {first['ctx']['actual_length'] or 'too many'} entries."
        return source.mistake(key, message, f"The limit is {first['ctx']['max_length']:,}.")
    wanted = _EXPECTED.get(kind) or first["msg"].removeprefix("Input should be ")
    given = first["input"]
    shown = _SHAPES.get(type(given)) or f"The value {str(given)[:200]!r}"
    return source.mistake(key, f"{shown} does not fit here.", f"It must be {wanted}.")
