"""Opens the store, brings its schema up to date, and hands out transactions."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from sqlalchemy import Connection, Engine, create_engine, event, inspect, text
from sqlalchemy.exc import DBAPIError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError
from sqlalchemy.orm import Session

from tillproof.core.errors import HarnessError, InputError
from tillproof.core.redaction import Redactor
from tillproof.store.location import VARIABLE, Location, make_private_file
from tillproof.store.schema import REVISION, VERSION_TABLE

MIGRATIONS = Path(__file__).with_name("migrations")
_BUSY_S = 30
_CONNECT_S = 10
_MIGRATION_LOCK = int.from_bytes(b"tillprf")


class Database:
    def __init__(self, location: Location, *, upgrade: bool = True) -> None:
        """Without `upgrade` it is only tried, and its tables may be older or missing."""
        self.location = location
        self.engine = _sqlite(location) if location.file else _postgresql(location)
        self._writer = self.engine.execution_options(writing=True)
        try:
            self._bring_up_to_date(upgrade)
        except BaseException:
            self.engine.dispose()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.engine.dispose()

    @contextmanager
    def reading(self) -> Iterator[Session]:
        with self._clear_errors(), Session(self.engine) as session:
            yield session

    @contextmanager
    def writing(self) -> Iterator[Session]:
        """One transaction. On SQLite, which cannot lock a row, it locks the whole file."""
        session = Session(self._writer, expire_on_commit=False)
        with self._clear_errors(), session, session.begin():
            yield session

    def _bring_up_to_date(self, upgrade: bool) -> None:
        with self.reading() as session:
            if _revision(session.connection()) == REVISION:
                return
        from alembic import command
        from alembic.config import Config
        from alembic.script import ScriptDirectory

        with self.writing() as session:
            connection = session.connection()
            if not self.location.file:
                connection.execute(text(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})"))
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
            known = {step.revision for step in ScriptDirectory.from_config(config).walk_revisions()}
            if (found := _revision(connection)) not in {None, *known}:
                raise InputError(
                    f"The database {self.location} was written by a newer tillproof: "
                    f"its schema is {found}, and this one knows up to {REVISION}.",
                    "Upgrade tillproof. Nothing was changed.",
                )
            if upgrade:
                command.upgrade(config, "head")

    @contextmanager
    def _clear_errors(self) -> Iterator[None]:
        try:
            yield
        except (DBAPIError, PoolTimeoutError, sqlite3.Error) as error:
            redact = Redactor()
            redact.add([self.location.url.password or ""])
            # Later lines may quote a row, and with it a recipient's password.
            cause = redact(str(getattr(error, "orig", error))).partition("\n")[0].rstrip(".")
            hint = f"Check {'the file and its disk' if self.location.file else VARIABLE}."
            message = f"The database {self.location} cannot be used: {cause}."
            raise HarnessError(message, hint) from None


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table(VERSION_TABLE):
        return None
    found: str | None = connection.scalar(text(f"SELECT version_num FROM {VERSION_TABLE}"))
    return found


def _postgresql(location: Location) -> Engine:
    # Without these, a server that vanishes leaves a query waiting for a quarter of an hour.
    limits = {"connect_timeout": _CONNECT_S, "keepalives_idle": 30, "tcp_user_timeout": 60_000}
    unset = {name: limit for name, limit in limits.items() if name not in location.url.query}
    return create_engine(location.url, hide_parameters=True, pool_pre_ping=True, connect_args=unset)


def _sqlite(location: Location) -> Engine:
    assert location.file
    make_private_file(location.file)
    engine = create_engine(location.url, hide_parameters=True, connect_args={"timeout": _BUSY_S})

    @event.listens_for(engine, "connect")
    def prepare(connection: sqlite3.Connection, _record: object) -> None:
        connection.isolation_level = None  # `begin` starts each transaction instead.
        connection.execute("PRAGMA foreign_keys = ON")
        _use_write_ahead_log(connection)

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        writing = connection.get_execution_options().get("writing")
        connection.exec_driver_sql("BEGIN IMMEDIATE" if writing else "BEGIN")

    return engine


def _use_write_ahead_log(connection: sqlite3.Connection) -> None:
    """Readers then never wait. The switch itself does not wait for a lock, so it is retried."""
    deadline = time.monotonic() + _BUSY_S
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if "locked" not in str(error) or time.monotonic() > deadline:
                raise
            time.sleep(0.05)
