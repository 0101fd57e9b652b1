"""Where a database server is, and how to log in to it."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

from tillproof.core.errors import InputError
from tillproof.shop.source_files import text_of

Kind = Literal["postgresql", "mysql", "mongodb"]

PASSWORD_VARIABLE = "TILLPROOF_SOURCE_PASSWORD"
KINDS: dict[str, Kind] = {
    **dict.fromkeys(("postgres", "postgresql", "pgsql", "postgis"), "postgresql"),
    **dict.fromkeys(("mysql", "mysql2", "mariadb", "trilogy"), "mysql"),
    "mongodb": "mongodb",
}
USUAL_PORTS: dict[Kind, int] = {"postgresql": 5432, "mysql": 3306, "mongodb": 27017}
SETTINGS_FILES = (".env", ".env.development", ".env.local", ".env.development.local")
_ASSIGNMENT = re.compile(
    r"""^[ \t]*(?:export[ \t]+)?([A-Za-z_][\w.]*)[ \t]*=[ \t]*"""
    r"""(?:"([^"]*)"|'([^']*)'|(.*?)(?:[ \t]+\#.*)?[ \t\r]*$)""",
    re.M,
)
_PASSWORD_NAME = re.compile(r"(DB|DATABASE|PG|POSTGRES|MYSQL|MONGO(DB)?)_?PASS(WORD)?", re.I)


@dataclass(frozen=True)
class Server:
    kind: Kind
    name: str
    host: str = "localhost"
    port: int = 0
    user: str = ""
    password: str = ""
    options: tuple[tuple[str, str], ...] = ()
    scheme: str = ""

    def address(self, *, with_password: bool = False) -> str:
        login = quote(self.user, safe="")
        login += f":{quote(self.password, safe='')}" if with_password and self.password else ""
        host = f"[{self.host}]" if ":" in self.host else quote(self.host, safe="")
        seeds = self.scheme == "mongodb+srv"
        place = f"{login}{'@' if login else ''}{host}" + ("" if seeds else f":{self.port}")
        query = f"?{urlencode(self.options)}" if self.options else ""
        return f"{self.scheme if seeds else self.kind}://{place}/{quote(self.name)}{query}"


def server_at(address: str) -> Server | None:
    """None for what is not a server's address at all."""
    scheme = address.partition("://")[0].lower()
    if "://" not in address or (kind := KINDS.get(scheme.partition("+")[0])) is None:
        return None
    try:
        parts = urlsplit(address)
        port = parts.port or USUAL_PORTS[kind]
    except ValueError:
        hint = "Name one host, and percent-encode the password."
        raise InputError(f"The {kind} address cannot be read.", hint) from None
    if not (name := unquote(parts.path.strip("/"))):
        hint = f"End it with the name, as in {kind}://localhost/shop."
        raise InputError(f"The {kind} address names no database.", hint)
    options = dict(parse_qsl(parts.query))
    password = unquote(parts.password or "") or options.get("password", "")
    kept = tuple(pair for pair in options.items() if not re.search("(?i)passw|token", pair[0]))
    host, user = unquote(parts.hostname or ""), unquote(parts.username or "")
    return Server(kind, name, host, port, user, password, kept, scheme)


def settings_in(path: Path) -> dict[str, str]:
    """The variables of a .env file."""
    found = _ASSIGNMENT.findall(text_of(path))
    return {name: double or single or bare for name, double, single, bare in found}


def with_password(server: Server, folder: Path) -> Server:
    """A shop file holds none, so it comes from the environment or from the shop's .env."""
    return replace(server, password=next(filter(None, _passwords(server, folder)), ""))


def _passwords(server: Server, folder: Path) -> Iterator[str]:
    yield server.password
    yield os.environ.get(PASSWORD_VARIABLE, "")
    settings = [pair for name in SETTINGS_FILES for pair in settings_in(folder / name).items()]
    for _, value in reversed([*os.environ.items(), *settings]):
        try:
            other = server_at(value)
        except InputError:
            continue
        if other and (other.host, other.port, other.user) == (
            server.host,
            server.port,
            server.user,
        ):
            yield other.password
    if server.user:
        yield from (value for name, value in reversed(settings) if _PASSWORD_NAME.fullmatch(name))
