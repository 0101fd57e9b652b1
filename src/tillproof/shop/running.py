"""One running copy of a shop, with its services: started, seeded, restarted and stopped."""

import contextlib
import shutil
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

import psutil

from tillproof.core.errors import HarnessError
from tillproof.core.redaction import Redactor
from tillproof.shop.actions import Visitor
from tillproof.shop.commands import Commands, inherited_environment, with_path
from tillproof.shop.file import ShopFile, reach
from tillproof.shop.ports import free_port, is_open
from tillproof.shop.processes import Process, describe_exit, wait_until
from tillproof.shop.services import running_service
from tillproof.shop.session import Outgoing, Page, Session, Site
from tillproof.shop.setup import setup_values
from tillproof.shop.templates import fill, fill_url

# A shop that has answered "not here" for this long is up, and the path is wrong.
_WRONG_PATH_AFTER_S = 8
# How long a shop that refuses connections is given to come back or to finish dying.
_OUTAGE_S = 2


@dataclass(frozen=True)
class Surroundings:
    """What a run gives a shop."""

    owner: str
    cache: Path
    data: Path
    settings: Mapping[str, str]
    """The values of the provider's placeholders."""
    routing: Callable[[Mapping[str, str]], Mapping[str, str]]
    """From the shop's environment to the variables that route its calls."""
    redact: Redactor


class RunningShop:
    def __init__(self, file: ShopFile, surroundings: Surroundings) -> None:
        self.file = file
        spec, named_ports = file.spec, reach.local_ports(file)
        self.port = reach.fixed_port(file) or free_port(named_ports)
        self._service_ports: dict[str, int] = {}
        for name in spec.services:
            taken = {self.port, *named_ports, *self._service_ports.values()}
            self._service_ports[name] = free_port(taken)
        self.values: dict[str, object] = {
            **setup_values(file, surroundings.cache),
            **surroundings.settings,
            **{f"{name}.port": port for name, port in self._service_ports.items()},
            "port": self.port,
            "data": surroundings.data,
        }
        url = self.values["url"] = fill(spec.shop.url, self.values).rstrip("/")
        other_ports = {*named_ports, *self._service_ports.values()}
        self.site = Site(url, spec.shop.timeout_s, spec.shop.pace_s, other_ports)

        own = {name: fill(value, self.values) for name, value in spec.shop.env.items()}
        env = with_path(inherited_environment() | own, file, self.values)
        surroundings.redact.add_named(own | file.borrowed_values)
        self.commands = Commands(
            file,
            surroundings.owner,
            file.folder / fill(spec.shop.cwd, self.values),
            {**env, **surroundings.routing(env)},
            self.values,
            surroundings.redact,
        )
        self._data = surroundings.data
        self._processes: list[Process] = []
        self._daemonised = False
        self._cleanup = contextlib.ExitStack()
        self._probe = Session(replace(self.site, pace_s=0, timeout_s=min(self.site.timeout_s, 10)))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        with self._cleanup:
            self._stop()

    def bring_up(self, announce: Callable[[str], None]) -> None:
        spec, commands = self.file.spec, self.commands
        if not commands.cwd.is_dir():
            message, hint = f"There is no folder {commands.cwd}.", "Name one that exists."
            raise self.file.source.mistake(("shop", "cwd"), message, hint)
        self._make_data_folder()
        for name, port in self._service_ports.items():
            announce(f"Starting {name}")
            self._cleanup.enter_context(running_service(commands, name, port))
        for index, command in enumerate(spec.seed.before_start):
            announce("Seeding")
            commands.run(("seed", "before_start", index), command, spec.seed.timeout_s)
        announce(f"{'Waiting for' if self.file.attached else 'Starting'} {spec.shop.name}")
        if not self.file.attached and self.is_listening():
            message, hint = f"Port {self.port} is taken.", "Stop what uses it, or write {port}."
            raise commands.failure(("shop", "url"), message, hint)
        self.start()
        seeder = Visitor(Session(self.site), commands, spec.merchant.headers)
        seeded = seeder.perform(("seed", "after_start"), spec.seed.after_start, lambda: self.values)
        if setback := seeded.setback:
            raise commands.failure(setback.key, setback.message, "Mend this step.")
        self.values |= seeded.saved

    def start(self) -> None:
        """Starts the shop again if it is tillproof's to start, and waits until it is ready."""
        shop = self.file.spec.shop
        self._stop()
        if shop.start is not None:
            self._processes.append(self.commands.start(("shop", "start"), shop.start, "shop"))
        self._wait_until_ready()
        self._daemonised = self._exit_code is not None
        for index, command in enumerate(shop.workers):
            key = ("shop", "workers", index)
            self._processes.append(self.commands.start(key, command, f"worker-{index}"))

    def kill(self) -> None:
        for process in self._processes:
            process.stop(grace_s=0)

    def is_listening(self) -> bool:
        return is_open(self.port, urlsplit(self.site.url).hostname or "localhost")

    def outage(self, *, ask: bool) -> str | None:
        """How the shop went down, or None while it is up. With `ask`, it is sent a request."""

        def exited() -> bool:
            return self._exit_code is not None and not self._daemonised

        def decided() -> bool:
            return exited() or self._ask().exchanges[0].problem != "connection"

        if ask and not wait_until(decided, _OUTAGE_S):
            return "it no longer takes connections"
        return f"its process {describe_exit(self._exit_code or 0)}" if exited() else None

    def check_workers(self) -> None:
        workers = self._processes[0 if self.file.attached else 1 :]
        for index, worker in enumerate(workers):
            if worker.exit_code:
                output = self.commands.logs[f"worker-{index}"].tail(self.commands.redact)
                raise self.commands.death(("shop", "workers", index), worker.exit_code, output)

    def members(self) -> list[psutil.Process]:
        return [member for process in self._processes for member in process.members()]

    def output(self) -> str:
        log = self.commands.logs.get("shop")
        return log.tail(self.commands.redact) if log else ""

    @property
    def _exit_code(self) -> int | None:
        return None if self.file.attached or not self._processes else self._processes[0].exit_code

    def _stop(self) -> None:
        while self._processes:
            self._processes[-1].stop()
            self._processes.pop()

    def _make_data_folder(self) -> None:
        self._data.mkdir()
        if (source := self.file.spec.seed.data) is None:
            return
        folder = self.file.folder / fill(source, self.values)
        try:
            shutil.copytree(folder, self._data, dirs_exist_ok=True)
        except OSError as error:
            message = f"{folder} cannot be copied: {error.strerror or error}."
            raise self.file.source.mistake(("seed", "data"), message, "Name a folder.") from None

    def _ask(self) -> Page:
        address = fill_url(self.file.spec.shop.ready or "/", self.values)
        if (url := self.site.resolve(address)) is None:
            message, hint = f"{address} is not the shop's address.", 'Write a path, like "/health".'
            raise self.file.source.mistake(("shop", "ready"), message, hint)
        return self._probe.visit(Outgoing("GET", url))

    def _wait_until_ready(self) -> None:
        shop = self.file.spec.shop
        status: int | None = None
        answering_since: float | None = None

        def decided() -> bool:
            nonlocal status, answering_since
            code = self._exit_code
            # A command that exits well and leaves a process behind has started a daemon.
            if code or (code == 0 and not self._processes[0].members()):
                self._stop()
                raise self.commands.death(
                    ("shop", "start"), code, self.output(), " before the shop was ready"
                )
            status = self._ask().status
            if status is None or status >= 500:
                return False
            answering_since = answering_since or time.monotonic()
            return is_ready() or time.monotonic() - answering_since > _WRONG_PATH_AFTER_S

        def is_ready() -> bool:
            worst = 400 if shop.ready else 500
            return status is not None and (status < worst or status == 429)

        wait_until(decided, shop.start_timeout_s)
        if not is_ready():
            raise self._not_ready(status)

    def _not_ready(self, status: int | None) -> HarnessError:
        shop = self.file.spec.shop
        if status is not None:
            message = f"{shop.ready or '/'} answers {status}."
            hint = "Name a path that answers 200 once the shop is up."
            return self.commands.failure(("shop", "ready"), message, hint, self.output())
        message = f"Nothing answered at {self.site.url} within {shop.start_timeout_s:g} s."
        if self.file.attached:
            return self.commands.failure(
                ("shop", "url"), message, "Start the shop at that address."
            )
        hint = 'Give the shop its port, as in PORT = "{port}", or raise shop.start_timeout_s.'
        if self.port in (ports := self._listening_ports()):
            hint = 'It listens on another address: name that in shop.url, as "http://[::1]:{port}".'
        elif ports:
            hint = f"The shop listens on port {', '.join(map(str, ports))}. {hint}"
        return self.commands.failure(("shop", "start"), message, hint, self.output())

    def _listening_ports(self) -> list[int]:
        ports = set()
        for member in self.members():
            with contextlib.suppress(psutil.Error):
                connections = member.net_connections("tcp")
                ports |= {c.laddr.port for c in connections if c.status == psutil.CONN_LISTEN}
        return sorted(ports)
