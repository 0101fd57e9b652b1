"""Asks a shop whether it is up, and explains why it never came up."""

import contextlib
import time
from dataclasses import replace
from urllib.parse import urlsplit

import psutil

from tillproof.core.errors import HarnessError
from tillproof.core.history import Exchange
from tillproof.shop.commands import Commands
from tillproof.shop.ports import is_open
from tillproof.shop.processes import Process, wait_until
from tillproof.shop.session import Outgoing, Session, Site
from tillproof.shop.templates import fill_url

# A shop that has answered "not here" for this long is up, and the path is wrong.
_WRONG_PATH_AFTER_S = 8
_LONGEST_PROBE_S = 10
# The pause between two knocks, as a share of the time that the start has taken so far.
_KNOCK_SHARE = 0.02
_KNOCK_PAUSES_S = 0.001, 0.05


class Readiness:
    def __init__(self, site: Site, commands: Commands) -> None:
        self._commands = commands
        self._shop = commands.file.spec.shop
        self._site = replace(site, pace_s=0, timeout_s=min(site.timeout_s, _LONGEST_PROBE_S))
        self._session = Session(self._site)
        address = fill_url(self._shop.ready or "/", commands.values)
        if (url := site.resolve(address)) is None:
            message, hint = f"{address} is not the shop's address.", 'Write a path, like "/health".'
            raise commands.file.source.mistake(("shop", "ready"), message, hint)
        self._url = url
        parts = urlsplit(url)
        port = parts.port or (443 if parts.scheme == "https" else 80)
        self._address = port, parts.hostname or "localhost"
        self._quickest_s: float | None = None

    def ask(self) -> Exchange:
        return self._session.visit(Outgoing("GET", self._url)).exchanges[0]

    def wait(self, process: Process | None) -> None:
        """`process` is the shop's, unless it is attached."""
        status: int | None = None
        answering_since: float | None = None
        deadline = time.monotonic() + self._shop.start_timeout_s
        is_listening = process is not None and self._await_port(process, deadline)

        def decided() -> bool:
            nonlocal status, answering_since, is_listening
            if process and (code := process.death()) is not None:
                output, when = self._commands.tail("shop"), " before the shop was ready"
                raise self._commands.death(("shop", "start"), code, output, when)
            status = self.ask().status if is_listening or is_open(*self._address) else None
            is_listening = False
            if status is None or status >= 500:
                return False
            answering_since = answering_since or time.monotonic()
            return is_ready() or time.monotonic() - answering_since > _WRONG_PATH_AFTER_S

        def is_ready() -> bool:
            worst = 400 if self._shop.ready else 500
            return status is not None and (status < worst or status == 429)

        wait_until(decided, deadline - time.monotonic())
        if not is_ready():
            raise self._not_ready(status, process)

    def _await_port(self, process: Process, deadline: float) -> bool:
        """Knocking is far cheaper than asking, and leaves the processor to the shop."""
        began, (shortest_s, longest_s) = time.monotonic(), _KNOCK_PAUSES_S
        while process.exit_code is None and time.monotonic() < deadline:
            is_listening, taken_s = is_open(*self._address), time.monotonic() - began
            if is_listening:
                self._quickest_s = min(taken_s, self._quickest_s or taken_s)
                return True
            # No system announces a new listener, but a restart takes about as long as the last.
            expected_in_s = (self._quickest_s or 0) - taken_s
            time.sleep(min(max(shortest_s, taken_s * _KNOCK_SHARE, expected_in_s / 2), longest_s))
        return False

    def _not_ready(self, status: int | None, process: Process | None) -> HarnessError:
        commands, output = self._commands, self._commands.tail("shop")
        if status is not None:
            message = f"{self._shop.ready or '/'} answers {status}."
            hint = "Name a path that answers 200 once the shop is up."
            return commands.failure(("shop", "ready"), message, hint, output)
        message = f"Nothing answered at {self._site.url} within {self._shop.start_timeout_s:g} s."
        if process is None:
            return commands.failure(("shop", "url"), message, "Start the shop at that address.")
        hint = 'Give the shop its port, as in PORT = "{port}", or raise shop.start_timeout_s.'
        if commands.values["port"] in (ports := _listening_ports(process)):
            hint = 'It listens on another address: name that in shop.url, as "http://[::1]:{port}".'
        elif ports:
            hint = f"The shop listens on port {', '.join(map(str, ports))}. {hint}"
        return commands.failure(("shop", "start"), message, hint, output)


def _listening_ports(process: Process) -> list[int]:
    ports = set()
    for member in process.members():
        with contextlib.suppress(psutil.Error):
            connections = member.net_connections("tcp")
            ports |= {c.laddr.port for c in connections if c.status == psutil.CONN_LISTEN}
    return sorted(ports)
