"""Decides how the shop's calls get to the front: in isolation, without it, or attached."""

import contextlib
import socket
from dataclasses import dataclass, replace
from ipaddress import IPv4Address
from pathlib import Path

from tillproof.core.errors import HarnessError
from tillproof.core.hosts import is_local
from tillproof.core.traffic import Response
from tillproof.engine.events import Emit, Notice
from tillproof.engine.home import home_folder
from tillproof.engine.job import Job
from tillproof.providers.base import Provider
from tillproof.shop.actions import to_json
from tillproof.shop.file import ShopFile, reach
from tillproof.shop.file.schema import Stub
from tillproof.shop.setup import setup_values
from tillproof.shop.templates import fill
from tillproof.wire.assistants import model_hosts
from tillproof.wire.conversation import Dial, dial_directly
from tillproof.wire.front import LOOPBACK, Front
from tillproof.wire.gate import Gate
from tillproof.wire.isolation import protect, why_not_isolated, write_hosts_file
from tillproof.wire.static import Files
from tillproof.wire.switchboard import Hosts

_FIRST_ALLOWED_ADDRESS = IPv4Address("127.0.80.1")
_HTTP, _HTTPS = 80, 443


@dataclass(frozen=True)
class Network:
    hosts: Hosts
    isolated: bool = False
    dial: Dial = dial_directly


def choose_network(job: Job, provider: Provider, gate: socket.socket | None, emit: Emit) -> Network:
    """Enters isolation where it can. It must run before any thread is started."""
    hosts = hosts_of(job.file, provider, job.options.listen)
    hosts = replace(hosts, files=_served_files(job))
    because = job.unisolated_because
    if because is None:
        hosts_file = job.scratch / "hosts"
        answered = [(LOOPBACK, host) for host in hosts.answered]
        write_hosts_file(hosts_file, [*answered, *_allowed_addresses(hosts)])
        because = why_not_isolated(hosts_file)
    if because is None and gate is not None:
        _protect(job)
        ports = ", ".join(map(str, sorted(job.bridged_ports)))
        but = f" Bridged in: port {ports}." if ports else ""
        emit(Notice(f"Isolated: the shop has no route off this machine.{but}"))
        return Network(hosts, isolated=True, dial=Gate(gate).dial)
    if job.options.isolate:
        raise HarnessError(f"--isolate cannot be had: {because}.", "Run without --isolate.")
    risk = f"A client that ignores the routing could reach the real {provider.name}."
    emit(Notice(f"Not isolated, because {because}. {risk}", warning=True))
    return Network(hosts)


def hosts_of(file: ShopFile, provider: Provider, listen: str) -> Hosts:
    declared = file.spec.hosts
    for host in set(provider.hosts) & {*declared.allow, *declared.stub, *declared.files}:
        message = f"{host} is always answered by the twin."
        raise file.source.mistake(("hosts",), message, "Take it out.")
    stubs = {host: _stub_response(stub) for host, stub in declared.stub.items()}
    models = model_hosts() if file.has_assistant else {}
    # Even a model's host that the file allows is answered here: no verdict may rest on a real one.
    allowed = [host for host in declared.allow if host not in models]
    return Hosts(provider.hosts, {**models, **stubs}, allowed, is_local(listen))


def open_inside(front: Front, job: Job, network: Network) -> None:
    """In isolation: catches clients that dial by name, and bridges what the file names."""
    if reach.fixed_port(job.file) != _HTTPS:
        front.listen_with_tls(LOOPBACK, _HTTPS)
    for port in job.bridged_ports:
        front.bridge(LOOPBACK, port, "localhost")
        with contextlib.suppress(HarnessError):  # Not every machine has IPv6.
            front.bridge("::1", port, "localhost")
    for address, host in _allowed_addresses(network.hosts):
        for port in {_HTTP, _HTTPS} - {reach.fixed_port(job.file)}:
            front.bridge(address, port, host)


def _path_of(written: str, job: Job) -> Path:
    return job.file.folder / fill(written, setup_values(job.file, job.cache))


def _served_files(job: Job) -> dict[str, Files]:
    served = {}
    for host, written in job.file.spec.hosts.files.items():
        if not (folder := _path_of(written, job)).is_dir():
            message, hint = f"There is no folder {folder}.", "Name one, or fill it in [setup]."
            raise job.file.source.mistake(("hosts", "files", host), message, hint)
        confined = job.options.confinement is not None
        served[host] = Files(folder, (job.file.folder, job.cache) if confined else (folder,))
    return served


def _protect(job: Job) -> None:
    own = [folder.resolve() for folder in (home_folder(), job.cache, job.scratch)]
    for index, written in enumerate(job.file.spec.seed.protect):
        try:
            if (path := _path_of(written, job)).exists():
                protect(path.resolve(), own)
        except OSError as error:
            place = job.file.source.place(("seed", "protect", index))
            message = f"{place}: It cannot be made read-only: {error.strerror}."
            raise HarnessError(message, "Take it out, if the shop leaves it alone.") from None


def _allowed_addresses(hosts: Hosts) -> list[tuple[str, str]]:
    return [(str(_FIRST_ALLOWED_ADDRESS + n), host) for n, host in enumerate(hosts.allowed)]


def _stub_response(stub: Stub) -> Response:
    if stub.body is None:
        return Response(stub.status, {"Content-Type": "text/plain"}, stub.text.encode())
    return Response(stub.status, {"Content-Type": "application/json"}, to_json(stub.body).encode())
