"""Ports of this machine."""

import random
import socket
from collections.abc import Collection

from tillproof.core.errors import HarnessError

# Below the range from which outgoing connections take theirs, so that none takes a shop's
# port while it restarts.
_CHOICES = range(15000, 32000)
_TRIES = 200


def free_port(taken: Collection[int] = ()) -> int:
    for port in random.SystemRandom().sample(_CHOICES, _TRIES):
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
        if port not in taken:
            return port
    raise HarnessError("No free port was found.", "Stop some of this machine's servers.")


def is_open(port: int, host: str = "localhost") -> bool:
    try:
        socket.create_connection((host, port), timeout=2).close()
    except OSError:
        return False
    return True
