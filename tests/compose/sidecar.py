"""Runs the sidecars' commands from their build context, in a network that has only loopback.

A hosts file stands in for Docker's names. It prints what a shop and a user then get.
"""

import contextlib
import http.server
import json
import ssl
import subprocess
import sys
import threading
from pathlib import Path
from urllib.request import Request, urlopen

from tillproof.shop.ports import is_open
from tillproof.shop.processes import wait_until
from tillproof.wire.isolation import why_not_isolated

OUTSIDE, SHOP = "127.0.0.2", "127.0.0.3"


class Shop(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"the shop")


def main(services):
    twin, relay = services["tillproof-twin"], services["tillproof-relay"]
    names = [
        *(f"127.0.0.1 {name}" for name in twin["networks"]["tillproof"]["aliases"]),
        *(f"{OUTSIDE} {name}" for name in twin["networks"]["tillproof-outside"]["aliases"]),
        f"{SHOP} shop\n",
    ]
    Path("hosts").write_text("\n".join(names))
    shop = http.server.HTTPServer((SHOP, 80), Shop)
    threading.Thread(target=shop.serve_forever, daemon=True).start()
    published = {port["published"]: port["target"] for port in twin["ports"]}
    mounts = {mount["target"]: mount["source"] for mount in services["shop"]["volumes"]}
    paths = {"python": sys.executable, "/tillproof": twin["volumes"][0]["source"]}

    with contextlib.ExitStack() as stack:
        for service in (twin, relay):
            command = [paths.get(word, word) for word in service["command"]]
            process = subprocess.Popen(command, cwd=service["build"]["context"], stdout=sys.stderr)
            stack.enter_context(process)
            stack.callback(process.terminate)
        probe = [paths.get(word, word) for word in twin["healthcheck"]["test"][1:]]
        assert wait_until(lambda: subprocess.run(probe, check=False).returncode == 0, 60)
        assert wait_until(lambda: is_open(published["8080"], OUTSIDE), 60)

        trust = ssl.create_default_context(cafile=mounts["/etc/ssl/certs/ca-certificates.crt"])
        login = {"Authorization": "Basic YTpi"}
        grant = b"grant_type=client_credentials"
        token = Request("https://api-m.paypal.com/v1/oauth2/token", grant, login)
        controls = f"http://{OUTSIDE}:{published['8787']}/_twin/calls"
        seen = {
            "token": json.load(urlopen(token, context=trust))["token_type"],
            "shop": urlopen(f"http://{OUTSIDE}:{published['8080']}/").read().decode(),
            "calls": json.load(urlopen(Request(controls, headers={"Host": "127.0.0.1:8787"}))),
            "relay_inside": is_open(published["8787"], "127.0.0.1"),
        }
    json.dump(seen, sys.stdout)


if __name__ == "__main__":
    Path("hosts").touch()
    sys.exit(why_not_isolated(Path("hosts").absolute()) or main(json.load(sys.stdin)))
