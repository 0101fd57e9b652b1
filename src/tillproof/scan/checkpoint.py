"""A SOCKS5 proxy on loopback, through which git reaches checked addresses and no others.

git hands it every host unresolved, also after a redirect. It resolves the host once, checks every
answer and connects to one of those, so a name cannot change its meaning in between.
"""

import base64
import socket
import threading
from contextlib import suppress
from http.client import HTTPConnection, HTTPException
from ipaddress import IPv6Address, ip_address
from socketserver import StreamRequestHandler, ThreadingTCPServer
from typing import Self
from urllib.parse import SplitResult, unquote, urlsplit
from urllib.request import getproxies_environment, proxy_bypass_environment  # type: ignore[attr-defined]

import psutil

from tillproof.core.errors import HarnessError
from tillproof.scan.networks import Number, carried, host_of, is_public, looks_private

_MOST_CONNECTIONS = 40
_MOST_TRIED = 4
_CONNECT_S = 10
_SILENCE_S = 120
_CHUNK_BYTES = 64 * 1024
_NO_LOGIN = b"\x05\x00"
_GRANTED, _DENIED = (bytes([5, reply, 0, 1]) + bytes(6) for reply in (0, 2))
_CONNECT, _NAMED = b"\x05\x01\x00", 3
_NUMBER_BYTES = {1: 4, 4: 16}


def resolve(name: str) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(name, None, type=socket.SOCK_STREAM)]


def connect(number: str, port: int) -> socket.socket:
    return socket.create_connection((number, port), _CONNECT_S)


def own_numbers() -> set[Number]:
    """Even a public one leads to services that a firewall hides from other machines."""
    entries = (entry for each in psutil.net_if_addrs().values() for entry in each)
    families = (socket.AF_INET, socket.AF_INET6)
    return {ip_address(e.address.partition("%")[0]) for e in entries if e.family in families}


class Checkpoint(ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, *, allow_private: bool, most_bytes: int) -> None:
        self._outer_proxy = _outer_proxy()
        super().__init__(("127.0.0.1", 0), _Passage)
        self.url = f"socks5h://127.0.0.1:{self.server_address[1]}"
        self.refused = False
        """Whether a host was private or unknown. Telling which would reveal internal names."""
        self.bytes_left = most_bytes
        self._allow_private = allow_private
        self._connections = threading.Semaphore(_MOST_CONNECTIONS)
        self._counting = threading.Lock()

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def reach(self, host: str, port: int) -> socket.socket | None:
        if not self._connections.acquire(blocking=False):
            return None
        numbers = self._checked(host)
        self.refused |= not numbers
        proxy = None if proxy_bypass_environment(host) else self._outer_proxy
        for number in numbers[:_MOST_TRIED]:
            with suppress(OSError, HTTPException):
                return _tunnel(proxy, number, port) if proxy else connect(str(number), port)
        return None

    def admits(self, size: int) -> bool:
        with self._counting:
            self.bytes_left -= size
            return self.bytes_left >= 0

    def _checked(self, written: str) -> list[Number]:
        try:
            host = host_of(written)
            if looks_private(host) and not self._allow_private:
                return []
            numbers = list(map(ip_address, resolve(host))) if isinstance(host, str) else [host]
        except (OSError, ValueError):
            return []
        if self._allow_private:
            return numbers
        own = own_numbers()
        is_safe = all(is_public(n) and own.isdisjoint((n, carried(n))) for n in numbers)
        return numbers if is_safe else []


class _Passage(StreamRequestHandler):
    server: Checkpoint
    rbufsize = 0
    timeout = _SILENCE_S

    def handle(self) -> None:
        with suppress(OSError, LookupError):
            far = self.server.reach(*self._destination())
            if far is None:
                self.connection.sendall(_DENIED)
                return
            with far:
                far.settimeout(_SILENCE_S)
                self.connection.sendall(_GRANTED)
                sending = threading.Thread(
                    target=self._copy, args=(self.connection, far), daemon=True
                )
                sending.start()
                self._copy(far, self.connection)
                sending.join()

    def _destination(self) -> tuple[str, int]:
        self._read(self._read(2)[1])
        self.connection.sendall(_NO_LOGIN)
        if self._read(3) != _CONNECT:
            raise ConnectionError
        if (kind := self._read(1)[0]) == _NAMED:
            host = self._read(self._read(1)[0]).decode(errors="replace")
        else:
            host = str(ip_address(self._read(_NUMBER_BYTES[kind])))
        return host, int.from_bytes(self._read(2))

    def _read(self, size: int) -> bytes:
        data = b""
        while len(data) < size:
            if not (more := self.connection.recv(size - len(data))):
                raise ConnectionError
            data += more
        return data

    def _copy(self, source: socket.socket, sink: socket.socket) -> None:
        """HTTP closes no connection by halves, so the end of one direction ends both."""
        with suppress(OSError):
            while (chunk := source.recv(_CHUNK_BYTES)) and self.server.admits(len(chunk)):
                sink.sendall(chunk)
        with suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)


def _outer_proxy() -> SplitResult | None:
    if not (given := getproxies_environment().get("https")):
        return None
    with suppress(ValueError):
        proxy = urlsplit(given if "://" in given else f"http://{given}")
        if proxy.scheme == "http" and proxy.hostname and proxy.port != 0:
            return proxy
    hint = "Its operator must write HTTPS_PROXY as http://HOST:PORT."
    raise HarnessError("This server cannot use its proxy for a scan.", hint)


def _tunnel(proxy: SplitResult, number: Number, port: int) -> socket.socket:
    """Asks for the checked number. Given the name, the proxy might resolve it differently."""
    target = f"[{number}]:{port}" if isinstance(number, IPv6Address) else f"{number}:{port}"
    headers = {"Host": target}
    if proxy.username:
        login = unquote(f"{proxy.username}:{proxy.password or ''}").encode()
        headers["Proxy-Authorization"] = f"Basic {base64.b64encode(login).decode()}"
    connection = HTTPConnection(proxy.hostname or "", proxy.port, timeout=_CONNECT_S)
    connection.sock = line = connect(connection.host, connection.port)
    try:
        connection.request("CONNECT", target, headers=headers)
        with connection.response_class(line, method="CONNECT") as answer:
            answer.begin()
            if answer.status != 200:
                raise ConnectionError
    except BaseException:
        line.close()
        raise
    return line
