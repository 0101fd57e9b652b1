"""Points the shop at a copy of its database server, and keeps it from the original."""

import re
import shlex
import shutil
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

from tillproof.core.errors import InputError
from tillproof.core.hosts import is_local
from tillproof.learn.drafting.draft import Draft
from tillproof.learn.drafting.starting.project import Project
from tillproof.learn.drafting.starting.roles import role_of
from tillproof.learn.drafting.starting.settings import made_up, usual_value
from tillproof.learn.drafting.starting.variables import Variable
from tillproof.learn.path import literal
from tillproof.shop.databases.address import (
    PASSWORD_VARIABLE,
    USUAL_PORTS,
    Server,
    server_at,
    with_password,
)
from tillproof.shop.databases.drivers import driver_for
from tillproof.shop.databases.programs import find_program

TOOL = "{python} -m tillproof.shop.databases"
_ADDRESS = re.compile(r"""([\w+]+)://[^\s'"]+""")
_SERVERS = {
    "postgresql": (("initdb",), "postgresql", "postgres"),
    "mysql": (("mysqld", "mariadbd"), "mysql-server", "root"),
    "mongodb": (("mongod",), "mongodb", ""),
}
_SOCKETS = {
    "postgresql": ("/var/run/postgresql/.s.PGSQL.{}", "/tmp/.s.PGSQL.{}"),
    "mysql": ("/var/run/mysqld/mysqld.sock", "/var/lib/mysql/mysql.sock", "/tmp/mysql.sock"),
    "mongodb": ("/tmp/mongodb-{}.sock",),
}


def use_a_server(
    draft: Draft,
    project: Project,
    variables: Mapping[str, Variable],
    server: Server,
    *,
    allow_remote: bool,
) -> None:
    if not (is_local(server.host) or server.host.startswith("/") or allow_remote):
        hint = "Pass --allow-remote to copy it, which only reads, or name another with --database."
        raise InputError(f"The shop's database is on {server.host}, not on this machine.", hint)
    known = with_password(server, project.folder)
    with driver_for(server) as driver:
        driver.reach(known)
    if known != with_password(replace(server, password=""), project.folder):
        draft.borrowed[PASSWORD_VARIABLE] = server.password
    _provide_server(draft, server)
    shop = "" if (folder := project.written(Path())) == "." else f" {shlex.quote(folder)}"
    taking = f"{TOOL} take {shlex.quote(server.address())} {{cache}}/database{shop}"
    draft.extend("setup", "run", taking)
    draft.remarks["setup", "run"] = "The data is copied once. Delete .tillproof/setup to renew it."
    draft["services.db"]["start"] = f"{TOOL} serve {{cache}}/database {{data}}/db {{db.port}}"
    draft.extend("seed", "before_start", f"{TOOL} fill {{cache}}/database {{data}}/db {{db.port}}")
    hide_sockets(draft, server)

    user = {"postgresql": server.user}.get(server.kind) or _SERVERS[server.kind][2]
    login = f"{quote(user, safe='')}@" if user else ""
    place = f"://{login}127.0.0.1:{{db.port}}/{quote(server.name)}"
    parts = {"db-host": "127.0.0.1", "db-port": "{db.port}", "db-name": literal(server.name)}
    password = made_up("") if server.kind == "postgresql" else ""  # That copy takes any.
    parts |= {"db-user": user, "db-password": password, "db-tls": "disable", "db-socket": ""}
    pointed, roles = {}, set()
    for name, variable in variables.items():
        usual = usual_value(variable, project)
        role = "db" if _is_of_the_kind(usual, server) else role_of(variable) or ""
        is_a_name = role == "db" and usual == server.name
        if role == "db" and not is_a_name:
            is_alike = _is_of_the_kind(usual, server)
            scheme = usual.partition("://")[0] if is_alike else server.scheme or server.kind
            pointed[name] = scheme.removesuffix("+srv") + place
        elif role in parts or is_a_name:
            pointed[name] = parts["db-name" if is_a_name else role]
        roles.add("db-name" if is_a_name else role)
    start = draft["shop"]["start"]
    for found in _ADDRESS.finditer(start):
        if _is_of_the_kind(found[0], server):
            draft["shop"]["start"] = start = start.replace(found[0], found[1] + place)
            roles.add("db")
    if project.has("bin/rails"):
        pointed["DATABASE_URL"] = {"mysql": "mysql2"}.get(server.kind, server.kind) + place
    elif not roles & {"db", "db-port"}:
        draft["services.db"]["port"] = server.port
        draft.remarks["services.db", "port"] = (
            "The shop knows no other port, so it needs isolation."
        )
    draft["shop.env"] |= pointed
    draft["orders"]["database"] = server.kind + place


def hide_sockets(draft: Draft, server: Server | None) -> None:
    """Isolation closes a server's port to the shop, but not its Unix socket."""
    for kind, port in ({server.kind: server.port} if server else USUAL_PORTS).items():
        places = [Path(place.format(port)) for place in _SOCKETS[kind]]
        places += [Path(server.host, f".s.PGSQL.{port}")] if server else []
        if sockets := [str(path) for path in places if path.is_absolute() and path.is_socket()]:
            draft.extend("seed", "protect", *sockets)


def _is_of_the_kind(address: str, server: Server) -> bool:
    other = server_at(f"{address.partition('://')[0]}://localhost/shop")
    return "://" in address and other is not None and other.kind == server.kind


def _provide_server(draft: Draft, server: Server) -> None:
    programs, package, _ = _SERVERS[server.kind]
    if find_program(*programs):
        return
    if shutil.which("micromamba") is None:
        hint = "Install it, or install micromamba, which then gets it from conda-forge."
        raise InputError(f"The copy of the database needs {programs[0]}, which is missing.", hint)
    installing = f"micromamba create --yes --quiet -p {{cache}}/server -c conda-forge {package}"
    draft.extend("setup", "run", installing)
    draft.extend("shop", "path", "{cache}/server/bin")
