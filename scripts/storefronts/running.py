"""Seeds and starts a storefront, and counts its placed orders."""

import os
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from string import Template
from typing import Any

import httpx2
import pymongo
import sqlalchemy

from storefronts.recipes import Recipe, StorefrontError

STEP_TIMEOUT_S = 300


def require_no_route() -> None:
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        raise StorefrontError("A storefront runs only in a network namespace with loopback alone.")


def variables(recipe: Recipe, data: Path) -> dict[str, str]:
    """All that a shop sees of the environment, so that no proxy or credential reaches it."""
    known = recipe.places() | {
        "DATA": str(data),
        "HOME": str(data),
        "PORT": str(recipe.port),
        "URL": f"http://localhost:{recipe.port}",
        "PATH": os.environ["PATH"],
        "LANG": "C.UTF-8",
        "PYTHONDONTWRITEBYTECODE": "1",
    }
    return known | {name: Template(value).substitute(known) for name, value in recipe.env.items()}


@contextmanager
def running(recipe: Recipe, data: Path, authority: Path) -> Iterator[None]:
    """Runs the shop in the new folder `data`, with its output in `shop.log` there.

    `authority` is the twin's CA certificate, which the shop is told to trust.
    """
    require_no_route()
    data.mkdir(parents=True)
    log = data / "shop.log"
    trust = dict.fromkeys(("NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE"), str(authority))

    def failure(what: str) -> StorefrontError:
        last = "\n".join(log.read_text(errors="replace").splitlines()[-20:])
        return StorefrontError(f"{recipe.name}: {what}\n{last}")

    @contextmanager
    def started(command: str) -> Iterator[subprocess.Popen[bytes]]:
        with log.open("ab") as output:
            process = subprocess.Popen(
                ["sh", "-c", command],
                cwd=data,
                env=variables(recipe, data) | trust,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        try:
            yield process
        finally:
            _end_group(process)

    def succeeds(command: str) -> bool:
        with started(command) as process, suppress(subprocess.TimeoutExpired):
            return process.wait(STEP_TIMEOUT_S) == 0
        return False

    def run(command: str) -> None:
        if not succeeds(command):
            raise failure(f"this failed: {command}")

    def serve(command: str, ready: Callable[[], bool]) -> None:
        process = servers.enter_context(started(command))
        deadline = time.monotonic() + STEP_TIMEOUT_S
        while not ready():
            if process.poll() is not None or time.monotonic() > deadline:
                raise failure(f"this did not become ready: {command}")
            time.sleep(0.5)

    with ExitStack() as servers:
        if recipe.service:
            serve(recipe.service["start"], lambda: succeeds(recipe.service["ready"]))
        for command in recipe.before_start:
            run(command)
        serve(recipe.start, lambda: _answers(recipe.url))
        for command in recipe.after_start:
            run(command)
        yield


def placed_orders(recipe: Recipe, data: Path) -> int:
    """Orders of any status count, so that an unpaid one does too."""
    address = Template(recipe.orders["database"]).substitute(variables(recipe, data))
    if "collection" in recipe.orders:
        client: pymongo.MongoClient[dict[str, Any]] = pymongo.MongoClient(address)
        with client:
            return client.get_database()[recipe.orders["collection"]].count_documents({})
    engine = sqlalchemy.create_engine(address, poolclass=sqlalchemy.NullPool)
    with engine.connect() as connection:
        return int(connection.execute(sqlalchemy.text(recipe.orders["sql"])).scalar_one())


def _answers(url: str) -> bool:
    try:
        return httpx2.get(url, timeout=60, trust_env=False, follow_redirects=True).is_success
    except httpx2.TransportError:
        return False


def _end_group(process: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError, subprocess.TimeoutExpired):
        os.killpg(process.pid, signal.SIGTERM)
        process.wait(10)
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()
