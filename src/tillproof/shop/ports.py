"""Ports of this machine."""

import random
import socket
import sys
from collections import deque
from collections.abc import Collection

from tillproof.core.errors import HarnessError
from tillproof.core.hosts import is_local

# Below the range from which outgoing connections take theirs, so that none takes a shop's
# port while it restarts.
_CHOICES = range(15000, 32000)
_TRIES = 200
_MOST_CLAIMS = 32
_claims: deque[int] = deque()


def free_port(taken: Collection[int] = ()) -> int:
    for port in random.SystemRandom().sample(_CHOICES, _TRIES):
        if port not in taken and _is_free(port) and _claim(port):
            return port
    raise HarnessError("No free port was found.", "Stop some of this machine's servers.")


def is_open(port: int, host: str = "localhost") -> bool:
    # Windows takes two seconds to refuse, even on loopback.
    timeout_s = 0.2 if sys.platform == "win32" and is_local(host) else 2
    try:
        socket.create_connection((host, port), timeout_s).close()
    except OSError:
        return False
    return True


def _is_free(port: int) -> bool:
    with socket.socket() as probe:
        try:
            probe.bind(("127.0.0.1", port))
        except OSError:
            return False
    return not is_open(port)  # A server on ::1 would be taken for the shop as well.


def _claim(port: int) -> bool:
    """Keeps other runs off a port while its shop is not listening, by holding a UDP stand-in."""
    claim = socket.socket(type=socket.SOCK_DGRAM)
    try:
        claim.bind(("127.0.0.1", port + len(_CHOICES)))
    except OSError:
        claim.close()
        return False
    _claims.append(claim.detach())
    if len(_claims) > _MOST_CLAIMS:
        socket.close(_claims.popleft())
    return True
