"""Serves npm's copies of what the storefronts load from CDNs, to a Chromium that is told so."""

import base64
import hashlib
import mimetypes
import shlex
import ssl
import subprocess
import threading
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from storefronts import paypal, recipes
from storefronts.recipes import Recipe, StorefrontError
from tillproof.browser.chromium import find_chromium
from tillproof.providers.paypal.hosts import HOSTS

_COPIES = tomllib.loads((recipes.RECIPES / "cdn.toml").read_text(encoding="utf-8"))
_FILES: dict[str, str] = _COPIES["files"]


def install(cache: Path) -> None:
    commands = [
        f"mkdir -p {package} && tar xzf $(npm pack --silent {package}) -C {package} --strip 1"
        for package in sorted({file.split("/")[0] for file in _FILES.values() if file})
    ]
    recipes.install(Recipe("cdn", cache.resolve() / "cdn", 0, commands, start="", orders={}))


@contextmanager
def serving(cache: Path, folder: Path, twin_key: str) -> Iterator[Path]:
    """Yields the program to name in TILLPROOF_CHROMIUM, which is written into `folder`.

    That program also sends PayPal's hosts to the twin, and trusts `twin_key`.
    """

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            file = _FILES.get(self.headers["Host"] + self.path.partition("?")[0])
            if file is None:
                self.send_error(404)
                return
            body = (cache / "cdn" / file).read_bytes() if file else b""
            self.send_response(200)
            self.send_header("Content-Type", mimetypes.guess_type(file)[0] or "text/css")
            self.send_header("Content-Length", str(len(body)))
            self.send_header("Access-Control-Allow-Origin", "*")  # Integrity checks need it.
            self.send_header("Cache-Control", "max-age=3600")
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            pass

    folder.mkdir(parents=True, exist_ok=True)
    key, certificate = folder / "cdn.key", folder / "cdn.crt"
    request = ("req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=cdn", "-days", "7")
    _openssl(*request, "-keyout", str(key), "-out", str(certificate))
    public = _openssl("pkey", "-in", str(key), "-pubout", "-outform", "der")
    trusted = f"{base64.b64encode(hashlib.sha256(public).digest()).decode()},{twin_key}"
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        # A handshake on the accepting thread would let one idle connection hold up the rest.
        server.socket = tls.wrap_socket(
            server.socket, server_side=True, do_handshake_on_connect=False
        )
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield _write_wrapper(folder / "chromium", server.server_port, trusted)
        finally:
            server.shutdown()


def _write_wrapper(path: Path, port: int, trusted: str) -> Path:
    chromium = find_chromium()
    if not chromium:
        raise StorefrontError("Chromium was not found. Name it in TILLPROOF_CHROMIUM.")
    ports = {address.partition("/")[0]: port for address in _FILES}
    ports |= dict.fromkeys(HOSTS, paypal.PORT)
    rules = ", ".join(f"MAP {host} 127.0.0.1:{number}" for host, number in ports.items())
    flags = [f"--host-resolver-rules={rules}", f"--ignore-certificate-errors-spki-list={trusted}"]
    # Of a flag that is given twice, Chromium takes the last.
    path.write_text(f'#!/bin/sh\nexec {shlex.quote(chromium)} "$@" {shlex.join(flags)}\n')
    path.chmod(0o755)
    return path


def _openssl(*arguments: str) -> bytes:
    return subprocess.run(
        ["openssl", *arguments], capture_output=True, check=True, timeout=60
    ).stdout
