"""Routing for a shop that the user starts.

Such a shop reads its variables once, so the ports and certificates are kept from run to run.
"""

import json
import shlex
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from tillproof.core.hosts import is_local
from tillproof.engine.events import Attaching
from tillproof.shop.ports import free_port
from tillproof.system.files import replace_file
from tillproof.wire.certificates import Certificates
from tillproof.wire.routing import Routing
from tillproof.wire.switchboard import Hosts

_IN_A_CONTAINER = PurePosixPath("/tillproof")


@dataclass(frozen=True)
class Attachment:
    certificates: Certificates
    routing: Routing
    instructions: Attaching
    is_new: bool
    """Whether the variables are new, so that no running shop can have them."""


def attach(folder: Path, listen: str, hosts: Hosts) -> Attachment:
    certificates = Certificates(folder / "shared", folder / "front.pem")
    is_new = not certificates.cover(hosts.answered)
    if is_new:
        certificates.issue(hosts.answered)
    routing = Routing(listen, *_kept_ports(folder / "ports.json"), hosts.allowed)

    variables = routing.variables(certificates.shared)
    shell_file, container_file = folder / "variables.sh", folder / "container.env"
    exports = "".join(f"export {name}={shlex.quote(value)}\n" for name, value in variables.items())
    is_new = is_new or not shell_file.exists() or shell_file.read_text("utf-8") != exports
    replace_file(shell_file, exports)
    inside = routing.variables(_IN_A_CONTAINER)
    replace_file(container_file, "".join(f"{k}={v}\n" for k, v in inside.items()))
    instructions = Attaching(
        variables=variables,
        authority=certificates.authority,
        shell_file=shell_file,
        container_file=container_file,
        mount=f"{certificates.shared}:{_IN_A_CONTAINER}:ro",
        needs_host_network=is_local(listen),
    )
    return Attachment(certificates, routing, instructions, is_new)


def _kept_ports(path: Path) -> tuple[int, int]:
    try:
        kept = json.loads(path.read_text("utf-8"))
        return int(kept["proxy"]), int(kept["tls"])
    except (OSError, ValueError, KeyError, TypeError):
        proxy = free_port()
        tls = free_port({proxy})
        replace_file(path, json.dumps({"format": 1, "proxy": proxy, "tls": tls}))
        return proxy, tls
