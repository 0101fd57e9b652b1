"""Just enough of a web framework."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass
from http.cookies import SimpleCookie
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    fields: dict[str, str]
    """The query and the form."""
    session: str


@dataclass(frozen=True)
class Response:
    status: int
    html: str = ""
    location: str | None = None


def redirect(location: str) -> Response:
    return Response(303, location=location)


def serve(port: int, answer: Callable[[Request], Response]) -> None:
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            address = urlsplit(self.path)
            form = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
            cookie = SimpleCookie(self.headers.get("Cookie", "")).get("session")
            session = cookie.value if cookie else secrets.token_hex(16)
            fields = dict(parse_qsl(address.query) + parse_qsl(form))
            response = answer(Request(self.command, address.path, fields, session))
            body = response.html.encode()
            self.send_response(response.status)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            if not cookie:
                self.send_header("Set-Cookie", f"session={session}; Path=/; HttpOnly; SameSite=Lax")
            if response.location:
                self.send_header("Location", response.location)
            self.end_headers()
            self.wfile.write(body)

        do_POST = do_GET

    ThreadingHTTPServer(("127.0.0.1", port), Handler).serve_forever()
