"""From whatever a reader found to orders."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from itertools import islice
from typing import Any, Literal

from tillproof.core.errors import ReaderError, suggest
from tillproof.core.extras import missing_extra
from tillproof.core.history import Order, Standing
from tillproof.core.money import Money, minor_unit
from tillproof.shop.actions import Visitor
from tillproof.shop.extraction import json_at
from tillproof.shop.file import ShopFile
from tillproof.shop.file.records import Query
from tillproof.shop.file.source import Key
from tillproof.shop.templates import Values, as_text

Row = Mapping[str, Any]
Section = Literal["orders", "stock"]

MOST_EFFECTS = 1_000_000_000
MOST_ROWS = 1_000_000
TIMEOUT_S = 15

_REQUIRED = ("id", "status", "total")
_FLOAT_NOISE = Decimal("0.000001")
# One database gives a flag as a boolean, and the next as a number.
_SAME_FLAG = {"true": "1", "1": "true", "false": "0", "0": "false"}


class RowSource:
    """Reads the rows that one section of the shop file asks for."""

    def __init__(self, file: ShopFile, section: Section) -> None:
        self._file = file
        self._section = section
        self._spec: Query = getattr(file.spec, section)
        borrows = self._spec.database is None
        self._database_key = ("orders" if borrows else section, "database")
        self._address = self._spec.database or file.spec.orders.database or ""

    def rows(self, visitor: Visitor | None, values: Values) -> Sequence[Row]:
        raise NotImplementedError

    def why_empty(self) -> str:
        """A likely reason for finding no row where one must be, if the source knows one."""
        return ""

    def close(self) -> None:
        """Most sources hold nothing open."""

    def error(
        self, message: str, hint: str, key: Key | None = None, output: str = ""
    ) -> ReaderError:
        key = key or (self._section, self._spec.reader)
        return reader_error(self._file, message, hint, key, output)

    def _all_of(self, found: Iterable[Any]) -> list[Row]:
        """The rows of a database's answer."""
        rows = list(islice(found, MOST_ROWS + 1))
        if len(rows) > MOST_ROWS:
            wanted = "one buyer's orders" if self._section == "orders" else "the [[products]]"
            raise self._file.source.mistake(
                (self._section, self._spec.reader),
                f"The query gives more than {MOST_ROWS:,} rows.",
                f"Ask only for {wanted}, and give every join its condition.",
            )
        return list(map(dict, rows))

    def _rows_in(self, document: Any) -> list[Row]:
        """The rows in a JSON document: at `rows`, or else the document or its only list."""
        path, spec = self._spec.rows, self._file.spec
        found = at_path(path.removeprefix("json:"), document) if path else document
        is_stock = self._section == "stock" and spec.stock
        telling = is_stock.fields.stock if is_stock else spec.orders.fields.status or "status"
        if isinstance(found, dict) and not _is_row(found, telling):
            lists = [value for value in found.values() if isinstance(value, list)]
            found = lists[0] if len(lists) == 1 and not path else found
        rows = [found] if isinstance(found, dict) else found
        if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
            hint = f'Say where the list is, as in rows = "data.{self._section}".'
            key = (self._section, "rows") if path else None
            raise self.error(f"The answer holds no list of {self._section}.", hint, key)
        return rows


def _is_row(found: Row, column: str) -> bool:
    return _has(found, column) and not isinstance(found.get(column), list)


def reader_error(
    file: ShopFile, message: str, hint: str, key: Key | None = None, output: str = ""
) -> ReaderError:
    place = file.source.place(key or ("orders", file.spec.orders.reader))
    return ReaderError(f"{place}: {message}", hint, output)


def missing_driver(extra: str) -> ReaderError:
    return missing_extra(ReaderError, "Reading this shop's orders", extra)


def to_orders(rows: Sequence[Row], file: ShopFile, buyer: str) -> list[Order]:
    orders: dict[str, Order] = {}
    for row in rows:
        order = _Columns(row, file).order(buyer)
        # A join lists an order once for each attempt to pay it.
        if order.id not in orders or orders[order.id].standing is not Standing.PAID:
            orders[order.id] = order
    return list(orders.values())


def at_path(path: str, document: Any) -> Any:
    """None too where the text is no path: it may be a column's name that this row lacks."""
    try:
        return json_at(path, document)
    except ValueError:
        return None


def _has(row: Row, path: str) -> bool:
    return path in row or at_path(path, dict(row)) is not None


class _Columns:
    def __init__(self, row: Row, file: ShopFile) -> None:
        self._row = row
        self._file = file
        self._spec = file.spec.orders

    def order(self, buyer: str) -> Order:
        currency = self._text("currency").upper()
        if currency and not re.fullmatch("[A-Z]{3}", currency):
            raise self._bad("currency", currency, "a three-letter code")
        stated, currency = bool(currency), currency or self._file.spec.shop.currency
        status, standings = self._text("status"), dict(self._spec.standings())
        standing = standings.get(status) or standings.get(_SAME_FLAG.get(status, status))
        total = self._amount("total", currency)
        if total is None and standing is Standing.PAID:
            raise self._bad("total", "empty", "an amount")
        if not self._text("id"):
            raise self._bad("id", "empty", "the order's own id")
        return Order(
            id=self._text("id"),
            buyer=buyer,
            status=status,
            standing=standing or Standing.UNPAID,
            total=Money(amount=total or Decimal(0), currency=currency),
            states_currency=stated,
            refunded=self._refunded(currency),
            payment=self._text("payment") or None,
            effects=self._effects(),
        )

    def _place(self, column: str) -> str | None:
        """The row's own name for a column. None when the row has no such column."""
        wanted = getattr(self._spec.fields, column) or column
        exact = wanted if _has(self._row, wanted) else None
        return exact or next((name for name in self._row if name.lower() == wanted.lower()), None)

    def _value(self, column: str) -> Any:
        place = self._place(column)
        if place is not None:
            return self._row[place] if place in self._row else at_path(place, dict(self._row))
        if column == "id" and "_id" in self._row and not self._spec.fields.id:
            return self._row["_id"]
        if column not in _REQUIRED:
            return None
        wanted = getattr(self._spec.fields, column)
        how = f"select ... as {column}" if self._spec.sql else f'fields.{column} = "..."'
        raise reader_error(
            self._file,
            f"A row has no {wanted or column}.",
            f"Name it with {how}. {suggest(wanted or column, self._row)}",
            ("orders", "fields", column) if wanted else None,
        )

    def _text(self, column: str) -> str:
        value = self._value(column)
        if isinstance(value, bytes):
            return value.decode(errors="backslashreplace")
        return "" if value is None else as_text(value).strip()

    def _amount(self, column: str, currency: str) -> Decimal | None:
        if not (text := self._text(column)):
            return None
        try:
            # A shop's float comes as its shortest digits, and its noise is dropped.
            amount = Decimal(text).quantize(_FLOAT_NOISE)
            amount *= minor_unit(currency) if self._spec.minor_units else 1
            rounded = amount.quantize(minor_unit(currency))
        except InvalidOperation:
            raise self._bad(column, text, "a plain number, like 1299.50") from None
        if amount.is_nan():
            raise self._bad(column, text, "a plain number, like 1299.50")
        return rounded if rounded == amount else amount

    def _refunded(self, currency: str) -> Decimal | None:
        """None only where the shop's record cannot show a sum. Some shops keep it negative."""
        if self._place("refunded") is None and not self._spec.fields.refunded:
            return None
        return abs(self._amount("refunded", currency) or Decimal(0))

    def _effects(self) -> int | None:
        if self._place("effects") is None:
            return None
        value = self._value("effects") or 0
        if isinstance(value, list):
            return len(value)
        with suppress(TypeError, ValueError, ArithmeticError):
            # Compared first, since making 1e999999999 a whole number takes hours.
            count = Decimal(value.decode() if isinstance(value, bytes) else value)
            if count.copy_abs() <= MOST_EFFECTS:
                return int(count)
        raise self._bad("effects", value, "how often the order was fulfilled")

    def _bad(self, column: str, value: object, wanted: str) -> ReaderError:
        message = f"An order's {column} is {str(value)[:60]!r}."
        return reader_error(self._file, message, f"It must be {wanted}.")
