"""The only way out of isolation: a process outside dials listed addresses on request."""

import asyncio
import contextlib
import socket
import threading
from collections.abc import Collection

from tillproof.wire.streams import Stream

_DIAL_TIMEOUT_S = 10
_LONGEST_MESSAGE = 1024


def keep_gate(channel: socket.socket, ports: Collection[int], hosts: Collection[str]) -> None:
    """Runs outside until the channel closes. It opens local `ports`, and any port of `hosts`."""
    with channel, contextlib.suppress(OSError):
        while request := channel.recv(_LONGEST_MESSAGE):
            host, _, port = request.decode().rpartition(":")
            try:
                if host not in hosts and not (host == "localhost" and int(port) in ports):
                    raise OSError("the shop file does not name it")
                with socket.create_connection((host, int(port)), _DIAL_TIMEOUT_S) as connection:
                    socket.send_fds(channel, [b"open"], [connection.fileno()])
            except OSError as error:
                channel.sendall(str(error).encode()[:_LONGEST_MESSAGE])


class Gate:
    """The inside end."""

    def __init__(self, channel: socket.socket) -> None:
        self._channel = channel
        self._one_at_a_time = threading.Lock()

    async def dial(self, host: str, port: int) -> Stream:
        return await asyncio.open_connection(sock=await asyncio.to_thread(self._ask, host, port))

    def _ask(self, host: str, port: int) -> socket.socket:
        with self._one_at_a_time:
            self._channel.sendall(f"{host}:{port}".encode())
            message, descriptors, _, _ = socket.recv_fds(self._channel, _LONGEST_MESSAGE, 1)
        if not descriptors:
            raise OSError(message.decode(errors="replace"))
        connection = socket.socket(fileno=descriptors[0])
        connection.set_inheritable(False)
        return connection
