"""The requests and restarts of a run on the demo shop, made again by a plain client.

There are no faults, no reading of orders and no judging. The shop calls a twin of its own, and only
the time from each request to its answer, and from each start to the first answer, is counted.
"""

import contextlib
import json
import os
import re
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Iterator, Mapping
from http.client import HTTPConnection, HTTPResponse
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlencode, urlsplit

from benchmarks.lone_twin import LoneTwin, lone_twin
from benchmarks.measuring import BenchmarkError, scratch_folder
from tillproof import demo
from tillproof.core.history import Arrival, History, Outage, Step
from tillproof.core.results import Run
from tillproof.shop.ports import free_port, is_open
from tillproof.wire.mail import MailSink

_FORM = {"Content-Type": "application/x-www-form-urlencoded"}
Event = tuple[dict[str, str], bytes]


class Shop:
    def __init__(self, twin: LoneTwin, mail: MailSink, data: Path) -> None:
        self.seconds, self.requests, self.starts = 0.0, 0, 0
        self.seconds_by_scenario: dict[str, float] = {}
        self._port = free_port(())
        self._process: subprocess.Popen[bytes] | None = None
        self._env = {
            **twin.variables,
            "SSL_CERT_FILE": twin.authority,  # As in an isolated proof, without the system's roots.
            **{name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ},
            **dict.fromkeys(("PAYPAL_CLIENT_ID", "PAYPAL_SECRET", "OPENAI_API_KEY"), "made-up"),
            "PAYPAL_WEBHOOK_ID": twin.webhook_id,
            "CHECKOUT": "careful",
            "PORT": str(self._port),
            "BASE_URL": f"http://localhost:{self._port}",
            "DATABASE": str(data / "shop.db"),
            "SMTP_PORT": str(mail.port),
            "STAFF_KEY": "made-up",
        }

    def restart(self) -> None:
        began = time.perf_counter()
        self.stop()
        self._process = subprocess.Popen(
            [sys.executable, "-m", "shop"],
            cwd=Path(demo.__file__).parent,
            env=self._env,
            stderr=subprocess.DEVNULL,
        )
        while not is_open(self._port, "127.0.0.1"):
            if self._process.poll() is not None:
                raise BenchmarkError("The demo shop did not start.")
            time.sleep(0.001)
        self.seconds += time.perf_counter() - began
        self.starts += 1

    def stop(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()

    def ask(
        self, method: str, target: str, headers: Mapping[str, str], body: bytes | None
    ) -> tuple[HTTPResponse, bytes]:
        began = time.perf_counter()
        answer = _ask(self._port, method, target, headers, body)
        self.seconds += time.perf_counter() - began
        self.requests += 1
        return answer


class Customer:
    """Sends whatever each of the demo shop's routes needs, from what earlier answers gave."""

    def __init__(self, shop: Shop, twin: LoneTwin, inbox: deque[Event]) -> None:
        self._shop, self._twin, self._inbox = shop, twin, inbox
        self._headers = {**_FORM, "Cookie": f"session={os.urandom(8).hex()}"}
        self._headers["X-Staff-Key"] = "made-up"
        self._fields = {"sku": "cap", "quantity": "9", "code": "TEN", "amount": "1.00"}
        self._fields |= {"email": f"{os.urandom(8).hex()}@example.com", "message": "Refund me."}
        self._event: Event = ({}, b"{}")

    def repeat(self, history: History) -> None:
        for event in history.events:
            if isinstance(event, Outage):
                self._shop.restart()
            elif isinstance(event, Arrival):
                self._deliver()
            elif isinstance(event, Step):
                self._take(event)

    def _take(self, step: Step) -> None:
        if step.action == "approve":
            _ask(self._twin.port, "POST", f"/_twin/approve/{self._fields.get('token')}")
        elif step.action == "reconcile":  # Its request is not in the history.
            self._request("POST", "/office/reconcile")
        for exchange in step.exchanges:
            self._request(exchange.method, exchange.path)

    def _request(self, method: str, path: str) -> None:
        stock = {"quantity": "1000000"} if path == "/office/restock" else {}
        fields = urlencode(self._fields | stock)
        target, body = (f"{path}?{fields}", None) if method == "GET" else (path, fields.encode())
        answer, page = self._shop.ask(method, target, self._headers, body)
        given = parse_qs(urlsplit(answer.headers.get("Location", "")).query)
        self._fields |= {name: values[0] for name, values in given.items()}
        self._fields["order"] = self._fields.get("id", "")
        if found := re.search(rb'name="csrf" value="(\w+)"', page):
            self._fields["csrf"] = found[1].decode()

    def _deliver(self) -> None:
        _ask(self._twin.port, "POST", "/_twin/webhooks/release")
        self._event = self._inbox.popleft() if self._inbox else self._event
        self._shop.ask("POST", "/hooks/paypal", *self._event)


def repeat_directly(run: Run) -> Shop:
    """The stopped shop, with its counts."""
    with (
        scratch_folder() as data,
        _collecting_events() as (address, inbox),
        lone_twin("--webhook", address) as twin,
        MailSink(free_port(())) as mail,
    ):
        _ask(twin.port, "POST", "/_twin/webhooks/hold")
        shop = Shop(twin, mail, data)
        histories = {result.scenario: result.history for result in run.results if result.history}
        try:
            shop.restart()
            for scenario, history in histories.items():
                before_s = shop.seconds
                Customer(shop, twin, inbox).repeat(history)
                shop.seconds_by_scenario[scenario] = shop.seconds - before_s
                _ask(twin.port, "POST", "/_twin/webhooks/drop")
                inbox.clear()
        finally:
            shop.stop()
        ledger = json.loads(_ask(twin.port, "GET", "/_twin/ledger")[1])
    if sum(payment["status"] == "settled" for payment in ledger["payments"]) < len(histories) / 2:
        raise BenchmarkError("The direct purchases did not go through.")
    return shop


def _ask(
    port: int,
    method: str,
    target: str,
    headers: Mapping[str, str] | None = None,
    body: bytes | None = None,
) -> tuple[HTTPResponse, bytes]:
    with contextlib.closing(HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
        connection.request(method, target, body, headers or {})
        answer = connection.getresponse()
        return answer, answer.read()


@contextlib.contextmanager
def _collecting_events() -> Iterator[tuple[str, deque[Event]]]:
    inbox: deque[Event] = deque()

    class Collector(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            inbox.append((dict(self.headers), self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response_only(204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Collector) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/", inbox
        server.shutdown()
