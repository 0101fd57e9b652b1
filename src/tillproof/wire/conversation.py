"""The HTTP of one connection to the front: CONNECT, absolute form and direct TLS alike."""

import asyncio
import ssl
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from http import HTTPStatus
from urllib.parse import urlsplit

import h11

from tillproof.core.hosts import is_local
from tillproof.core.traffic import Request, Response
from tillproof.wire.streams import CHUNK_BYTES, Stream, join, reset
from tillproof.wire.switchboard import Switchboard

LARGEST_BODY_BYTES = 8 * 1024 * 1024
_HOP_HEADERS = (b"proxy-connection", b"proxy-authorization", b"connection", b"expect")
_REASONS = {status.value: status.phrase.encode() for status in HTTPStatus}
_BODILESS = (HTTPStatus.NO_CONTENT.value, HTTPStatus.NOT_MODIFIED.value)
_END = h11.EndOfMessage()

Dial = Callable[[str, int], Awaitable[Stream]]


@dataclass(frozen=True)
class Arrival:
    """How a request came in."""

    peer: str
    address: str
    port: int
    too_large: bool = False
    """Its body was dropped."""


Door = Callable[[Request, Arrival], Awaitable[Response | None]]
"""Answers the plain requests that are addressed to the front itself. None resets."""


class Conversation:
    def __init__(
        self,
        stream: Stream,
        switchboard: Switchboard,
        tls: ssl.SSLContext,
        dial: Dial,
        door: Door | None = None,
    ) -> None:
        self._reader, self._writer = stream
        self._switchboard = switchboard
        self._tls = tls
        self._dial = dial
        self._door = door
        self._http = h11.Connection(h11.SERVER)
        self._tunnel_host: str | None = None
        self._is_head = False

    async def serve(self) -> None:
        try:
            while isinstance(head := await self._next(), h11.Request) and await self._take(head):
                pass
        except (h11.RemoteProtocolError, ValueError) as error:
            if self._http.our_state in (h11.IDLE, h11.SEND_RESPONSE):
                await self._send(_plain(getattr(error, "error_status_hint", 400), "Bad request."))

    async def _take(self, head: h11.Request) -> bool:
        """Deals with one request. True when the connection can carry another."""
        self._is_head = head.method == b"HEAD"
        body = await self._body()
        headers = {name.decode(): value.decode("latin-1") for name, value in head.headers}
        target = head.target.decode("latin-1")
        connect = head.method == b"CONNECT"
        if connect or target.startswith("/"):
            address = urlsplit(f"//{target if connect else headers.get('host', '')}")
        else:
            address = urlsplit(target)
            target = (address.path or "/") + (f"?{address.query}" if address.query else "")
        host = self._tunnel_host or (address.hostname or "").rstrip(".")
        request = Request(head.method.decode(), host, target, headers, body or b"")
        if self._door and not self._tunnel_host and not connect and head.target.startswith(b"/"):
            arrival = self._arrival(too_large=body is None)
            return await self._reply(request, await self._door(request, arrival))
        if body is None:
            refusal = self._switchboard.too_large(request)
            return await self._reply(request, refusal or _plain(413, "The request is too large."))

        route = self._switchboard.route(host) if host else "refuse"
        # A request in origin form is addressed to the front itself, which has no pages.
        if route == "refuse" or (route == "pass" and head.target.startswith(b"/")):
            await self._send(_plain(403, f"tillproof refused {host}: see [hosts] in its docs."))
            return False
        if route == "pass":
            port = address.port or (80 if address.scheme == "http" else 443)
            await self._pass_on(head, target, body, (host, port), address.scheme == "https")
            return False
        if connect and self._writer.get_extra_info("ssl_object"):
            await self._send(_plain(400, "Ask for a tunnel on the proxy's port, in plain HTTP."))
            return False
        if connect:
            await self._open_tunnel()
            await self._writer.start_tls(self._tls)
            self._http, self._tunnel_host = h11.Connection(h11.SERVER), host
            return True
        return await self._reply(request, await self._switchboard.handle(request))

    def _arrival(self, *, too_large: bool) -> Arrival:
        peer, own = (self._writer.get_extra_info(end) for end in ("peername", "sockname"))
        return Arrival(peer[0] if peer else "", own[0], own[1], too_large)

    async def _reply(self, request: Request, response: Response | None) -> bool:
        if response is None:
            reset(self._writer)
            return False
        await self._send(response)
        reusable = self._http.our_state is self._http.their_state is h11.DONE
        if reusable:
            self._http.start_next_cycle()
            self._is_head = False
        return reusable

    async def _pass_on(
        self, head: h11.Request, target: str, body: bytes, address: tuple[str, int], tls: bool
    ) -> None:
        try:
            upstream = await (dial_directly if is_local(address[0]) else self._dial)(*address)
            if tls:
                await upstream[1].start_tls(
                    ssl.create_default_context(), server_hostname=address[0]
                )
        except OSError as error:
            await self._send(_plain(502, f"tillproof could not reach {address[0]}: {error}"))
            return
        if head.method == b"CONNECT":
            await self._open_tunnel()
            upstream[1].write(self._http.trailing_data[0])
        else:
            # The next request on this connection may be for another host, so it ends here.
            headers = [pair for pair in head.headers if pair[0] not in _HOP_HEADERS]
            headers.append((b"connection", b"close"))
            client = h11.Connection(h11.CLIENT)
            request = h11.Request(method=head.method, target=target, headers=headers)
            for event in (request, h11.Data(body), _END):
                upstream[1].write(client.send(event) or b"")
        await join((self._reader, self._writer), upstream)

    async def _open_tunnel(self) -> None:
        self._write(h11.Response(status_code=200, headers=[], reason="Connection established"))
        await self._writer.drain()

    async def _next(self) -> object:
        while (event := self._http.next_event()) is h11.NEED_DATA:
            if self._http.they_are_waiting_for_100_continue:
                self._write(h11.InformationalResponse(status_code=100, headers=[]))
            self._http.receive_data(await self._reader.read(CHUNK_BYTES))
        return event

    async def _body(self) -> bytes | None:
        """None when it is too large. It is read to the end, or the client would miss the answer."""
        body, size = bytearray(), 0
        while isinstance(event := await self._next(), h11.Data):
            size += len(event.data)
            if size <= LARGEST_BODY_BYTES:
                body += event.data
        return bytes(body) if size <= LARGEST_BODY_BYTES else None

    async def _send(self, response: Response) -> None:
        headers = list(response.headers.items())
        bodiless = response.status in _BODILESS
        if not bodiless:
            headers.append(("Content-Length", str(len(response.body))))
        reason = _REASONS.get(response.status, b"")
        self._write(
            h11.Response(status_code=response.status, headers=headers, reason=reason),
            h11.Data(b"" if self._is_head or bodiless else response.body),
            _END,
        )
        await self._writer.drain()

    def _write(self, *events: h11.Event) -> None:
        self._writer.write(b"".join(self._http.send(event) or b"" for event in events))


def _plain(status: int, text: str) -> Response:
    return Response(status, {"Content-Type": "text/plain", "Connection": "close"}, text.encode())


async def dial_directly(host: str, port: int) -> Stream:
    return await asyncio.open_connection(host, port)
