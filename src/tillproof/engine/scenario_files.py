"""The user's own scenarios, in files of the catalogue's form."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import tomlkit
from pydantic import ValidationError

from tillproof.core.errors import ShopFileError, suggest
from tillproof.core.faults import Fault
from tillproof.scenarios import Move, Scenario, catalogue
from tillproof.scenarios.model import KEYS
from tillproof.shop.file import ShopFile
from tillproof.shop.file.loading import first_mistake, parse, read
from tillproof.shop.file.source import Key, Source

MOST_IN_A_STEP = 10**20
"""Past 64 bits, for a scenario that tries to overflow a shop's numbers."""
MOST_STEPS = 1000

# An id names a folder of the run, and is typed on a command line.
_ID = re.compile(r"[a-z0-9][a-z0-9_-]{0,79}")
_NEEDS_A_PAYMENT = ("approve", "cancel", "finish", "plant", "seek-way-back", "retry")
_HAVE_OUTCOMES = ("capture", "authorize", "refund")
_PARTS: dict[str | int, type[Move | Fault]] = {"steps": Move, "faults": Fault}


def scenarios_of(file: ShopFile | None, more: Sequence[Path] = ()) -> list[Scenario]:
    """The catalogue, then the files that the shop file lists, then `more`."""
    scenarios = catalogue(file.pricing if file else None)
    homes = {scenario.id: "the catalogue" for scenario in scenarios}
    paths = {path.resolve(): path for path in (*(listed_files(file) if file else ()), *more)}
    for path in paths.values():
        source = _source(path)
        for index, scenario in enumerate(_scenarios_in(source)):
            if scenario.id in homes:
                message = f"There is a scenario {scenario.id!r} in {homes[scenario.id]} already."
                raise source.mistake(("scenario", index, "id"), message, "Give it another id.")
            homes[scenario.id] = source.name
            if file:
                _check_products(scenario, file, source, ("scenario", index))
            scenarios.append(scenario)
    return scenarios


def listed_files(file: ShopFile) -> Iterator[Path]:
    for index, name in enumerate(file.spec.scenarios):
        if not os.path.isfile(path := file.folder / name):  # noqa: PTH113 (Path's raises)
            hint = "Name a file, relative to the shop file's folder."
            raise file.source.mistake(("scenarios", index), f"There is no file {path}.", hint)
        yield path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def ids_in(path: Path) -> set[str]:
    return {scenario.id for scenario in _scenarios_in(_source(path))}


def as_toml(scenario: Scenario) -> str:
    table = tomlkit.table()
    written = scenario.model_dump(mode="json", exclude_defaults=True)
    for key in sorted(written, key=lambda key: (key in _PARTS, key == "steps")):
        if key in _PARTS:
            table[key] = tomlkit.array().multiline(True)
            for part in written[key]:
                inline = tomlkit.inline_table()
                inline.update(part)
                table[key].append(part["do"] if part.keys() == {"do"} else inline)
        else:
            table[key] = written[key]
    return f"[[scenario]]\n{table.as_string()}"


def _source(path: Path) -> Source:
    return Source(str(path), read(path, "scenario file", "Check the path."))


def _scenarios_in(source: Source) -> Iterator[Scenario]:
    document, form = parse(source), "Begin each scenario with a line [[scenario]]."
    for key in sorted(document.keys() - {"scenario"}):
        raise source.mistake((key,), "A scenario file has no such key.", form)
    if not isinstance(tables := document.get("scenario", []), list):
        raise source.mistake(("scenario",), "This must be a list of tables.", form)
    for index, table in enumerate(tables):
        place = ("scenario", index)
        try:
            scenario = Scenario.model_validate(table)
        except ValidationError as error:
            raise _mistake(error, source, place) from None
        _check_story(scenario, source, place)
        yield scenario


def _mistake(error: ValidationError, source: Source, place: Key) -> ShopFileError:
    # A misspelt key also leaves the right one missing, and is the better clue.
    found: Any = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    inner, kind = found["loc"], found["type"]
    key = (*place, *inner[:3])
    if kind == "extra_forbidden":
        known = _PARTS[inner[0]].model_fields if len(inner) > 1 else Scenario.model_fields
        return source.mistake(key, "There is no such key.", suggest(inner[-1], known))
    if kind in ("literal_error", "enum") and isinstance(found["input"], str):
        choices = re.findall("'(.*?)'", found["ctx"]["expected"])
        return source.mistake(
            key, f"It cannot be {found['input']!r}.", suggest(found["input"], choices)
        )
    if kind == "value_error":
        message = f"This cannot be played: {found['ctx']['error']}."
        return source.mistake(key, message, "The manual's page on exploring has the whole form.")
    if "occurrence" in inner:
        return source.mistake(key, "This does not fit here.", 'It must be 1 or more, or "always".')
    return first_mistake(error, source, place)


def _check_story(scenario: Scenario, source: Source, place: Key) -> None:
    """A step with nothing to act on would pass without having shown anything."""
    if not _ID.fullmatch(scenario.id):
        hint = "Use up to 80 small letters, digits, - and _, starting with a letter or digit."
        raise source.mistake((*place, "id"), f"{scenario.id!r} cannot be an id.", hint)
    for key, count in (("steps", len(scenario.steps)), ("faults", len(scenario.faults))):
        if count > MOST_STEPS:
            hint = f"The limit is {MOST_STEPS:,}. Split the scenario."
            raise source.mistake((*place, key), f"There are {count:,} {key}.", hint)
    checked_out = set()
    for index, move in enumerate(scenario.steps):
        trouble = None
        keys = ("do", "buyer", *KEYS.get(move.do, ()))
        for key in sorted(move.model_fields_set - set(keys)):
            hint = f"It takes {', '.join(keys[1:])}."
            raise source.mistake((*place, "steps", index, key), f"{move.do} has no such key.", hint)
        if abs(move.quantity or 0) > MOST_IN_A_STEP:
            trouble = "This quantity is too large.", f"The limit is {MOST_IN_A_STEP:,}."
        elif move.do == "checkout":
            checked_out.add(move.buyer)
        elif move.do == "restock" and checked_out:
            trouble = "The stock is counted from here.", "Put it before the first checkout."
        elif move.abroad and sum(each.do == "approve" for each in scenario.steps) > 1:
            trouble = "A scenario has one zone of prices.", "Make this its only approval."
        elif move.do in _NEEDS_A_PAYMENT:
            for buyer in filter(None, {move.buyer, move.beside} - checked_out):
                trouble = f"The buyer {buyer!r} has no payment yet.", "Put a checkout before it."
        if trouble:
            raise source.mistake((*place, "steps", index), *trouble)
    for index, fault in enumerate(scenario.faults):
        if fault.outcome and fault.operation not in _HAVE_OUTCOMES:
            message, hint = f"A {fault.operation} call has no outcome.", "Give it another effect."
            raise source.mistake((*place, "faults", index, "outcome"), message, hint)
    if not scenario.steps:
        raise source.mistake((*place, "steps"), "This is empty.", "Give it at least one step.")


def _check_products(scenario: Scenario, file: ShopFile, source: Source, place: Key) -> None:
    for index, move in enumerate(scenario.steps):
        if move.sku is not None and move.sku not in file.pricing.prices:
            message = f"The shop file lists no product {move.sku!r}."
            hint = suggest(move.sku, file.pricing.prices)
            raise source.mistake((*place, "steps", index, "sku"), message, hint)
