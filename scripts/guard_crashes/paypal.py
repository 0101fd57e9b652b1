"""The twin in a process of its own, so that it outlives every kill, and the events that it sent."""

import json
import multiprocessing
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from multiprocessing.connection import Connection
from typing import Any
from urllib.parse import urlsplit

from tillproof import Twin
from tillproof.core.history import Payment
from tillproof.guard import PayPal


@dataclass(frozen=True)
class Remote:
    url: str
    inbox_url: str
    merchant_id: str
    webhook_id: str

    def account(self) -> PayPal:
        ids = {"merchant_id": self.merchant_id, "webhook_id": self.webhook_id}
        return PayPal("any", "pair", url=self.url, timeout_s=30, **ids)

    def control(self, route: str, body: object = None) -> Any:
        return _ask(self.url, "POST", f"/_twin/{route}", {} if body is None else body)

    def ledger(self) -> list[Payment]:
        rows = _ask(self.url, "GET", "/_twin/ledger")["payments"]
        return [Payment.model_validate(row) for row in rows]

    def events(self) -> list[tuple[dict[str, str], bytes]]:
        self.control("webhooks/flush")
        return [(headers, body.encode()) for headers, body in _ask(self.inbox_url, "GET", "/")]

    def forget_events(self) -> None:
        self.control("webhooks/flush")
        _ask(self.inbox_url, "DELETE", "/")


@contextmanager
def running() -> Iterator[Remote]:
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("fork").Process(target=_serve, args=(theirs, ours))
    process.start()
    theirs.close()
    try:
        yield ours.recv()
    finally:
        process.kill()
        process.join()


def _serve(pipe: Connection, parents_end: Connection) -> None:
    parents_end.close()
    events: list[tuple[dict[str, str], str]] = []

    class Inbox(BaseHTTPRequestHandler):
        def answer(self) -> None:
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            if self.command == "POST":
                events.append((dict(self.headers), body.decode()))
            elif self.command == "DELETE":
                events.clear()
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(events if self.command == "GET" else None).encode())

        do_GET = do_POST = do_DELETE = answer

        def log_message(self, *_: object) -> None:
            pass

    inbox = ThreadingHTTPServer(("127.0.0.1", 0), Inbox)
    threading.Thread(target=inbox.serve_forever, daemon=True).start()
    inbox_url = f"http://127.0.0.1:{inbox.server_port}"
    with Twin(webhook=inbox_url) as twin, suppress(EOFError, KeyboardInterrupt):
        pipe.send(Remote(twin.url, inbox_url, twin.merchant_id, twin.webhook_id))
        pipe.recv()


def _ask(url: str, method: str, path: str, body: object = None) -> Any:
    connection = HTTPConnection(urlsplit(url).netloc, timeout=60)
    try:
        connection.request(method, path, None if body is None else json.dumps(body))
        response = connection.getresponse()
        # 409 is for a buyer who approves what another process has just collected.
        assert response.status in (200, 409), f"{path}: {response.status} {response.read()!r}"
        return json.loads(response.read())
    finally:
        connection.close()
