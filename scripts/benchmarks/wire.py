"""The latency that the wire adds on a kept connection, beside what mitmproxy adds.

Each way reads the same order from the same twin, in turns. The wire is charged with everything but
the twin's own time to answer, so also with the client and the sockets. mitmproxy is charged only
with what it adds to a direct request.
"""

import base64
import contextlib
import json
import shutil
import ssl
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from http.client import HTTPConnection, HTTPSConnection
from pathlib import Path
from random import SystemRandom

import environment

from benchmarks.lone_twin import lone_twin
from benchmarks.measuring import BenchmarkError, Figure, scratch_folder
from tillproof.core.clock import Clock
from tillproof.core.traffic import Request
from tillproof.providers import default_provider
from tillproof.shop.ports import free_port, is_open
from tillproof.shop.processes import wait_until

HOST = "api-m.sandbox.paypal.com"
ROUNDS, REQUESTS = 20, 100
_ORDER = {
    "intent": "CAPTURE",
    "purchase_units": [{"amount": {"currency_code": "EUR", "value": "19.99"}}],
}
_OWN_ENVIRONMENT = environment.ROOT / ".programs" / "mitmproxy"

Ask = Callable[[str, str, Mapping[str, str], bytes], tuple[int, bytes]]


def measure() -> Iterator[Figure]:
    mitmdump = _mitmdump()
    with lone_twin() as twin, _mitmproxy(mitmdump, twin.port) as (proxy_port, proxy_authority):
        ways = {
            "twin": _in_this_process(),
            "direct": _over(HTTPConnection("127.0.0.1", twin.port)),
            "wire": _over(_tunnel(twin.port, twin.authority)),
            "mitmproxy": _over(_tunnel(proxy_port, proxy_authority)),
        }
        readers = {name: _reader(ask) for name, ask in ways.items()}
        taken: dict[str, list[float]] = {name: [] for name in ways}
        for _ in range(ROUNDS):
            for name, read in readers.items():
                taken[name] += (read() for _ in range(REQUESTS))
    ms = {name: statistics.median(seconds) * 1000 for name, seconds in taken.items()}
    ours, theirs = ms["wire"] - ms["twin"], ms["mitmproxy"] - ms["direct"]
    version = subprocess.check_output([mitmdump, "--version"], encoding="utf-8").split()[1]
    yield Figure(
        "latency that the wire adds",
        f"{ours:.2f} ms: {ours / theirs:.2f} × mitmproxy's",
        f"mitmproxy {version} adds {theirs:.2f} ms",
        "a third",
        ours <= theirs / 3,
    )


def _mitmdump() -> str:
    """The one on PATH, or one in an environment of its own: its pins clash with tillproof's."""
    programs = _OWN_ENVIRONMENT / environment.BIN.name
    if not (shutil.which("mitmdump") or shutil.which("mitmdump", path=programs)):
        print(f"Installing mitmproxy into {_OWN_ENVIRONMENT}", flush=True)
        subprocess.run([sys.executable, "-m", "venv", str(_OWN_ENVIRONMENT)], check=True)
        subprocess.run([programs / "python", "-m", "pip", "install", "-q", "mitmproxy"], check=True)
    return shutil.which("mitmdump") or str(programs / "mitmdump")


@contextlib.contextmanager
def _mitmproxy(mitmdump: str, twin_port: int) -> Iterator[tuple[int, str]]:
    port = free_port(())
    with scratch_folder() as folder:
        settings = {
            "listen_host": "127.0.0.1",
            "listen_port": port,
            "confdir": folder,
            # Otherwise it would dial the real host to copy its certificate.
            "connection_strategy": "lazy",
            "upstream_cert": "false",
            "map_remote": f"|^https://[^/]+|http://127.0.0.1:{twin_port}",
        }
        flags = [f"--set={name}={value}" for name, value in settings.items()]
        with subprocess.Popen([mitmdump, "--quiet", *flags]) as process:
            try:
                authority = Path(folder, "mitmproxy-ca-cert.pem")
                if not wait_until(lambda: is_open(port) and authority.exists(), 60):
                    raise BenchmarkError("mitmproxy did not start.")
                yield port, str(authority)
            finally:
                process.terminate()


def _tunnel(proxy_port: int, authority: str) -> HTTPConnection:
    trust = ssl.create_default_context(cafile=authority)
    connection = HTTPSConnection("127.0.0.1", proxy_port, context=trust)
    connection.set_tunnel(HOST, 443)
    return connection


def _over(connection: HTTPConnection) -> Ask:
    def ask(method: str, path: str, headers: Mapping[str, str], body: bytes) -> tuple[int, bytes]:
        connection.request(method, path, body or None, headers)
        answer = connection.getresponse()
        if answer.will_close:
            raise BenchmarkError("The connection was not kept.")
        return answer.status, answer.read()

    return ask


def _in_this_process() -> Ask:
    twin = default_provider().twin(Clock(), SystemRandom())

    def ask(method: str, path: str, headers: Mapping[str, str], body: bytes) -> tuple[int, bytes]:
        response = twin.answer(Request(method, HOST, path, headers, body)).response
        return response.status, response.body

    return ask


def _reader(ask: Ask) -> Callable[[], float]:
    """Creates an order, and returns what times one reading of it."""
    login = {
        "authorization": f"Basic {base64.b64encode(b'id:secret').decode()}",
        "content-type": "application/x-www-form-urlencoded",
    }
    token = json.loads(ask("POST", "/v1/oauth2/token", login, b"grant_type=client_credentials")[1])
    headers = {
        "authorization": f"Bearer {token['access_token']}",
        "content-type": "application/json",
    }
    order = json.loads(ask("POST", "/v2/checkout/orders", headers, json.dumps(_ORDER).encode())[1])
    path = f"/v2/checkout/orders/{order['id']}"

    def read() -> float:
        began = time.perf_counter()
        status, _ = ask("GET", path, headers, b"")
        taken = time.perf_counter() - began
        if status != 200:
            raise BenchmarkError(f"Reading an order gave {status}.")
        return taken

    return read
