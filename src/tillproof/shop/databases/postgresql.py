"""A copy of a PostgreSQL database, made with its own programs."""

import os
import time
from dataclasses import replace
from pathlib import Path

import psycopg
from psycopg import sql

from tillproof.shop.databases.address import Server
from tillproof.shop.databases.programs import become, check_is_the_copy, is_root, program, run

FAILURES = (psycopg.Error,)
_OWNER = "postgres"
# What an application's own library adds to an address, and libpq would refuse.
_KNOWN_OPTIONS = ("host", "sslmode", "sslrootcert", "sslcert", "sslkey", "options")


def reach(source: Server) -> None:
    psycopg.connect(_address(source), password=source.password or None, connect_timeout=10).close()


def take(source: Server, dump: Path) -> None:
    env = {**os.environ, **({"PGPASSWORD": source.password} if source.password else {})}
    flags = ("--format=custom", "--no-password", "--no-subscriptions", "--no-publications")
    run([program("pg_dump"), *flags, f"--file={dump}", f"--dbname={_address(source)}"], env)


def serve(data: Path, port: int) -> None:
    # PostgreSQL refuses to run as root.
    user = [program("unshare"), "--map-user=65534", "--map-group=65534"] if is_root() else []
    making = ("--no-sync", "--auth=trust", "--encoding=UTF8", "--no-locale", f"--username={_OWNER}")
    run([*user, program("initdb"), *making, "-D", data])
    become([*user, program("postgres"), "-D", data, "-p", port, "-k", "", "-F"])


def fill(source: Server, dump: Path, data: Path, port: int) -> None:
    with _when_ready(port) as connection:
        [served] = connection.execute("show data_directory").fetchall()
        check_is_the_copy(str(served[0]), data)
        if source.user not in ("", _OWNER):
            role = sql.Identifier(source.user)
            connection.execute(sql.SQL("create role {} superuser login").format(role))
        if source.name != _OWNER:
            connection.execute(sql.SQL("create database {}").format(sql.Identifier(source.name)))
    copy = Server("postgresql", source.name, "127.0.0.1", port, source.user or _OWNER)
    flags = ("--no-owner", "--no-privileges", "--no-tablespaces")
    run([program("pg_restore"), *flags, f"--dbname={copy.address()}?sslmode=disable", dump])


def _address(source: Server) -> str:
    options = tuple(pair for pair in source.options if pair[0] in _KNOWN_OPTIONS)
    return replace(source, options=options).address()


def _when_ready(port: int) -> psycopg.Connection[tuple[object, ...]]:
    """Its port opens a moment before it takes connections."""
    address, deadline = f"postgresql://{_OWNER}@127.0.0.1:{port}/{_OWNER}", time.monotonic() + 30
    while True:
        try:
            return psycopg.connect(address, autocommit=True, sslmode="disable")
        except psycopg.OperationalError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.1)
