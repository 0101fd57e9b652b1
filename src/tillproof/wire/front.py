"""The front's listeners, on an event loop in a thread of their own."""

import asyncio
import errno
import ssl
import threading
from collections.abc import Awaitable, Callable, Coroutine
from functools import partial
from typing import Any, Self, TypeVar

from tillproof.core.errors import HarnessError
from tillproof.wire.certificates import Certificates
from tillproof.wire.conversation import Conversation, Dial, Door, dial_directly
from tillproof.wire.streams import Stream, join
from tillproof.wire.switchboard import Switchboard

LOOPBACK = "127.0.0.1"
_Result = TypeVar("_Result")


class Front:
    def __init__(
        self, switchboard: Switchboard, certificates: Certificates, dial: Dial = dial_directly
    ) -> None:
        self._switchboard = switchboard
        self._dial = dial
        self._tunnel_tls = certificates.server_context()
        self._direct_tls = certificates.server_context()
        self._direct_tls.sni_callback = self._check_name
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="front", daemon=True)
        self._servers: list[asyncio.Server] = []
        self._writers: set[asyncio.StreamWriter] = set()
        self.errors: list[BaseException] = []
        """Faults in tillproof itself. A scenario during which one happens proves nothing."""

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_exception: object) -> None:
        self._run(self._close())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def listen_as_proxy(self, host: str = LOOPBACK, port: int = 0) -> int:
        """Opens a port for CONNECT and for requests in absolute form."""
        return self._listen(self._converse, host, port)

    def listen_plainly(self, door: Door, host: str = LOOPBACK, port: int = 0) -> int:
        """Opens a proxy port on which `door` answers the requests in origin form."""
        return self._listen(partial(self._converse, door=door), host, port)

    def listen_with_tls(self, host: str = LOOPBACK, port: int = 0) -> int:
        """Opens a port for clients that believe they are dialling the provider."""
        return self._listen(self._converse, host, port, self._direct_tls)

    def bridge(self, inside: str, port: int, outside: str) -> None:
        """Relays a port of the address `inside` to the same port of the host `outside`."""

        async def relay(stream: Stream) -> None:
            await join(stream, await self._dial(outside, port))

        self._listen(relay, inside, port)

    def _listen(
        self,
        serve: Callable[[Stream], Awaitable[None]],
        host: str,
        port: int,
        tls: ssl.SSLContext | None = None,
    ) -> int:
        async def connected(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            self._writers.add(writer)
            try:
                await serve((reader, writer))
            except (OSError, asyncio.CancelledError):
                pass  # The shop hung up, or the run is over.
            except Exception as error:
                self.errors.append(error)
            finally:
                self._writers.discard(writer)
                writer.close()

        try:
            server = self._run(asyncio.start_server(connected, host, port, ssl=tls))
        except OSError as error:
            is_taken = error.errno == errno.EADDRINUSE
            cause = "the port is taken" if is_taken else error.strerror
            hint = "Stop what uses it, or name another." if is_taken else ""
            raise HarnessError(f"Could not listen on {host}:{port}: {cause}.", hint) from None
        self._servers.append(server)
        return int(server.sockets[0].getsockname()[1])

    async def _converse(self, stream: Stream, door: Door | None = None) -> None:
        await Conversation(stream, self._switchboard, self._tunnel_tls, self._dial, door).serve()

    def _check_name(self, _socket: object, name: str | None, _context: object) -> int | None:
        if name is None or self._switchboard.route(name.lower()) == "answer":
            return None
        return ssl.ALERT_DESCRIPTION_ACCESS_DENIED

    async def _close(self) -> None:
        for server in self._servers:
            server.close()
        for writer in list(self._writers):
            writer.transport.abort()
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)

    def _run(self, work: Coroutine[Any, Any, _Result]) -> _Result:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()
