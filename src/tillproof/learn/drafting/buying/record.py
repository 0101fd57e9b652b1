"""The copy's database, as the worker sees it."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from tillproof.core.errors import ReaderError
from tillproof.engine.stage import Stage
from tillproof.learn.drafting.reading.changes import Changes, databases, read
from tillproof.learn.drafting.reading.inference import infer
from tillproof.learn.drafting.reading.queries import orders_table
from tillproof.learn.drafting.reading.routes import words_of
from tillproof.learn.drafting.reading.tables import Purchase
from tillproof.shop.databases.stocking import ENOUGH, restock
from tillproof.shop.templates import fill

_SHELVES = re.compile(
    r"^(?!.*(order|cart|basket|line|log|move)).*(product|variant|stock|invent|item|goods)"
)
_STOCK = re.compile(
    r"(stock|inventory|on hand|available)( count| qty| quantity| level)?$|^(qty|quantity)$"
)
_NO_COUNT = re.compile(r"^(is|has|in|manage|track|low|min\w*|max\w*)\b|^available$")
_NO_RECORD = re.compile(r"^(\.|node_modules$|vendor$|sess)|cache|(^|\.)logs?$|-(shm|wal)$")


class Record:
    def __init__(self, stage: Stage) -> None:
        self._written = stage.shop.file.spec.orders.database or "sqlite:"
        is_a_file = self._written.startswith("sqlite")
        self._server = None if is_a_file else fill(self._written, stage.shop.values)
        self._data = Path(str(stage.shop.values["data"]))
        self._changes: Changes | None = None
        self._files: dict[str, int] = {}

    def fill_the_shelves(self) -> list[tuple[str, str, str]]:
        """Returns the database, table and column of each stock that would have run out."""
        low = []
        for address in databases(self._server, self._data):
            for table, rows in read(address):
                names = dict.fromkeys(name for row in rows for name in row)
                for name in names if _SHELVES.search(words_of(table.name)) else ():
                    counts = {row[name] for row in rows if type(row.get(name)) is int}
                    is_a_flag = _NO_COUNT.search(words_of(name)) and max(counts, default=0) < 2
                    is_low = any(0 < count < ENOUGH for count in counts)
                    if _STOCK.search(words_of(name)) and is_low and not is_a_flag:
                        low.append((address, table.name, name))
        for shelf in low:
            restock(*shelf)
        return [(self._as_written(address), table, name) for address, table, name in low]

    def watch(self) -> None:
        self._changes = Changes(self._server, self._data)
        self._files = _times_of_files(self._data)

    def reader(self, purchases: Sequence[Purchase]) -> dict[str, object]:
        assert self._changes is not None
        reasons = []
        for address, tables in self._changes.so_far().items():
            try:
                table = orders_table(infer(tables, purchases), address.partition(":")[0])
            except ReaderError as error:
                reasons.append(error)
            else:
                return {"database": self._as_written(address), **table}
        raise reasons[0] if reasons else ReaderError(self._why_no_database())

    def _why_no_database(self) -> str:
        now = _times_of_files(self._data)
        changed = [name for name in sorted(now) if now[name] != self._files.get(name)]
        if not changed:
            return "A purchase changed nothing in the copy, so the shop keeps its orders elsewhere."
        return f"A purchase changed no database, only files such as {', '.join(changed[:3])}."

    def _as_written(self, address: str) -> str:
        return self._written if self._server else address.replace(str(self._data), "{data}")


def _times_of_files(data: Path) -> dict[str, int]:
    """Of those that may hold orders, by their name in a shop file."""
    times = {}
    for folder, inner, names in os.walk(data):
        inner[:] = (name for name in inner if not _NO_RECORD.search(name))
        for path in (Path(folder, name) for name in names if not _NO_RECORD.search(name)):
            with suppress(OSError):
                times[f"{{data}}/{path.relative_to(data).as_posix()}"] = path.lstat().st_mtime_ns
    return times
