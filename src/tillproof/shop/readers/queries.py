"""What the SQL readers share: a query's parameters, and what to say when it fails."""

import re

from tillproof.core.errors import ReaderError, suggest
from tillproof.shop.readers.rows import RowSource, Section
from tillproof.shop.running import RunningShop
from tillproof.shop.templates import Values

_PARAMETER = re.compile(r"(?<![:\w\\]):(\w+)(?!:)")
_UNKNOWN_NAME = re.compile(
    r"""(?:no such (?:column|table): |(?:column|relation|table) ["']?)(?:\w+\.)?(\w+)""", re.I
)


class SqlQuery(RowSource):
    def __init__(self, shop: RunningShop, section: Section) -> None:
        super().__init__(shop.file, section)
        self._redact = shop.commands.redact
        self._sql = self._spec.sql or ""
        self._names = ("email", "username") if section == "orders" else ()
        for name in set(_PARAMETER.findall(self._sql)) - set(self._names):
            known = [f":{known}" for known in self._names]
            hint = suggest(f":{name}", known) if known else "List every product."
            raise self.error(f"The query has no parameter :{name}.", hint)

    def _tables(self) -> dict[str, list[str]]:
        """The columns of each table, as far as they can be had."""
        raise NotImplementedError

    def _parameters(self, values: Values) -> Values:
        return {name: values[f"buyer.{name}"] for name in self._names}

    def _reason(self, error: Exception) -> str:
        return self._redact(str(getattr(error, "orig", None) or error)).split("\n")[0].rstrip(".")

    def _failed(self, error: Exception) -> ReaderError:
        reason = self._reason(error)
        hint = "Try it in the database's own client; it must be one select."
        if unknown := _UNKNOWN_NAME.search(reason):
            tables = self._tables()
            columns = [name for table in tables if table in self._sql for name in tables[table]]
            if names := columns if "column" in reason.lower() else list(tables):
                hint = suggest(unknown[1], names)
        return self.error(f"The query failed: {reason}.", hint)
