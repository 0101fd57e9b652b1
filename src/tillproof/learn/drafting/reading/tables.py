"""The rows that purchases have left, in one form for every kind of database."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

from tillproof.core.money import Money

Column = tuple[str, ...]
"""A column's name, and then the keys into the document that it holds."""
Row = Mapping[Column, object]
Ending = Literal["paid", "abandoned", "pending", "retried"]

_DEEPEST = 4


@dataclass(frozen=True)
class Purchase:
    ending: Ending
    email: str
    username: str
    amount: Money
    names: tuple[str, ...] = ()
    """The provider's ids for its payment."""


@dataclass(frozen=True)
class Table:
    name: str
    rows: list[Row]
    key: Column | None = None
    references: Mapping[Column, tuple[str, Column]] = field(default_factory=dict)

    @property
    def columns(self) -> list[Column]:
        return list(dict.fromkeys(column for row in self.rows for column in row))


def flattened(document: Mapping[str, object], *, reads_text: bool) -> Row:
    """With `reads_text`, a column of JSON text is opened too."""

    def leaves(value: object, column: Column) -> Iterator[tuple[Column, object]]:
        if reads_text and len(column) == 1 and isinstance(value, str) and value.startswith("{"):
            try:
                value = json.loads(value, parse_float=str)
            except (ValueError, RecursionError):
                return
        if isinstance(value, Mapping):
            for key, inner in value.items() if len(column) < _DEEPEST else ():
                if not column or str(key).isidentifier():
                    yield from leaves(inner, (*column, str(key)))
        elif not isinstance(value, list):
            yield column, value

    return dict(leaves(document, ()))
