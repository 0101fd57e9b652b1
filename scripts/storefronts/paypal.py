"""Puts the twin where PayPal would be.

Without it pretix could not draw PayPal's button, and express-cart, which stores an order only
once PayPal has answered, would show no order even if its order button were pressed.
"""

import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from storefronts.recipes import StorefrontError
from tillproof.providers.paypal.hosts import HOSTS
from tillproof.wire.certificates import Certificates
from tillproof.wire.isolation import write_hosts_file

PORT = 443
START_TIMEOUT_S = 120


def write_hosts(path: Path) -> None:
    """What to mount over /etc/hosts, so that the shops call the twin."""
    write_hosts_file(path, [("127.0.0.1", host) for host in HOSTS])


def certificates_in(folder: Path) -> Certificates:
    return Certificates(folder / "shared", folder / "front.pem")


@contextmanager
def serving(folder: Path) -> Iterator[Certificates]:
    options = ["--port", "0", "--tls-port", str(PORT), "--certificates", str(folder)]
    command = [sys.executable, "-m", "tillproof", "twin", *options]
    log = folder.with_name("twin.log")
    with log.open("wb") as output, subprocess.Popen(command, stdout=output, stderr=output) as twin:
        try:
            deadline = time.monotonic() + START_TIMEOUT_S
            while not _listening():
                if twin.poll() is not None or time.monotonic() > deadline:
                    raise StorefrontError(f"The PayPal twin did not start:\n{log.read_text()}")
                time.sleep(0.2)
            yield certificates_in(folder)
        finally:
            twin.terminate()


def _listening() -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", PORT)) == 0
