"""Rows from PostgreSQL or MySQL, in a transaction that cannot write."""

from collections.abc import Sequence

import sqlalchemy
from sqlalchemy.exc import ArgumentError, SQLAlchemyError

from tillproof.shop.actions import Visitor
from tillproof.shop.readers.queries import SqlQuery
from tillproof.shop.readers.rows import TIMEOUT_S, Row, Section, missing_driver
from tillproof.shop.running import RunningShop
from tillproof.shop.templates import Values, fill

_SERVERS = {
    **dict.fromkeys(("postgres", "postgresql"), ("postgresql+psycopg", "postgres")),
    **dict.fromkeys(("mysql", "mariadb"), ("mysql+pymysql", "mysql")),
}
_READ_ONLY = {
    "postgresql": ("set transaction read only", f"set local statement_timeout = '{TIMEOUT_S}s'"),
    "mysql": ("start transaction read only",),
}


class SqlRows(SqlQuery):
    def __init__(self, shop: RunningShop, section: Section = "orders") -> None:
        super().__init__(shop, section)
        self._query = sqlalchemy.text(self._sql)
        try:
            url = sqlalchemy.make_url(fill(self._address, shop.values))
            driver, extra = _SERVERS[url.get_backend_name()]
        except (ArgumentError, KeyError, ValueError):
            hint = "Begin it with sqlite:///, postgresql:// or mysql://."
            raise self.error("This is no SQL address.", hint, self._database_key) from None
        limits = {"connect_timeout": TIMEOUT_S}
        if extra == "mysql":  # MySQL and MariaDB do not agree on a setting for it.
            limits["read_timeout"] = TIMEOUT_S
        try:
            self._engine = sqlalchemy.create_engine(
                url.set(drivername=driver),
                pool_pre_ping=True,
                connect_args=limits,
            )
        except ImportError:
            raise missing_driver(extra) from None

    def rows(self, visitor: Visitor | None, values: Values) -> Sequence[Row]:
        try:
            connection = self._engine.connect()
        except SQLAlchemyError as error:
            message = f"The database cannot be reached: {self._reason(error)}."
            raise self.error(message, "Check its address.", self._database_key) from None
        try:
            with connection:
                for statement in _READ_ONLY[self._engine.dialect.name]:
                    connection.exec_driver_sql(statement)
                found = connection.execute(self._query, dict(self._parameters(values)))
                return self._all_of(found.mappings())
        except SQLAlchemyError as error:
            raise self._failed(error) from None

    def close(self) -> None:
        self._engine.dispose()

    def _tables(self) -> dict[str, list[str]]:
        try:
            columns = sqlalchemy.inspect(self._engine).get_multi_columns()
        except SQLAlchemyError:
            return {}
        return {table: [each["name"] for each in found] for (_, table), found in columns.items()}
