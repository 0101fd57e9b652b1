"""Puts the twin beside a shop that runs under Docker Compose."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tillproof.compose import override, project
from tillproof.compose.bundles import is_wordpress
from tillproof.compose.image import write_build_context
from tillproof.core.errors import HarnessError, InputError
from tillproof.providers import default_provider
from tillproof.server.posting import NotPosted, check_listener
from tillproof.system.files import make_unversioned, write_file
from tillproof.system.settings import home_folder
from tillproof.wire.certificates import Certificates
from tillproof.wire.switchboard import Hosts


@dataclass(frozen=True)
class Written:
    file: Path
    command: list[str]
    """Compose, with every file that it must read."""
    ports: list[tuple[str, project.Json]]
    certificates: Certificates
    has_wordpress: bool


def write_override(
    compose_file: Path,
    names: Sequence[str],
    *,
    out: Path | None,
    bundles: Sequence[str],
    port: int,
    webhook: str | None,
) -> Written:
    files = project.find_files(compose_file)
    out = out or files[0].with_name("compose.tillproof.yaml")
    _check_options(out, webhook)
    # An earlier override may have the name that Compose reads by itself.
    files[1:] = [file for file in files[1:] if file.resolve() != out.resolve()]
    program = project.find_program()
    services = project.read_services(program, files)
    shops = override.choose_shops(services, names)
    for name, published in override.published_ports(services):
        first, _, last = published.get("published", "").partition("-")
        if first and int(first) <= port <= int(last or first):
            raise InputError(f"{name} publishes port {port} too.", "Give the twin another --port.")

    home = home_folder()
    folder = home / "compose" / hashlib.sha256(bytes(files[0].resolve())).hexdigest()[:12]
    certificates = Certificates(folder / "ca" / "shared", folder / "ca" / "front.pem")
    hosts = Hosts(default_provider().hosts)
    sidecar = override.Sidecar(hosts.provider, folder / "image", certificates, port, webhook)
    text = override.render(services, shops, bundles, sidecar)
    try:
        make_unversioned(folder)
        if not certificates.cover(hosts.answered):
            certificates.issue(hosts.answered)
        write_build_context(sidecar.build_context)
    except OSError as error:
        message = f"{folder} cannot be written: {error.strerror or error}."
        raise HarnessError(message, "Set TILLPROOF_HOME to a folder that you can write.") from None
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        write_file(out, text)
    except OSError as error:
        raise _unusable(out, error) from None
    # A Compose that is too old for the override says so now.
    project.read_services(program, [*files, out])
    command = project.command_for(program, [*files, out])
    has_wordpress = any(map(is_wordpress, shops.values()))
    return Written(out, command, override.published_ports(shops), certificates, has_wordpress)


def _check_options(out: Path, webhook: str | None) -> None:
    try:
        if out.exists() and not out.is_file():  # Reading a pipe would wait for ever.
            message = f"{out} cannot be written: it is not a plain file."
            raise InputError(message, "Give --out another file.")
        if out.exists() and not out.read_bytes().startswith(override.HEADING.rstrip().encode()):
            message = f"{out} exists, and tillproof did not write it."
            raise InputError(message, "Give --out another file.")
    except OSError as error:
        raise _unusable(out, error) from None
    if webhook is not None:
        try:
            check_listener(webhook, allow_remote=True)
        except NotPosted as error:
            raise InputError(f"--webhook: {error}") from None


def _unusable(out: Path, error: OSError) -> InputError:
    return InputError(f"{out} cannot be written: {error.strerror}.", "Give --out another file.")
