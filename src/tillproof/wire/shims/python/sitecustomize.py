"""Loaded into a shop's Python, for clients that ignore the proxy and CA variables.

It points connections to port 443 at tillproof's front, and adds tillproof's CA wherever a
client loads roots of its own. The certificate is still verified. It then runs each file in
`extras/`, where a provider puts what its own clients need.
"""

import glob
import importlib.machinery
import importlib.util
import os
import socket
import ssl
import sys
from typing import Any

_HERE = os.path.dirname(os.path.abspath(__file__))
_AUTHORITY = os.path.join(os.path.dirname(_HERE), "ca.pem")
_ALLOWED = os.environ.get("TILLPROOF_ALLOWED_HOSTS", "").split(",")


def _is_outside(host: Any) -> bool:
    """A name with no dot is this machine or one of the shop's own services."""
    name = (host.decode() if isinstance(host, bytes) else host or "").lower()
    is_address = ":" in name or name.replace(".", "").isdigit()
    return "." in name and not (is_address or name.endswith(".localhost") or name in _ALLOWED)


def _route(front_host: str, front_port: int) -> None:
    resolve = socket.getaddrinfo
    load_roots = ssl.SSLContext.load_verify_locations

    def getaddrinfo(host: Any, port: Any, *args: Any, **kwargs: Any) -> Any:
        if port in (443, "443", "https") and _is_outside(host):
            host, port = front_host, front_port
        return resolve(host, port, *args, **kwargs)

    def load_verify_locations(self: ssl.SSLContext, *args: Any, **kwargs: Any) -> None:
        load_roots(self, *args, **kwargs)
        load_roots(self, _AUTHORITY)

    socket.getaddrinfo = getaddrinfo
    ssl.SSLContext.load_verify_locations = load_verify_locations  # type: ignore[method-assign]


def _run_extras() -> None:
    for path in sorted(glob.glob(os.path.join(glob.escape(_HERE), "extras", "*.py"))):
        spec = importlib.util.spec_from_file_location("tillproof_extra", path)
        if spec and spec.loader:
            spec.loader.exec_module(importlib.util.module_from_spec(spec))


def _run_the_hidden_sitecustomize() -> None:
    others = [path for path in sys.path if os.path.abspath(path or ".") != _HERE]
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", others)
    if spec and spec.loader:
        module = sys.modules["sitecustomize"] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)


_front_host, _, _front_port = os.environ.get("TILLPROOF_FRONT", "").rpartition(":")
if _front_host:
    _route(_front_host, int(_front_port))
    _run_extras()
_run_the_hidden_sitecustomize()
