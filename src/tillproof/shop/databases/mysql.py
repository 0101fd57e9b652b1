"""A copy of a MySQL or MariaDB database. It needs none of their client programs."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pymysql  # type: ignore[import-untyped]

from tillproof.shop.databases.address import Server
from tillproof.shop.databases.programs import (
    become,
    check_is_the_copy,
    find_program,
    is_root,
    program,
    run,
)

FAILURES = (pymysql.MySQLError,)
_ROWS_AT_ONCE = 200
_DEFINER = re.compile(r"DEFINER=`[^`]*`@`[^`]*` ")
_TABLES = (
    "select table_name, table_type from information_schema.tables where table_schema = database()"
)
_COLUMNS = """select column_name from information_schema.columns
where table_schema = database() and table_name = %s and coalesce(generation_expression, '') = ''
order by ordinal_position"""
_PROGRAMS = """select routine_type, routine_name from information_schema.routines
where routine_schema = database() union all
select 'TRIGGER', trigger_name from information_schema.triggers where trigger_schema = database()"""


def reach(source: Server) -> None:
    _connect(source).close()


def take(source: Server, dump: Path) -> None:
    with _connect(source) as connection, dump.open("w", encoding="utf-8") as file:
        file.writelines(f"{json.dumps(line)}\n" for line in _statements(connection, source))


def serve(data: Path, port: int) -> None:
    server = program("mysqld", "mariadbd")
    common = ["--no-defaults", f"--datadir={data}", *(["--user=root"] if is_root() else [])]
    if Path(server).resolve().name.startswith("maria") and find_program("mariadb-install-db"):
        run([program("mariadb-install-db"), *common, "--auth-root-authentication-method=normal"])
    else:
        run([server, *common, "--initialize-insecure"])
    listening = (f"--port={port}", "--bind-address=127.0.0.1", f"--socket={data}/socket")
    become([server, *common, *listening, "--loose-mysqlx=off", "--skip-log-bin"])


def fill(source: Server, dump: Path, data: Path, port: int) -> None:
    with _connect(Server("mysql", "mysql", "127.0.0.1", port, "root")) as connection:
        cursor = connection.cursor()
        cursor.execute("select @@datadir")
        check_is_the_copy(cursor.fetchone()[0], data)
        cursor.execute("set foreign_key_checks = 0, sql_mode = 'NO_AUTO_VALUE_ON_ZERO'")
        cursor.execute(f"create database {_quoted(source.name)}")
        connection.select_db(source.name)
        waiting = []
        with dump.open(encoding="utf-8") as file:
            for statement in map(json.loads, file):
                if statement.startswith("CREATE ALGORITHM"):
                    waiting.append(statement)
                else:
                    cursor.execute(statement)
        _create_views(cursor, waiting)
        connection.commit()


def _create_views(cursor: Any, waiting: list[str]) -> None:
    """A view may rest on one that comes later."""
    for attempt in range(len(waiting) ** 2, -1, -1):
        if not waiting:
            return
        try:
            cursor.execute(statement := waiting.pop(0))
        except pymysql.MySQLError:
            if not attempt:
                raise
            waiting.append(statement)


def _connect(server: Server) -> Any:
    return pymysql.connect(
        host=server.host or "localhost",
        port=server.port,
        user=server.user or None,
        password=server.password,
        database=server.name,
        unix_socket=dict(server.options).get("unix_socket"),
        connect_timeout=10,
    )


def _quoted(name: str) -> str:
    return f"`{name.replace('`', '``')}`"


def _statements(connection: Any, source: Server) -> Iterator[str]:
    def ask(query: str, *values: object) -> Any:
        with connection.cursor() as cursor:
            cursor.execute(query, values or None)
            return cursor.fetchall()

    ask("set sql_mode = ''")
    ask("start transaction with consistent snapshot, read only")
    for table, kind in ask(_TABLES):
        yield _DEFINER.sub("", ask(f"show create table {_quoted(table)}")[0][1])
        if kind == "VIEW":
            continue
        columns = ", ".join(_quoted(name) for (name,) in ask(_COLUMNS, table))
        with connection.cursor(pymysql.cursors.SSCursor) as cursor:
            cursor.execute(f"select {columns} from {_quoted(table)}")
            while rows := cursor.fetchmany(_ROWS_AT_ONCE):
                written = (", ".join(_literal(connection, value) for value in row) for row in rows)
                yield f"insert into {_quoted(table)} ({columns}) values ({'), ('.join(written)})"
    for kind, name in ask(_PROGRAMS):
        if text := ask(f"show create {kind} {_quoted(name)}")[0][2]:
            yield _DEFINER.sub("", text)
    if source.user not in ("", "root"):  # For a shop whose login is written in its code.
        user = f"{connection.escape(source.user)}@'%'"
        yield f"create user {user} identified by {connection.escape(source.password)}"
        yield f"grant all on {_quoted(source.name)}.* to {user}"


def _literal(connection: Any, value: object) -> str:
    return f"x'{value.hex()}'" if isinstance(value, bytes) else str(connection.escape(value))
