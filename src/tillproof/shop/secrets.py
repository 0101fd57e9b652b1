"""The secrets that a shop is given: in its file, by the user's variables, and in .env files."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from tillproof.core.secret_signs import is_kept_private, names_a_secret, secrets_in
from tillproof.shop.databases.address import settings_in
from tillproof.shop.file import ShopFile
from tillproof.shop.templates import MissingValueError, fill, names_in

_SECTIONS = {"shop", "setup", "services", "seed", "merchant", "buyer", "actions", "orders", "stock"}
# These say where a value is found, and hold none.
_POINTERS = ("save", "fields", "rows", "sql")
# What looks random here is more often the id of a product or of a way to ship.
_SENT = ("form", "json", "query", "value", "mongo")
_AN_EXAMPLE = re.compile(r"example|sample|template|dist")
_STANDS_IN = "\0"


def secrets_of(file: ShopFile) -> list[str]:
    borrowed = {name: os.environ.get(name, "") for name in file.borrowed}
    table = file.spec.model_dump(include=_SECTIONS, exclude_defaults=True, by_alias=True)
    written = [(name, _filled(text, borrowed)) for name, text in _settings(table, "")]
    settings = [*borrowed.items(), *written, *_in_settings_files(file)]
    found = [secret for name, value in settings for secret in secrets_in(name, value)]
    found += (value for name, value in borrowed.items() if is_kept_private(name, value))
    public = {file.spec.shop.name, *(str(value) for p in file.spec.products for _, value in p)}
    return [s for s in dict.fromkeys(found) if _STANDS_IN not in s and s not in public]


def _settings(value: Any, name: str, *, is_sent: bool = False) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, item in value.items():
            # What is typed in a browser is named by its field.
            named = " ".join(value["fill"]) if key == "value" and _is_typed(value) else key
            if key not in _POINTERS:
                yield from _settings(item, named, is_sent=is_sent or key in _SENT)
    elif isinstance(value, list | tuple):
        if not is_sent and len(value) > 1 and all(isinstance(word, str) for word in value):
            yield "", " ".join(value)  # The words of a command.
        for item in value:
            yield from _settings(item, name, is_sent=is_sent)
    elif isinstance(value, str) and (not is_sent or names_a_secret(name)):
        yield name, value


def _is_typed(step: dict[str, Any]) -> bool:
    return isinstance(step.get("fill"), list | tuple)


def _filled(text: str, borrowed: dict[str, str]) -> str:
    """What a run makes up later is not known yet, and is no secret of the user's."""
    values = dict.fromkeys(names_in(text), _STANDS_IN)
    with suppress(MissingValueError):
        return fill(text, values | {f"env.{name}": value for name, value in borrowed.items()})
    return ""


def _in_settings_files(file: ShopFile) -> Iterator[tuple[str, str]]:
    spec = file.spec
    places = {".", spec.shop.cwd, *spec.seed.copies.values(), spec.setup.cwd if spec.setup else "."}
    paths: set[Path] = set()
    for place in places:
        with suppress(OSError, ValueError):
            folder = file.folder / place.replace("{folder}", ".")
            paths |= {path for depth in ("", "*/") for path in folder.glob(f"{depth}.env*")}
    for path in sorted(paths):
        if os.path.isfile(path) and not _AN_EXAMPLE.search(path.name):  # noqa: PTH113
            yield from settings_in(path).items()
