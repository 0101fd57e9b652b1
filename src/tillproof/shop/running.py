"""One running copy of a shop, with its services: started, seeded, restarted and stopped."""

import contextlib
import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

import psutil

from tillproof.core.redaction import Redactor
from tillproof.shop.actions import Visitor
from tillproof.shop.commands import Commands, inherited_environment, shop_path, with_path
from tillproof.shop.confinement import Confinement, Needs, Walls, walls_for
from tillproof.shop.file import ShopFile, reach
from tillproof.shop.ports import free_port, is_open
from tillproof.shop.processes import Process, describe_exit, wait_until
from tillproof.shop.readiness import Readiness
from tillproof.shop.secrets import secrets_of
from tillproof.shop.services import running_service
from tillproof.shop.session import Session, Site
from tillproof.shop.setup import setup_values
from tillproof.shop.templates import fill
from tillproof.shop.working_copy import lay_out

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
    confinement: Confinement | None = None
    readable: tuple[Path, ...] = ()
    """What a confined shop must be able to read, for its calls to be routed."""


class RunningShop:
    def __init__(self, file: ShopFile, surroundings: Surroundings) -> None:
        self.file = file
        spec, named_ports = file.spec, reach.local_ports(file)
        self.port = reach.fixed_port(file) or free_port(named_ports)
        self._service_ports: dict[str, int] = {}
        for name, service in spec.services.items():
            taken = {self.port, *named_ports, *self._service_ports.values()}
            self._service_ports[name] = service.port or free_port(taken)
        self.values: dict[str, object] = {
            **setup_values(file, surroundings.cache),
            **surroundings.settings,
            **{f"{name}.port": port for name, port in self._service_ports.items()},
            "port": self.port,
            "data": surroundings.data,
        }
        self._walls = self._plan_walls(surroundings)
        inherited = inherited_environment()
        if self._walls:
            inherited, self.values["python"] = (
                self._walls.environment(inherited),
                self._walls.python,
            )
        url = self.values["url"] = fill(spec.shop.url, self.values).rstrip("/")
        other_ports = {*named_ports, *self._service_ports.values()}
        self.site = Site(url, spec.shop.timeout_s, spec.shop.pace_s, other_ports)

        own = {name: fill(value, self.values) for name, value in spec.shop.env.items()}
        env = with_path(inherited | own, file, self.values)
        surroundings.redact.add(secrets_of(file))
        surroundings.redact.add_named(own)
        self.commands = Commands(
            file,
            surroundings.owner,
            file.folder / fill(spec.shop.cwd, self.values),
            {**env, **surroundings.routing(env)},
            self.values,
            surroundings.redact,
            walls=self._walls,
        )
        self._data = surroundings.data
        self._processes: list[Process] = []
        self._daemonised = False
        self._cleanup = contextlib.ExitStack()
        self._readiness = Readiness(self.site, self.commands)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        with self._cleanup:
            self._stop()

    def bring_up(self, announce: Callable[[str], None]) -> None:
        spec, commands = self.file.spec, self.commands
        self._data.mkdir()
        if self._walls:
            self._cleanup.enter_context(self._walls)
        self._seed_data_folder()  # First, since the shop may run in it.
        lay_out(self.file, self._data, self.values, confined=self._walls is not None)
        if not (self.reach(commands.cwd) or commands.cwd).is_dir():
            message, hint = f"There is no folder {commands.cwd}.", "Name one that exists."
            raise self.file.source.mistake(("shop", "cwd"), message, hint)
        for name, port in self._service_ports.items():
            announce(f"Starting {name}")
            self._cleanup.enter_context(running_service(commands, name, port))
        for index, command in enumerate(spec.seed.before_start):
            announce("Seeding")
            commands.run(("seed", "before_start", index), command, spec.seed.timeout_s)
        announce(f"{'Waiting for' if self.file.attached else 'Starting'} {spec.shop.name}")
        if not self.file.attached and self.is_listening():
            hint = "Something took it a moment ago. Run this again."
            if reach.fixed_port(self.file):
                hint = "Stop what uses it, or write {port}."
            raise commands.failure(("shop", "url"), f"Port {self.port} is taken.", hint)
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
        self._readiness.wait(self._processes[0] if self._processes else None)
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
            return exited() or self._readiness.ask().problem != "connection"

        if ask and not wait_until(decided, _OUTAGE_S):
            return "it no longer takes connections"
        return f"its process {describe_exit(self._exit_code or 0)}" if exited() else None

    def check_workers(self) -> None:
        workers = self._processes[0 if self.file.attached else 1 :]
        for index, worker in enumerate(workers):
            if worker.exit_code:
                output = self.commands.tail(f"worker-{index}")
                raise self.commands.death(("shop", "workers", index), worker.exit_code, output)

    def members(self) -> list[psutil.Process]:
        return [member for process in self._processes for member in process.members()]

    def reach(self, path: Path) -> Path | None:
        """Where a file of the shop's is found. None if it leads out of a confined shop's walls."""
        return self._walls.reach(path) if self._walls else path

    def output(self) -> str:
        return self.commands.tail("shop")

    @property
    def _exit_code(self) -> int | None:
        return None if self.file.attached or not self._processes else self._processes[0].exit_code

    def _stop(self) -> None:
        while self._processes:
            self._processes[-1].stop()
            self._processes.pop()

    def _plan_walls(self, given: Surroundings) -> Walls | None:
        if given.confinement is None:
            return None
        if self.file.attached:
            message = "A shop that is already running cannot be confined."
            raise self.file.source.mistake(("shop",), message, "Give it a start command.")
        tmp = given.data.with_name("tmp")
        needs = Needs(given.owner, tmp, [given.cache, given.data], given.readable)
        return walls_for(given.confinement, needs, shop_path(self.file, self.values))

    def _seed_data_folder(self) -> None:
        if (source := self.file.spec.seed.data) is None:
            return
        folder = self.file.folder / fill(source, self.values)
        if self._walls:  # From inside, where a link leads only to what the shop may read anyway.
            copying = ["cp", "-RLp", "{source}/.", "{data}"]
            values, timeout_s = {**self.values, "source": folder}, self.file.spec.seed.timeout_s
            replace(self.commands, cwd=self._data).run(("seed", "data"), copying, timeout_s, values)
            return
        try:
            shutil.copytree(folder, self._data, dirs_exist_ok=True)
        except OSError as error:
            message = f"{folder} cannot be copied: {error.strerror or error}."
            raise self.file.source.mistake(("seed", "data"), message, "Name a folder.") from None
