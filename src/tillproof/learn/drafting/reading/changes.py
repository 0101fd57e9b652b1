"""Reads which rows of the copy are new or changed since a moment. It never writes."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import sqlalchemy
from sqlalchemy.exc import SQLAlchemyError

from tillproof.core.errors import ReaderError
from tillproof.learn.drafting.reading.tables import Table, flattened
from tillproof.learn.drafting.starting.whereabouts import is_sqlite
from tillproof.shop.databases.connecting import connected

_MOST_ROWS = 20_000
_Documents = list[Mapping[str, Any]]


class Changes:
    def __init__(self, server: str | None, data: Path) -> None:
        """Without a server, every SQLite file under `data` is watched."""
        self._server, self._data = server, data
        self._before = {
            (address, table.name): {hash(repr(row)) for row in rows}
            for address in databases(self._server, self._data)
            for table, rows in read(address)
        }

    def so_far(self) -> dict[str, list[Table]]:
        """By the address of each database that has any."""
        found: dict[str, list[Table]] = {}
        for address in databases(self._server, self._data):
            for table, rows in read(address):
                known = self._before.get((address, table.name), ())
                new = [row for row in reversed(rows) if hash(repr(row)) not in known]
                flat = [flattened(row, reads_text=not address.startswith("mongo")) for row in new]
                if flat:
                    found.setdefault(address, []).append(replace(table, rows=flat))
        return found


def databases(server: str | None, data: Path) -> list[str]:
    if server:
        return [server]
    files: list[Path] = []
    for folder, folders, names in os.walk(data):
        folders[:] = [name for name in folders if name not in ("node_modules", "vendor")]
        files += (Path(folder, name) for name in names)
    own = (path for path in files if not path.is_symlink() and path.is_file())
    return [f"sqlite:///{path}" for path in own if is_sqlite(path)]


def read(address: str) -> Iterator[tuple[Table, _Documents]]:
    """The latest rows come first."""
    return _collections(address) if address.startswith("mongodb") else _tables(address)


def _collections(address: str) -> Iterator[tuple[Table, _Documents]]:
    import pymongo

    try:
        with pymongo.MongoClient[Any](address, datetime_conversion="DATETIME_AUTO") as client:
            database = client.get_default_database()
            for name in database.list_collection_names(filter={"type": "collection"}):
                documents = database[name].find().sort("$natural", -1).limit(_MOST_ROWS)
                yield Table(name, [], ("_id",)), list(documents)
    except pymongo.errors.PyMongoError as error:
        raise ReaderError(f"The copy of the database cannot be read: {error}") from None


def _tables(address: str) -> Iterator[tuple[Table, _Documents]]:
    with connected(address) as connection:
        inspector, quote = (
            sqlalchemy.inspect(connection),
            connection.dialect.identifier_preparer.quote,
        )
        for name in inspector.get_table_names():
            try:
                keys = inspector.get_pk_constraint(name)["constrained_columns"]
                references = {
                    (*link["constrained_columns"],): (
                        link["referred_table"],
                        (*link["referred_columns"],),
                    )
                    for link in inspector.get_foreign_keys(name)
                    if len(link["constrained_columns"]) == 1
                }
                order = f" order by {quote(keys[0])} desc" if keys else ""
                query = f"select * from {quote(name)}{order} limit {_MOST_ROWS}"
                rows: _Documents = [dict(r) for r in connection.exec_driver_sql(query).mappings()]
            except SQLAlchemyError:  # Such as a virtual table whose module is the shop's.
                connection.rollback()
                continue
            yield Table(name, [], (keys[0],) if len(keys) == 1 else None, references), rows
