"""Rows from SQLite. A run reads thousands of times, so nothing stands between it and the driver."""

import contextlib
import re
import sqlite3
import time
from collections.abc import Sequence

from tillproof.core.errors import suggest
from tillproof.shop.actions import Visitor
from tillproof.shop.readers.queries import SqlQuery
from tillproof.shop.readers.rows import TIMEOUT_S, Row, Section
from tillproof.shop.running import RunningShop
from tillproof.shop.templates import Values, fill

ADDRESS = re.compile(r"sqlite3?(?:\+\w+)?:///")
_COLUMNS = "select t.name as owner, c.name from sqlite_master t join pragma_table_info(t.name) c"
_STEPS_BETWEEN_CHECKS = 100_000


class SqliteRows(SqlQuery):
    def __init__(self, shop: RunningShop, section: Section = "orders") -> None:
        super().__init__(shop, section)
        self._named = shop.commands.cwd / ADDRESS.sub("", fill(self._address, shop.values), count=1)
        self._path, self._reach = self._named, shop.reach

    def rows(self, visitor: Visitor | None, values: Values) -> Sequence[Row]:
        if (path := self._reach(self._named)) is None:
            message = f"{self._named} leads out of the folders that a confined shop may write."
            raise self.error(message, "Keep the database under {data}.", self._database_key)
        self._path = path
        if not self._path.is_file():
            beside = [path.name for path in self._path.parent.glob("*")]
            hint = suggest(self._path.name, beside[:20]) if beside else ""
            message = f"There is no database at {self._path}."
            raise self.error(message, f"Name the shop's own file. {hint}", self._database_key)
        try:
            # The other databases need a colon in a literal escaped.
            return self._ask(self._sql.replace("\\:", ":"), self._parameters(values))
        except sqlite3.Error as error:
            raise self._failed(error) from None

    def _tables(self) -> dict[str, list[str]]:
        tables: dict[str, list[str]] = {}
        with contextlib.suppress(sqlite3.Error):
            for column in self._ask(_COLUMNS, {}):
                tables.setdefault(column["owner"], []).append(column["name"])
        return tables

    def _ask(self, sql: str, parameters: Values) -> list[Row]:
        # Not mode=ro: that cannot roll back the journal of a shop that was killed.
        address, deadline = f"{self._path.as_uri()}?mode=rw", time.monotonic() + TIMEOUT_S

        def is_late() -> bool:
            return time.monotonic() > deadline

        with contextlib.closing(
            sqlite3.connect(address, timeout=TIMEOUT_S, uri=True)
        ) as connection:
            connection.row_factory = sqlite3.Row
            connection.execute("pragma query_only = on")
            connection.set_progress_handler(is_late, _STEPS_BETWEEN_CHECKS)
            try:
                return self._all_of(connection.execute(sql, dict(parameters)))
            except sqlite3.OperationalError as error:
                if getattr(error, "sqlite_errorcode", None) != sqlite3.SQLITE_INTERRUPT:
                    raise
        if not is_late():
            raise KeyboardInterrupt  # It was raised in the handler, where the driver drops it.
        message = f"The query took more than {TIMEOUT_S} s."
        raise self._file.source.mistake(
            (self._section, "sql"), message, "Give every join its condition."
        )
