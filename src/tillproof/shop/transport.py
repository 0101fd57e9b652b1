"""Carries one request to the shop, on a connection of its own and within bounds of time and size.

A kept connection would outlive a restart, and blocks a shop that has one thread. With nothing to
pool, the standard library's client takes far less time than httpx, which is loaded only for an
unusual address or a packed body.
"""

import contextlib
import io
import re
import socket
import ssl
import time
from base64 import b64encode
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from http.client import HTTPConnection, HTTPException, HTTPMessage, HTTPResponse
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self, cast

if TYPE_CHECKING:
    import httpx2

LARGEST_PAGE_BYTES = 16 * 1024 * 1024
_CHUNK_BYTES = 64 * 1024
_PLAIN_ADDRESS = re.compile(r"(https?)://(([a-z0-9.-]+):(\d{4}|[1-5]\d{4}))(/[\w/?=&%+-]*)", re.A)

Problem = Literal["timeout", "connection"]


class NoReplyError(Exception):
    def __init__(self, problem: Problem, head: HTTPMessage | None = None) -> None:
        """`head` came before the answer broke off."""
        self.problem: Problem = problem
        self.head = head


class Headers(Mapping[str, str]):
    """By name in any case. The values of one that is repeated are joined."""

    def __init__(self, head: HTTPMessage) -> None:
        self._values: dict[str, str] = {}
        for name, value in head.items():
            earlier = self._values.get(key := name.lower())
            self._values[key] = value if earlier is None else f"{earlier}, {value}"

    def __getitem__(self, name: str) -> str:
        return self._values[name.lower()]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)


@dataclass(frozen=True)
class Reply:
    status: int
    head: HTTPMessage
    body: bytes
    """Unpacked. Of one that is too long or too slow, only the beginning."""

    @property
    def text(self) -> str:
        try:
            return self.body.decode(self.head.get_content_charset("utf-8"), errors="replace")
        except (LookupError, ValueError):
            return self.body.decode(errors="replace")


class Address(NamedTuple):
    scheme: str
    netloc: str
    host: str
    port: int
    target: str
    authorization: str = ""

    @classmethod
    def of(cls, url: str) -> "Address":
        """As it goes on the wire."""
        if plain := _PLAIN_ADDRESS.fullmatch(url):
            return cls(plain[1], plain[2], plain[3], int(plain[4]), plain[5])
        import httpx2

        try:
            parts = httpx2.URL(url)
        except (httpx2.InvalidURL, ValueError):
            raise NoReplyError("connection") from None
        login = b64encode(f"{parts.username}:{parts.password}".encode()).decode()
        return cls(
            parts.scheme,
            parts.netloc.decode(),
            parts.raw_host.decode(),
            parts.port or (443 if parts.scheme == "https" else 80),
            parts.raw_path.decode(),
            f"Basic {login}" if parts.userinfo else "",
        )

    @property
    def url(self) -> str:
        return f"{self.scheme}://{self.netloc}{self.target}"


class Transport:
    def __init__(self, *, verify: bool) -> None:
        self._verify = verify
        self._reached: dict[tuple[str, int], tuple[socket.AddressFamily, Any]] = {}

    def exchange(
        self, method: str, to: Address, headers: Mapping[str, str], body: bytes, timeout_s: float
    ) -> Reply:
        """Sends `headers` as they are, and adds none."""
        deadline, head = time.monotonic() + timeout_s, None
        try:
            with self._connect(to, timeout_s) as connection:
                # A shop may refuse a body early, and its answer is still there to read.
                with contextlib.suppress(BrokenPipeError):
                    connection.sendall(_head(method, to, headers) + body)
                line = _Line(connection, timeout_s, deadline)
                answer = HTTPResponse(cast(socket.socket, line), method=method)
                answer.begin()
                line.deadline += timeout_s  # A body that still flows is cut, and not given up.
                _read_as_utf8(head := answer.headers)
                content = _beginning(_unpacked(answer), deadline)
        except TimeoutError:
            raise NoReplyError("timeout", head) from None
        except (OSError, HTTPException, ValueError, OverflowError):
            raise NoReplyError("connection", head) from None
        return Reply(answer.status, head, content)

    def handle_request(self, request: "httpx2.Request") -> "httpx2.Response":
        """For programs that give this transport to an httpx client."""
        import httpx2

        to, timeout_s = Address.of(str(request.url)), request.extensions["timeout"]["read"]
        try:
            reply = self.exchange(request.method, to, request.headers, request.read(), timeout_s)
        except NoReplyError as error:
            late = error.problem == "timeout"
            raise (httpx2.ReadTimeout if late else httpx2.NetworkError)(error.problem) from None
        del reply.head["content-encoding"]
        fields = [(name.encode(), value.encode()) for name, value in reply.head.items()]
        return httpx2.Response(reply.status, headers=fields, content=reply.body)

    def close(self) -> None:
        self._reached.clear()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def _connect(self, to: Address, timeout_s: float) -> socket.socket:
        place = to.host, to.port
        connection = self._connect_as_before(place, timeout_s)
        if connection is None:
            connection = socket.create_connection(place, timeout_s)
            self._reached[place] = connection.family, connection.getpeername()
        if to.scheme == "https":
            return self._tls.wrap_socket(connection, server_hostname=to.host)
        return connection

    def _connect_as_before(self, place: tuple[str, int], timeout_s: float) -> socket.socket | None:
        """localhost has two addresses, and Windows takes seconds to refuse the wrong one."""
        if (reached := self._reached.get(place)) is None:
            return None
        connection = socket.socket(reached[0])
        try:
            connection.settimeout(timeout_s)
            connection.connect(reached[1])
        except OSError:
            connection.close()
            self._reached.pop(place, None)
            return None
        return connection

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        if self._verify:
            import httpx2

            return httpx2.create_ssl_context()
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        return context


class _Line(io.RawIOBase):
    """A socket's own timeout starts anew with every byte, so a trickle could last for ever."""

    def __init__(self, connection: socket.socket, timeout_s: float, deadline: float) -> None:
        self.deadline = deadline
        self._connection = connection
        self._timeout_s = timeout_s

    def makefile(self, _mode: str) -> io.BufferedReader:
        return io.BufferedReader(self)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if (left_s := self.deadline - time.monotonic()) <= 0:
            raise TimeoutError
        self._connection.settimeout(min(left_s, self._timeout_s))
        return self._connection.recv_into(buffer)


class _Head(HTTPConnection):
    """Has the standard library write a request's head, and refuse what may not stand in one."""

    written = b""

    def send(self, data: Any) -> None:
        self.written += data


def _head(method: str, to: Address, headers: Mapping[str, str]) -> bytes:
    head = _Head(to.host, to.port)
    head.putrequest(method, to.target, skip_host=True, skip_accept_encoding=True)
    for name, value in headers.items():
        head.putheader(name, value.encode())
    head.endheaders()
    return head.written


def _read_as_utf8(head: HTTPMessage) -> None:
    """The standard library takes headers for Latin-1, and shops write UTF-8."""
    if all(value.isascii() for value in head.values()):
        return
    fields = head.items()
    for name, _ in fields:
        del head[name]
    for name, value in fields:
        try:
            head[name] = value.encode("latin-1").decode()
        except UnicodeError:
            head[name] = value


def _chunks(answer: HTTPResponse) -> Iterator[bytes]:
    while chunk := answer.read1(_CHUNK_BYTES):
        yield chunk
    if answer.length:
        raise HTTPException("The answer was cut short.")


def _unpacked(answer: HTTPResponse) -> Iterator[bytes]:
    if not (packing := answer.headers.get_all("content-encoding")):
        yield from _chunks(answer)
        return
    import httpx2

    headers = [(b"content-encoding", each.encode()) for each in packing]
    try:
        yield from httpx2.Response(200, headers=headers, content=_chunks(answer)).iter_bytes()
    except httpx2.DecodingError as error:
        raise HTTPException("The answer cannot be unpacked.") from error


def _beginning(chunks: Iterable[bytes], deadline: float) -> bytes:
    body = bytearray()
    for chunk in chunks:
        body += chunk
        if len(body) > LARGEST_PAGE_BYTES or time.monotonic() > deadline:
            break
    return bytes(body)
