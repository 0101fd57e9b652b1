"""Finds where the user's own database is."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from tillproof.core.errors import InputError
from tillproof.learn.drafting.starting.project import Project
from tillproof.learn.drafting.starting.roles import role_of
from tillproof.learn.drafting.starting.settings import usual_value
from tillproof.learn.drafting.starting.variables import Variable
from tillproof.shop.databases.address import KINDS, USUAL_PORTS, Kind, Server, server_at

Whereabouts = Server | Path

SQLITE_ENDINGS = (".db", ".sqlite", ".sqlite3", ".db3")
SQLITE_PREFIX = re.compile(r"^(sqlite3?(\+\w+)?:(///)?|file:(//)?)")
_DRIVERS: dict[Kind, str] = {
    "postgresql": r"backends\.postgresql|psycopg|['\"]pg['\"]|pgsql:|adapter: postgresql",
    "mysql": r"backends\.mysql|(?i:pymysql)|['\"]mysql2?[/'\"]|mysql:host|mysqli|adapter: mysql",
    "mongodb": r"mongoose|MongoClient",
}


def is_sqlite(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return file.read(16) == b"SQLite format 3\0"
    except OSError:
        return False


def named(given: str, project: Project) -> Whereabouts:
    """What --database names. A file need not exist yet."""
    if server := server_at(given):
        return server
    if "://" in given and not SQLITE_PREFIX.match(given):
        hint = "Give a SQLite file, or a postgresql://, mysql:// or mongodb:// address."
        raise InputError(f"A {given.partition(':')[0]} database cannot be copied.", hint)
    path = Path(SQLITE_PREFIX.sub("", given).partition("?")[0])
    path = Path(os.path.expanduser(path))  # noqa: PTH111  Path's own raises for an unknown user.
    places = [project.folder / path, path.absolute()]
    path = next((place for place in places if place.exists()), None) or _for_a_new_file(*places)
    if path.is_dir():
        inside = [each for each in sorted(path.iterdir()) if each.is_file() and is_sqlite(each)]
        if len(inside) != 1:
            raise InputError(f"{path} is a folder.", "Name the SQLite file in it.")
        [path] = inside
    if path.is_file() and path.stat().st_size and not is_sqlite(path):
        hint = "Name one, or leave --database out and write the order reader yourself."
        raise InputError(f"{path} is not a SQLite database.", hint)
    return path.resolve()


def found_in(
    project: Project, variables: Mapping[str, Variable], given: Mapping[str, str]
) -> Whereabouts | None:
    values = {
        name: given.get(name) or os.environ.get(name) or usual_value(variable, project)
        for name, variable in variables.items()
    }
    roles = {name: role_of(variable) for name, variable in variables.items()}
    files = sorted(_sqlite_files(project), key=lambda path: -path.stat().st_mtime)
    parts: dict[str | None, str] = {roles[name]: v for name, v in reversed(values.items()) if v}
    for name, value in values.items():
        address = _completed(value, values, parts.get("db-name", ""))
        if roles[name] == "db" and "${" not in address and (server := _server_or_none(address)):
            return server
        bare = SQLITE_PREFIX.sub("", value).partition("?")[0]
        if roles[name] in ("db", "db-name") and bare.endswith(SQLITE_ENDINGS) and "{" not in bare:
            # Flask and Prisma start from folders of their own.
            alike = [path for path in files if path.name == Path(bare).name]
            path = project.folder / bare
            return (path if path.exists() or not alike else alike[0]).resolve()
    kind = _kind_of(project, values)
    if kind and "db-name" in parts:
        port = int(port_text) if (port_text := parts.get("db-port", "")).isdecimal() else 0
        login = parts.get("db-user", ""), parts.get("db-password", "")
        host = parts.get("db-host", "localhost")
        return Server(kind, parts["db-name"], host, port or USUAL_PORTS[kind], *login)
    if files:
        return files[0].resolve()
    written = project.search(r"""['"`]((?:mongodb|postgres(?:ql)?|mysql)://[^'"`$\s{]+)['"`]""")
    return next(filter(None, (_server_or_none(found[1]) for _, found in written)), None)


def refuse_an_unknown_server(project: Project, variables: Mapping[str, Variable]) -> None:
    """The copy has the user's .env, and so would use a database of which no copy was made."""
    for name, variable in variables.items():
        value = variable.given or project.settings.get(name) or variable.default or ""
        is_an_address = re.match(r"(?!sqlite|file:|redis)[\w+]+://", value)
        if role_of(variable) == "db" and is_an_address and not re.search(r"\{\w+\.port\}", value):
            raise InputError(
                f"{name} leads to a database that cannot be copied, and the shop would use it.",
                "Name a SQLite file, or a whole postgresql://, mysql:// or mongodb:// address "
                "with the database's name, with --database.",
            )


def _completed(address: str, values: Mapping[str, str], name: str) -> str:
    """An address may be built of other variables, or leave the database's name to one."""
    address = re.sub(r"\$\{(\w+)\}", lambda found: values.get(found[1]) or found[0], address)
    return re.sub(r"^([\w+]+://[^/?]+)/?(?=\?|$)", lambda found: f"{found[1]}/{name}", address)


def _for_a_new_file(in_the_shop: Path, from_here: Path) -> Path:
    for path in (in_the_shop, from_here):
        if path.parent.is_dir():
            return path
    return in_the_shop


def _server_or_none(address: str) -> Server | None:
    try:
        return server_at(address)
    except InputError:
        return None


def _kind_of(project: Project, values: Mapping[str, str]) -> Kind | None:
    for name in ("DB_CONNECTION", "DB_DIALECT", "DB_ENGINE", "DB_CLIENT", "DB_DRIVER"):
        if values.get(name):
            return KINDS.get(values[name].rpartition(".")[2])
    return next((kind for kind, sign in _DRIVERS.items() if project.mentions(sign)), None)


def _sqlite_files(project: Project) -> Iterator[Path]:
    own = (project.folder / name for name in project.files(*SQLITE_ENDINGS))
    stored = (path for end in SQLITE_ENDINGS for path in project.folder.glob(f"storage/*{end}"))
    for path in (*own, *stored):
        if is_sqlite(path) and not re.search(r"test|session|cache|queue|cable", path.name):
            yield path
