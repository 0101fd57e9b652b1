"""The secrets of paths, monitors, repositories, the store and the dashboard."""

import base64
import html
import json
import re
import signal
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote

import httpx2
import pytest
import storefronts
from mcp_server.agents import connected
from model_servers import ModelServer, Say
from monitor.watching import web_server
from planted import CONTROL, SECRETS, plant, run, sweep, variables
from support import TILLPROOF, need

from tillproof.jobs import board
from tillproof.shop.ports import free_port
from tillproof.shop.processes import wait_until
from tillproof.store.database import Database
from tillproof.store.location import Location

ACCESS = {"SHOP_KEY": SECRETS["access"]}
PATH = """
[access]
secret = "{env.SHOP_KEY}"
[steps]
add = [{ goto = "/" }]
checkout = [{ goto = "/checkout" }]
[expect]
order_button = "css:#order"
"""


class Echo(BaseHTTPRequestHandler):
    """Shows each credential that it is sent, in a page, a link, the console and a failure."""

    def do_GET(self):
        login = self.headers.get("Authorization", "Basic ").split(" ")[-1]
        told = f"{self.headers.get('X-Tillproof-Secret', '')} {base64.b64decode(login).decode()}"
        told = f"{CONTROL} {told}"
        page = (
            f"<title>{told}</title><h1>{html.escape(told)}</h1><a href='/{quote(told)}'>{told}</a>"
        )
        page += f"<script>console.error({json.dumps(told)}); fetch('/gone/{quote(told)}')</script>"
        page += f"<a href='/product/hat'>Hat €9.00</a><p>€9.00</p><button>{told}</button>"
        is_git = "git" in self.headers.get("User-Agent", "")
        self.send_response(
            (403 if login else 401)
            if is_git
            else 200
            if self.path in ("/", "/product/hat")
            else 500
        )
        self.send_header("WWW-Authenticate", 'Basic realm="git"')
        self.send_header("Content-Type", "text/plain" if is_git else "text/html")
        self.end_headers()
        self.wfile.write((f"{told} {login}" if is_git else page).encode())

    def log_message(self, *_):
        pass


@contextmanager
def echoing():
    with ThreadingHTTPServer(("127.0.0.1", 0), Echo) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def test_a_clone_that_is_refused(tmp_path):
    need("git")
    with echoing() as host:
        done = run(tmp_path, "scan", f"http://me:{SECRETS['git']}@{host}/shop.git")
    assert sweep(tmp_path) == {"control": {"terminal"}}, done.stdout


def test_a_scan_of_source_with_secrets(tmp_path):
    (shop := tmp_path / "shop").mkdir()
    (shop / "pay.js").write_text(
        f"const paypal = require('paypal-rest-sdk'); // {CONTROL} {SECRETS['borrowed']}\n"
        f"paypal.configure({{client_id: 'a', client_secret: '{SECRETS['hard-coded']}'}});\n"
        f"fetch('https://me:{SECRETS['service']}@api.paypal.com/v1/payments/payment', "
        f"{{method: 'POST', headers: {{Authorization: 'Bearer {SECRETS['header']}'}}}});\n"
    )
    (shop / ".env").write_text(f"NEXT_PUBLIC_PAYPAL_SECRET={SECRETS['dotenv']}\n")
    for form in ("text", "json", "sarif"):
        stores = {"TILLPROOF_NO_STORE": str(int(form != "text"))}
        assert run(tmp_path, "scan", shop, "--format", form, env=stores).returncode == 1
    assert sweep(tmp_path) == {"control": {"terminal", "tillproof.sqlite"}}


@pytest.mark.parametrize(
    "command",
    [
        "doctor",
        "scan .",
        *(
            pytest.param(c, marks=pytest.mark.long)
            for c in ("monitor list", "ask why", "shops list")
        ),
        *(
            pytest.param(c, marks=pytest.mark.long)
            for c in ("serve --port 0", "monitor run --once")
        ),
    ],
)
@pytest.mark.parametrize("form", ["me:{secret}@{place}", "{place}?password={secret}"])
def test_a_store_that_cannot_be_reached(tmp_path, command, form):
    place = f"127.0.0.1:{free_port()}/{CONTROL}"
    address = "postgresql://" + form.format(place=place, secret=SECRETS["store"])
    models = {"TILLPROOF_MODEL": "openai:x", "OPENAI_API_KEY": SECRETS["model"] + " x"}
    (tmp_path / "out").mkdir()
    (tmp_path / "out/pay.js").write_text("require('paypal-rest-sdk')")
    env = {"TILLPROOF_DATABASE_URL": address, **(models if command == "doctor" else {})}
    done = run(tmp_path, *command.split(), env=env)
    assert sweep(tmp_path) == {"control": {"terminal"}}, done.stdout


@pytest.mark.long
def test_a_discovery_that_asks_a_model(tmp_path):
    need("chromium")
    with echoing() as host, ModelServer([Say("none")] * 12, SECRETS["model"]) as server:
        flags = ("--secret-env", "SHOP_KEY", "--model", "openai:scripted")
        done = run(tmp_path, "discover", f"http://{host}/", *flags, env=ACCESS | server.env)
    (tmp_path / "out/prompts").write_text("".join(request.text for request in server.requests))
    found = sweep(tmp_path)
    assert found.keys() == {"control"}, (found, done.stdout)
    assert "prompts" in found["control"]


@pytest.mark.long
def test_a_learned_path(tmp_path):
    need("chromium", "php")
    with storefronts.serve(storefronts.MAIN, tmp_path) as store:
        done = run(tmp_path, "discover", store.url, "--secret-env", "SHOP_KEY", env=ACCESS)
        assert (done.returncode, sweep(tmp_path)) == (0, {}), done.stdout
        assert SECRETS["access"] in json.dumps(store.requests())


@pytest.mark.long
def test_a_check_and_its_alert(tmp_path):
    need("chromium")
    with echoing() as host, web_server() as hook:
        (path := tmp_path / "path.toml").write_text(f'url = "http://{host}/"{PATH}')
        env = {**ACCESS, "HOOK": SECRETS["alert"]}
        assert run(tmp_path, "check", path, "--json", "check.json", env=env).returncode == 1
        alerts = ("--alert", f"json://{hook.address}/{{env.HOOK}}")
        alerts += ("--alert", f"json://me:{{env.HOOK}}@127.0.0.1:{free_port()}/{{env.HOOK}}")
        alerts += ("--heartbeat", f"http://127.0.0.1:{free_port()}/{{env.HOOK}}")
        for command in (
            ("add", path, *alerts),
            ("run", "--once"),
            ("list",),
            ("show", "127.0.0.1"),
        ):
            run(tmp_path, "monitor", *command, env=env)
        run(tmp_path, "monitor", "test-alert", "path", env=env)
    (tmp_path / "out/alerts").write_text(json.dumps(hook.posts))
    found = sweep(tmp_path)
    assert found.keys() == {"control"}, found
    assert {"alerts", "check.json", "terminal", "tillproof.sqlite"} <= found["control"]


@pytest.mark.long
def test_the_dashboard(tmp_path):
    plant(tmp_path / "shop", "", ('BUG = ""', 'BUG = "error-means-paid"'))
    assert run(tmp_path, "shops", "add", "../shop").returncode == 0
    with Database(Location.find(tmp_path / "out/home", None)) as store, store.writing() as session:
        batch = board.submit_proof(session, "kiosk", only=["capture-500-before-commit"])
    env = variables(tmp_path, TILLPROOF_TOKEN=SECRETS["dashboard"])
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    login = {"Authorization": f"Bearer {SECRETS['dashboard']}"}
    with subprocess.Popen([*TILLPROOF, "serve", "--port", "0"], env=env, **pipes) as server:
        try:
            [url] = re.findall(r"http://127\.0\.0\.1:\d+", said := server.stdout.readline())
            with httpx2.Client(base_url=url, trust_env=False, headers=login, timeout=60) as client:
                assert wait_until(
                    lambda: client.get(f"/api/batches/{batch}").json()["is_over"], 120
                )
                [proof] = client.get("/api/runs").json()["runs"]
                pages = ("/", "/metrics", f"/runs/{proof['id']}", f"/api/runs/{proof['id']}")
                (tmp_path / "out/pages").write_text("".join(client.get(p).text for p in pages))
        finally:
            server.send_signal(signal.SIGTERM)
        (tmp_path / "out/served").write_text(said + server.communicate(timeout=60)[0])
    found = sweep(tmp_path)
    assert found.keys() == {"control"}, found
    assert "pages" in found["control"]


@pytest.mark.long
def test_the_mcp_server(tmp_path):
    plant(tmp_path / "shop", "", ('BUG = ""', 'BUG = "error-means-paid"'))
    plant(tmp_path / "shop/dying", "dies")
    with connected(tmp_path / "shop", env=variables(tmp_path)) as agent:
        answers = [agent.answer("prove", path=".", only=["capture-500-before-commit"])]
        answers += [agent.answer("explain", subject="capture-500-before-commit")]
        answers += [agent.answer("prove", path="dying"), agent.answer("scan", path=".")]
    (tmp_path / "out").mkdir(exist_ok=True)
    (tmp_path / "out/answers").write_text(json.dumps(answers))
    found = sweep(tmp_path)
    assert found.keys() == {"control"}, found
    assert "answers" in found["control"]


@pytest.mark.long
def test_a_path_still_knows_a_console_error_that_it_lists_with_the_secret(tmp_path):
    need("chromium")
    env, causes = {"SHOP_KEY": "open-sesame"}, []
    with echoing() as host:
        for known in ("", f"{CONTROL} open-sesame", f"{CONTROL} [redacted]"):
            listed = f'[known]\nerrors = ["{known}"]' if known else ""
            (path := tmp_path / "path.toml").write_text(f'url = "http://{host}/"{PATH}{listed}')
            run(tmp_path, "check", path, "--no-heal", "--json", "check.json", env=env)
            problems = json.loads((tmp_path / "out/check.json").read_text())["problems"]
            causes.append("console" in {problem["cause"] for problem in problems})
    assert causes == [True, False, False]
