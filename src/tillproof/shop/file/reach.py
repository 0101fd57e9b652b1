"""The addresses that a shop file names: ports of this machine, and other machines."""

import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from tillproof.core.hosts import is_local
from tillproof.shop.file.shop_file import ShopFile
from tillproof.shop.file.source import Key
from tillproof.shop.templates import fill_known, names_in

_DEFAULT_PORTS = {
    **dict.fromkeys(("postgres", "postgresql"), 5432),
    **dict.fromkeys(("mysql", "mariadb"), 3306),
    **dict.fromkeys(("redis", "rediss"), 6379),
    "mongodb": 27017,
    "amqp": 5672,
}
_DATABASE_URL = re.compile(
    rf"\b(?P<scheme>{'|'.join(_DEFAULT_PORTS)})(?:\+\w+)?://(?:[^\s/]*@)?"
    r"(?P<host>\[[^\]]*\]|[^\s:/?,]*)(?P<port>:)?"
)
_LOCAL_PORT = re.compile(r"(?:localhost|127\.0\.0\.1|\[::1\]):(\d{1,5})\b")
_DATABASE_HOST_NAME = re.compile(r"(DB|DATABASE|PG|POSTGRES|MYSQL|MONGO|MONGODB)_?HOST", re.I)


def fixed_port(file: ShopFile) -> int | None:
    """The shop's port, where the file does not leave it to tillproof."""
    if "port" in names_in(file.spec.shop.url):
        return None
    address = urlsplit(_known(file, file.spec.shop.url))
    return address.port or (443 if address.scheme == "https" else 80)


def local_ports(file: ShopFile) -> set[int]:
    """The ports of this machine that the shop or its reader may need, other than the shop's."""
    ports = set(file.spec.shop.local_ports)
    for key, text in _settings(file):
        ports.update(map(int, _LOCAL_PORT.findall(text)))
        if str(key[-1]).upper().endswith("PORT") and re.fullmatch(r"[0-9]{1,5}", text):
            ports.add(int(text))
        for url in _DATABASE_URL.finditer(text):
            if url["host"] and is_local(url["host"]) and not url["port"]:
                ports.add(_DEFAULT_PORTS[url["scheme"]])
    own = {fixed_port(file), *(service.port for service in file.spec.services.values())}
    return {port for port in ports if 0 < port < 65536} - own


def remote_hosts(file: ShopFile) -> Iterator[tuple[Key, str]]:
    """Each key that puts the shop or a database on another machine, with that machine."""
    shop_host = urlsplit(_known(file, file.spec.shop.url)).hostname or ""
    found: list[tuple[Key, str]] = [(("shop", "url"), shop_host)]
    for key, text in _settings(file):
        found += [(key, url["host"]) for url in _DATABASE_URL.finditer(text)]
        if _DATABASE_HOST_NAME.fullmatch(str(key[-1])):
            found.append((key, text.partition(":")[0]))
    # A path, plain or percent-encoded, is a Unix socket.
    return ((key, host) for key, host in found if not is_local(host) and host[0] not in "/%")


def _settings(file: ShopFile) -> Iterator[tuple[Key, str]]:
    spec = file.spec
    for name, value in spec.shop.env.items():
        yield ("shop", "env", name), _known(file, value)
    if spec.orders.database:
        yield ("orders", "database"), _known(file, spec.orders.database)
    if http := spec.orders.http:
        yield ("orders", "http"), _known(file, http.get or http.post or "")


def _known(file: ShopFile, text: str) -> str:
    """The text with the user's variables filled in, and without what a run decides."""
    return fill_known(text, file.borrowed_values)
