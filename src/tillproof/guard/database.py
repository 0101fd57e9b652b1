"""Transactions and locks on the user's SQLite or PostgreSQL."""

import hashlib
import os
import re
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

from sqlalchemy import URL, Connection, Engine, create_engine, event, inspect, make_url, select
from sqlalchemy.exc import ArgumentError, DBAPIError, InterfaceError, OperationalError

from tillproof.core.extras import missing_extra
from tillproof.guard import schema
from tillproof.guard.errors import InvalidError, UnavailableError

Address = str | os.PathLike[str] | URL

_BUSY_S = 30
_LONGEST_CALL_S = 600
_LOCK_POLL_S = 0.01
_LOCK_NOT_AVAILABLE = "55P03"
_WRITING = "every write"
_MEANT_FOR_A_SERVER = re.compile(
    r"^\s*(postgres|sqlite)[\w+]*:|(^|[\s;])(host|dbname|password)\s*=", re.I
)
_FORM = "Give a SQLite file's path, sqlite:///PATH or postgresql://USER:PASSWORD@HOST/NAME."


class Database:
    def __init__(self, address: Address) -> None:
        url = _url_of(address)
        self._file = Path(url.database or "") if url.drivername == "sqlite" else None
        self._name = str(self._file or f"{url.host or 'localhost'}/{url.database or ''}")
        self._engine = _sqlite(url) if self._file else _postgresql(url)
        self._process = os.getpid()
        self._thread = threading.local()
        try:
            self._make_tables()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self._clear_errors(), self._connect() as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """Writes take turns on both databases, so what one has checked holds until it commits."""
        if getattr(self._thread, "is_writing", False):  # It would wait for itself.
            message = "The guard was called inside one of its own transactions."
            raise InvalidError(message, "Use the connection that you were given, or on_paid.")
        self._thread.is_writing = True
        try:
            with self._transaction() as connection:
                yield connection
        finally:
            self._thread.is_writing = False

    @contextmanager
    def _transaction(self) -> Iterator[Connection]:
        with self._clear_errors(), self._connect() as connection, connection.begin():
            if self._file:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                _lock_until_the_end(connection, _WRITING, _BUSY_S, idle_s=2 * _BUSY_S)
            yield connection

    @contextmanager
    def lock(self, name: str, wait_s: float) -> Iterator[bool]:
        """Says whether it was got. It holds up no transaction, and ends with its process."""
        with ExitStack() as stack:
            with self._clear_errors():
                take = self._lock_file if self._file else self._lock_on_the_server
                held = take(name, max(wait_s, 0), stack)
            yield held

    def _lock_file(self, name: str, wait_s: float, stack: ExitStack) -> bool:
        from filelock import FileLock, Timeout

        file = Path(f"{self._file}-guard-{name}.lock")
        try:
            stack.enter_context(FileLock(file).acquire(wait_s, poll_interval=_LOCK_POLL_S))
        except Timeout:
            return False
        except OSError as error:
            message = f"A lock cannot be made in {file.parent}: {error.strerror}."
            raise UnavailableError(message) from None
        stack.callback(_remove, file)  # While it is held, so that no other holder's is removed.
        return True

    def _lock_on_the_server(self, name: str, wait_s: float, stack: ExitStack) -> bool:
        # A transaction's lock, since a session's would leak behind a pooler such as PgBouncer.
        connection = self._connect()
        stack.callback(_let_go, connection)
        try:
            _lock_until_the_end(connection, name, wait_s, idle_s=_LONGEST_CALL_S)
        except OperationalError as error:
            if getattr(error.orig, "sqlstate", None) != _LOCK_NOT_AVAILABLE:
                raise
            return False
        return True

    def _connect(self) -> Connection:
        if self._process != os.getpid():  # A forked worker must not share its parent's sockets.
            self._engine.dispose(close=False)
            self._process = os.getpid()
        return self._engine.connect()

    def _make_tables(self) -> None:
        try:
            with self.reading() as connection:
                found = _format_of(connection)
            if found is None:
                with self.writing() as connection:
                    if (found := _format_of(connection)) is None:
                        schema.metadata.create_all(connection, checkfirst=False)
                        connection.execute(schema.formats.insert().values(format=schema.FORMAT))
        except DBAPIError as error:
            raise self._unavailable(error) from None
        if found not in (None, schema.FORMAT):
            message = (
                f"The guard's tables in {self._name} have format {found}, from a newer release."
            )
            raise InvalidError(message, "Upgrade tillproof. Nothing was changed.")

    @contextmanager
    def _clear_errors(self) -> Iterator[None]:
        try:
            yield
        except (OperationalError, InterfaceError) as error:
            raise self._unavailable(error) from error

    def _unavailable(self, error: DBAPIError) -> UnavailableError:
        cause = str(error.orig).partition("\n")[0].rstrip(".")
        return UnavailableError("The database cannot be used.", f"{self._name}: {cause}.")


def _format_of(connection: Connection) -> int | None:
    if not inspect(connection).has_table(schema.formats.name):
        return None
    found: int | None = connection.scalar(select(schema.formats.c.format))
    return found


def _lock_until_the_end(connection: Connection, name: str, wait_s: float, idle_s: int) -> None:
    """`idle_s` frees the lock of a client that has frozen, or whose machine has gone."""
    key = int.from_bytes(hashlib.sha256(f"tillproof guard {name}".encode()).digest()[:7])
    connection.exec_driver_sql(
        f"SET LOCAL lock_timeout = {max(round(wait_s * 1000), 1)};"
        f"SET LOCAL idle_in_transaction_session_timeout = {idle_s * 1000};"
        f"SELECT pg_advisory_xact_lock({key})"
    )


def _let_go(connection: Connection) -> None:
    with suppress(DBAPIError):  # A connection that has broken has lost its lock already.
        connection.close()


def _remove(file: Path) -> None:
    with suppress(OSError):  # Windows refuses, and there filelock removes it.
        file.unlink()


def _url_of(address: Address) -> URL:
    if not isinstance(address, str | os.PathLike | URL):
        raise InvalidError(f"The database cannot be a {type(address).__name__}.", _FORM)
    given = address if isinstance(address, URL) else os.fspath(address)
    is_path = isinstance(given, str) and "://" not in given
    if is_path and _MEANT_FOR_A_SERVER.search(str(given)):  # It may hold a password.
        raise InvalidError("The database's address cannot be read.", _FORM)
    try:
        url = URL.create("sqlite", database=str(given)) if is_path else make_url(given)
    except (ArgumentError, ValueError):
        raise InvalidError("The database's address cannot be read.", _FORM) from None
    if url.get_backend_name() == "sqlite":
        if url.database in (None, "", ":memory:"):
            raise InvalidError("A database in memory would not outlive a crash.", _FORM)
        return URL.create("sqlite", database=str(Path(url.database or "").resolve()))
    if url.get_backend_name() not in ("postgres", "postgresql") or "@" in (url.host or ""):
        raise InvalidError("The database is neither SQLite nor PostgreSQL.", _FORM)
    if not find_spec("psycopg"):
        raise missing_extra(InvalidError, "PostgreSQL", "postgres")
    return url.set(drivername="postgresql+psycopg")


def _postgresql(url: URL) -> Engine:
    limits = {"connect_timeout": 10, "keepalives_idle": 30, "tcp_user_timeout": 60_000}
    unset = {name: limit for name, limit in limits.items() if name not in url.query}
    return create_engine(
        url,
        hide_parameters=True,
        pool_pre_ping=True,
        # A lock's holder needs a second connection, so waiting for the pool could never end.
        max_overflow=-1,
        # A stricter level would take its snapshot before the wait for the lock.
        isolation_level="READ COMMITTED",
        connect_args={**unset, "prepare_threshold": None},
    )


def _sqlite(url: URL) -> Engine:
    options = {"timeout": _BUSY_S, "isolation_level": None}
    engine = create_engine(url, hide_parameters=True, max_overflow=-1, connect_args=options)

    @event.listens_for(engine, "connect")
    def prepare(connection: sqlite3.Connection, _record: object) -> None:
        connection.execute("PRAGMA synchronous = FULL")  # An intent must outlive a power cut.

    return engine
