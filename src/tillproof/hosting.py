"""Runs a web app on a port, in a thread. The dashboard and the desk share it."""

import errno
import os
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn
from starlette.types import ASGIApp

from tillproof.core.errors import HarnessError, InputError

_LAST_CALLS_S = 5


def listen(host: str, port: int) -> socket.socket:
    """Port 0 is any free one."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:
        number = getattr(error, "errno", None) or 0
        if number == errno.EADDRINUSE:
            hint = "It may be running already. Give another --port, or 0 for any free one."
            raise InputError(f"Port {port} is taken.", hint) from None
        cause = os.strerror(number) if number > 0 else "no such address"
        raise InputError(f"Port {port} of {host!r:.60} cannot be used: {cause}.") from None
    # asyncio sets this only on sockets of its own, and without it each answer waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@contextmanager
def hosted(
    app: ASGIApp, listener: socket.socket, *, behind_a_proxy: bool = False
) -> Iterator[threading.Thread]:
    config = uvicorn.Config(
        app,
        log_level="error",
        access_log=False,  # An address can hold a key.
        lifespan="off",
        ws="none",
        server_header=False,
        proxy_headers=behind_a_proxy,  # With no proxy to set them, anybody could forge them.
        timeout_graceful_shutdown=_LAST_CALLS_S,
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener.dup()],), daemon=True)
    thread.start()
    try:
        while not server.started:
            if not thread.is_alive():
                raise HarnessError("The web server did not start.")
            time.sleep(0.01)
        yield thread
    finally:
        server.should_exit = True
        thread.join(2 * _LAST_CALLS_S)
