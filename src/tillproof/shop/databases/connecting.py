"""Opens a SQL database by the address that a shop file gives."""

from collections.abc import Iterator
from contextlib import contextmanager

import sqlalchemy
from sqlalchemy.exc import SQLAlchemyError

from tillproof.core.errors import ReaderError

_DRIVERS = {"postgresql": "postgresql+psycopg", "mysql": "mysql+pymysql", "sqlite": "sqlite"}


@contextmanager
def connected(address: str) -> Iterator[sqlalchemy.Connection]:
    kind, _, rest = address.partition("://")
    if kind not in _DRIVERS:
        raise ReaderError("The address must begin with sqlite:///, postgresql:// or mysql://.")
    try:
        url = sqlalchemy.make_url(f"{_DRIVERS[kind]}://{'' if kind == 'sqlite' else rest}")
        url = url.set(database=rest[1:]) if kind == "sqlite" else url
        with sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool).connect() as connection:
            yield connection
    except SQLAlchemyError as error:
        reason = str(getattr(error, "orig", error)).partition("\n")[0]
        raise ReaderError(f"The copy of the database cannot be used: {reason}") from None
