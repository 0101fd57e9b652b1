"""A shop file in the making, and its text."""

import re
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tillproof.learn.path import literal as literal
from tillproof.providers import default_provider
from tillproof.shop.file import ShopFile
from tillproof.shop.file.gaps import GAP as GAP
from tillproof.shop.file.loading import loads
from tillproof.shop.file.placeholders import Vocabulary
from tillproof.shop.file.schema import FORMAT, Step
from tillproof.shop.file.writing import toml_key, toml_value

Place = tuple[str, str]
"""A table and one of its keys. The top of the file is the table ""."""

_ORDER = (
    "",
    "shop",
    "shop.env",
    "setup",
    "services",
    "seed",
    "hosts",
    "buyer",
    "actions",
    "orders",
)
_HEADING = """\
# Written by tillproof init. It runs a copy of the shop and its data, and never the originals.
# Declare tax and shipping, and add refunds, stock or a clean-up job, to have more of it proved.
"""
_WIDEST = 100
# What lets the file load before the shop has been bought from.
_UNKNOWN: dict[Place, object] = {
    ("", "products"): [{"sku": GAP, "price": "1.00"}],
    ("shop", "currency"): "USD",
    ("actions", "add"): [Step(goto="/")],
    ("actions", "checkout"): [Step(goto="/")],
    ("orders", "paid"): [GAP],
}


@dataclass
class Draft:
    path: Path
    tables: dict[str, dict[str, Any]] = field(default_factory=dict)
    remarks: dict[Place, str] = field(default_factory=dict)
    gaps: dict[Place, str] = field(default_factory=dict)
    borrowed: dict[str, str] = field(default_factory=dict)
    """Secrets that the file leaves in the environment."""

    def __getitem__(self, table: str) -> dict[str, Any]:
        return self.tables.setdefault(table, {})

    def __setitem__(self, table: str, keys: dict[str, Any]) -> None:
        self.tables[table] = keys

    def extend(self, table: str, key: str, *values: object) -> None:
        listed = self[table].setdefault(key, [])
        listed += [value for value in values if value not in listed]

    def file(self) -> ShopFile:
        provider = default_provider()
        vocabulary = Vocabulary(provider.placeholders, provider.payment_placeholders)
        return loads(self.text(), self.path, vocabulary)

    def text(self) -> str:
        tables = {name: dict(table) for name, table in self.tables.items()}
        tables[""] = {"format": FORMAT, **tables.get("", {})}
        if not {"sql", "mongo", "command"} & self["orders"].keys():
            tables.setdefault("orders", {})["command"] = ["{python}", "-c", "print('[]')"]
        for (table, key), value in _UNKNOWN.items():
            tables.setdefault(table, {}).setdefault(key, value)
        for table, key in self.gaps:
            tables.setdefault(table, {}).setdefault(key, None)
        parts = (self._table(name, tables[name]) for name in sorted(tables, key=_rank))
        return _HEADING + "\n".join(filter(None, parts))

    def open_lines(self) -> list[tuple[int, str, str]]:
        """The line, key and explanation of each gap. The cause of the others comes first."""
        lines, found = self.text().split("\n"), []
        for (table, key), why in self.gaps.items():
            start = lines.index(f"[{table}]") if table else 0
            own = (f"{toml_key(key)} = ", f"# {toml_key(key)} = ")
            number = next(n for n in range(start, len(lines)) if lines[n].startswith(own))
            found.append((number + 1, f"{table}.{key}".lstrip("."), why))
        return found

    def _table(self, name: str, table: Mapping[str, object]) -> str:
        lines = [f"[{name}]"] if name else []
        for key, value in table.items():
            gap, remark = self.gaps.get((name, key)), self.remarks.get((name, key))
            lines += _comment(f"{GAP}: {gap}" if gap else remark or "")
            lines.append(f"# {toml_key(key)} = ..." if value is None else _pair(key, value))
        return "".join(f"{line}\n" for line in lines) if table else ""


def _rank(table: str) -> int:
    return _ORDER.index(table if table in _ORDER else table.partition(".")[0])


def _comment(text: str) -> list[str]:
    printable = "".join(c if c.isprintable() else " " for c in text)
    lines = textwrap.wrap(printable, _WIDEST - 2, break_long_words=False, break_on_hyphens=False)
    return [f"# {line}" for line in lines]


def _pair(key: str, value: object) -> str:
    line = f"{toml_key(key)} = {_inline(value)}"
    if isinstance(value, str) and "\n" in value and not re.search(r"'''|[^\n -~]|'$", value):
        return f"{toml_key(key)} = '''\n{value}'''"
    if isinstance(value, list) and len(value) > 1 and (len(line) > _WIDEST or key == "products"):
        return f"{toml_key(key)} = [\n" + "".join(f"  {_inline(item)},\n" for item in value) + "]"
    return line


def _inline(value: object) -> str:
    return toml_value(_as_tables(value))


def _as_tables(value: object) -> object:
    if isinstance(value, list | tuple):
        return list(map(_as_tables, value))
    if not isinstance(value, Step):
        return value
    given = value.model_dump(exclude_defaults=True, by_alias=True)
    for name in given.get("form", ()):
        given["form"][name] = _bare(given["form"][name])
    return {key: v if key == "json" else _bare(v) for key, v in given.items()}


def _bare(value: object) -> object:
    return value[0] if isinstance(value, tuple) and len(value) == 1 else value
