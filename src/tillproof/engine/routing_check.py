"""Without isolation, checks before the first purchase that the shop's calls will reach the twin."""

import contextlib
import re
from dataclasses import replace

import psutil

from tillproof.core.errors import HarnessError
from tillproof.engine.events import Emit, Notice
from tillproof.shop.running import RunningShop
from tillproof.wire.routing import Routing
from tillproof.wire.switchboard import ROUTING_CHECK_HOST

_RUNTIME = re.compile(r"(python|node|ruby|java|php|bun|deno)[\d.]*(\.exe)?", re.I)
_PROBE_TIMEOUT_S = 20
# These use the clients that ignore the proxy. The name exists nowhere but in the front.
_PROBES = {
    "python": (
        "-c",
        f"import http.client as h; c = h.HTTPSConnection('{ROUTING_CHECK_HOST}'); "
        "c.request('GET', '/'); c.getresponse()",
    ),
    "node": ("-e", f"require('https').get('https://{ROUTING_CHECK_HOST}/', () => process.exit())"),
}


def check_routing(shop: RunningShop, routing: Routing, emit: Emit, backend: str) -> None:
    server = _server(shop)
    # A Python or Ruby server that renames itself writes the name over its environment.
    if server is None or (not server[2] and server[0] != "node"):
        text = "The shop's process cannot be inspected, so the first purchase checks the routing."
        emit(Notice(text, warning=True))
        return
    runtime, program, env = server
    if not routing.is_in(env):
        if shop.file.attached:
            hint = "Start it again with the variables above, and repeat this command."
            raise HarnessError("The running shop lacks tillproof's variables.", hint)
        message = "The shop's process has lost the variables that route its calls to the twin."
        hint = "Have the command pass its environment on: no sudo, env -i or container."
        raise shop.commands.failure(("shop", "start"), message, hint)
    # An attached shop may be in a container, where its program's path means something else.
    if runtime in _PROBES and not shop.file.attached:
        probing = replace(shop.commands, env=env)
        key = ("shop", "start")
        code, _, errors = probing.attempt(key, [program, *_PROBES[runtime]], _PROBE_TIMEOUT_S)
        if code != 0:
            message = f"A test call from the shop's {runtime} did not reach the twin."
            hint = "Keep the start command from replacing NODE_OPTIONS, PYTHONPATH or the CA."
            raise shop.commands.failure(key, message, hint, errors.tail(shop.commands.redact))
    emit(Notice(f"Routing checked: the shop's {runtime} is pointed at the {backend}."))


def _server(shop: RunningShop) -> tuple[str, str, dict[str, str]] | None:
    """The runtime, program and environment of what listens on the shop's port, where known."""
    for process in psutil.process_iter() if shop.file.attached else shop.members():
        with contextlib.suppress(psutil.Error, OSError):
            program = process.exe()
            runtime = _RUNTIME.fullmatch(re.split(r"[/\\]", program)[-1])
            listening = runtime and any(
                connection.status == psutil.CONN_LISTEN and connection.laddr.port == shop.port
                for connection in process.net_connections("tcp")
            )
            if runtime and listening:
                return runtime[1].lower(), program, process.environ()
    return None
