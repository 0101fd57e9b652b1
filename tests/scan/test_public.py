"""Scans for web users. Names and public addresses are stand-ins for servers on loopback."""

import os
import select
import socket
import subprocess
import tempfile
import threading
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from scan_trees import git, write
from support import need

from tillproof.core.errors import TillproofError
from tillproof.scan import checkpoint, public, public_clone
from tillproof.scan.cloning import Limits
from tillproof.scan.public import scan_public
from tillproof.system.marks import marked_processes
from tillproof.wire.certificates import Certificates

PUBLIC = "93.184.216.34"
OLD = '<script src="https://www.paypalobjects.com/api/checkout.js"></script>\n'
SHOP = "http://code.test/shop"


class Handler(BaseHTTPRequestHandler):
    """Serves the repository, except for what the path asks."""

    def log_message(self, *_):
        pass

    def answer(self):
        self.server.requests.append(self)
        kind = "result" if self.command == "POST" else "advertisement"
        status, body = 200, b""
        headers = {"Content-Type": f"application/x-git-upload-pack-{kind}"}
        if self.path.startswith("/slow"):
            self.rfile.read(1)
            return
        if self.path.startswith("/moved"):
            status, headers = 302, {"Location": self.server.moved + self.path[len("/moved") :]}
        elif self.path.startswith("/private"):
            status, headers = 401, {"WWW-Authenticate": "Basic"}
        elif self.path.startswith("/dumb"):
            pages = {"refs": f"{'1' * 40}\trefs/heads/main\n", "HEAD": "ref: refs/heads/main\n"}
            pages["http-alternates"] = f"{self.server.moved}/objects\n"
            body = pages.get(self.path.partition("?")[0].rpartition("/")[2], "").encode()
            status, headers = 200 if body else 404, {}
        else:
            flags = ["--advertise-refs"] if self.command == "GET" else []
            body = subprocess.check_output(
                ["git", "upload-pack", "--stateless-rpc", *flags, self.server.origin],
                input=self.rfile.read(int(self.headers["Content-Length"] or 0)),
                env={"PATH": os.environ["PATH"], "GIT_PROTOCOL": "version=2"},
            )
        with suppress(OSError):
            self.send_response(status)
            for header in (headers | {"Content-Length": len(body)}).items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body)

    do_GET = do_POST = answer

    def do_CONNECT(self):
        self.server.requests.append(self)
        with socket.create_connection(self.server.beyond.server_address) as far:
            self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n")
            other = {far: self.connection, self.connection: far}
            while data := (ready := select.select(other, [], [])[0][0]).recv(65536):
                other[ready].sendall(data)


class World:
    """`outside` stands for a public server, and `inside` for one on the private network."""

    def __init__(self, folder, stack):
        self.origin, self._stack = folder / "origin", stack
        git(folder, "init", "-q", "-b", "main", "origin")
        self.commit({"web/pay.html": OLD})
        self.outside, self.inside = self.serve(), self.serve()
        self.inner = f"127.0.0.1:{self.inside.server_port}"
        self.names = {"code.test": [PUBLIC], "github.com": [PUBLIC], "inner.test": ["127.0.0.1"]}
        self.routes = {(PUBLIC, 80): self.outside, self.inside.server_address: self.inside}
        self.connected = []

    def serve(self, tls=None):
        server = self._stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        server.origin, server.requests = self.origin, []
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        self._stack.callback(server.shutdown)
        return server

    def commit(self, files):
        git(write(self.origin, files), "add", ".")
        git(self.origin, "commit", "-qm", "x")

    def resolve(self, name):
        if name not in self.names:
            raise socket.gaierror
        return self.names[name]

    def connect(self, *address):
        self.connected.append(address)
        return socket.create_connection(self.routes[address].server_address)


@pytest.fixture
def world(tmp_path, monkeypatch):
    need("git")
    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with ExitStack() as stack:
        made = World(tmp_path, stack)
        monkeypatch.setattr(checkpoint, "resolve", made.resolve)
        monkeypatch.setattr(checkpoint, "connect", made.connect)
        yield made
    assert set(made.connected) <= set(made.routes)
    assert list((tmp_path / "temporary").iterdir()) == []


@pytest.fixture
def fetched(monkeypatch):
    """Gives the files that would be scanned, and spares the scanner's start."""

    def listing(folder, *_):
        raise Fetched(sorted(path.name for path in folder.iterdir() if path.name != ".git"))

    def fetch(url, allow_private=False):
        with pytest.raises(Fetched) as raised:
            scan_public(url, allow_private=allow_private)
        return raised.value.args[0]

    monkeypatch.setattr(public, "_scan_apart", listing)
    return fetch


class Fetched(Exception):
    pass


def refusal(url):
    with pytest.raises(TillproofError) as raised:
        scan_public(url, allow_private=False)
    said = f"{raised.value}{raised.value.output}"
    assert "--" not in said
    assert tempfile.gettempdir() not in said
    return said


def test_a_repository_is_scanned_and_reads_nothing_of_the_server(world, tmp_path):
    server = write(tmp_path / "server", {"own.html": OLD, "ignore": "pay.html\n"})
    for name, target in {"a": "", "b.html": "own.html", ".gitignore": "ignore"}.items():
        (world.origin / name).symlink_to(server / target)
    world.commit({"tillproof/__init__.py": f"open({str(server / 'ran')!r}, 'w')"})
    scan = scan_public(SHOP, allow_private=False)
    assert [(each.file, each.rule) for each in scan.findings] == [
        ("web/pay.html", "checkout-js-v4")
    ]
    assert (scan.target, scan.commit) == (SHOP, git(world.origin, "rev-parse", "HEAD"))
    assert str(tmp_path) not in scan.model_dump_json()
    assert not (server / "ran").exists()


def test_a_name_that_is_private_looks_like_one_that_is_unknown(world):
    port = world.inside.server_port
    said = refusal(f"http://inner.test:{port}/shop")
    assert "not on the public internet" in said
    assert said.replace("inner", "other") == refusal(f"http://other.test:{port}/shop")
    assert world.connected == []


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "inner.test", "[::ffff:127.0.0.1]"])
def test_a_redirect_cannot_lead_inside(world, host):
    world.outside.moved = f"http://{host}:{world.inside.server_port}/shop"
    assert "not on the public internet" in refusal("http://code.test/moved")
    assert (world.connected, world.inside.requests) == ([(PUBLIC, 80)], [])


def test_a_redirect_is_followed_where_it_may_lead(world, fetched):
    world.names["new.test"] = [PUBLIC]
    world.outside.moved = "http://new.test/shop"
    assert fetched("http://code.test/moved") == ["web"]
    world.outside.moved = f"http://{world.inner}/shop"
    assert fetched("http://code.test/moved", allow_private=True) == ["web"]
    assert world.inside.requests
    world.outside.moved = world.origin.as_uri()
    assert "could not be cloned" in refusal("http://code.test/moved")


def test_a_name_that_changes_its_answer_is_checked_each_time(world, monkeypatch):
    answers = [PUBLIC]
    monkeypatch.setattr(
        checkpoint, "resolve", lambda _: [answers.pop() if answers else "127.0.0.1"]
    )
    port = world.inside.server_port
    world.routes[PUBLIC, port] = world.outside
    assert "not on the public internet" in refusal(f"http://code.test:{port}/shop")
    assert (world.connected, world.inside.requests) == ([(PUBLIC, port)], [])


def test_a_dumb_server_cannot_send_git_inside(world):
    world.outside.moved = f"http://{world.inner}/shop"
    assert "could not be cloned" in refusal("http://code.test/dumb")
    assert world.outside.requests
    assert world.inside.requests == []


def test_nothing_of_the_operators_takes_part(world, tmp_path, monkeypatch):
    config = f"""
        [url "{world.origin.as_uri()}"]
        insteadOf = http://code.test/private
        [credential]
        helper = "!echo username=ann; echo password=phrase; :"
        [http]
        extraHeader = Cookie: phrase
    """
    files = {".gitconfig": config, "git/config": config, "ask": "#!/bin/sh\necho phrase\n"}
    home = write(tmp_path / "home", files | {".netrc": "default login ann password phrase\n"})
    (home / "ask").chmod(0o755)
    environment = {
        **dict.fromkeys(("HOME", "XDG_CONFIG_HOME"), home),
        **dict.fromkeys(("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM"), home / ".gitconfig"),
        "GIT_ASKPASS": home / "ask",
        "GIT_CONFIG_PARAMETERS": "'http.extraHeader=Cookie: phrase'",
        "NETRC": home / ".netrc",
        "no_proxy": "*",
    }
    for name, value in environment.items():
        monkeypatch.setenv(name, str(value))
    assert "needs no login" in refusal("http://code.test/private")
    [request] = world.outside.requests
    assert not {"Authorization", "Cookie"} & set(request.headers)


def test_the_operators_proxy_is_asked_for_the_checked_address(world, fetched, monkeypatch):
    world.inside.beyond = world.outside
    monkeypatch.setenv("HTTPS_PROXY", f"http://ann:a%40b@{world.inner}")
    assert fetched(SHOP) == ["web"]
    assert "not on the public internet" in refusal("http://inner.test/shop")
    asked = {(each.path, each.headers["Proxy-Authorization"]) for each in world.inside.requests}
    assert asked == {(f"{PUBLIC}:80", "Basic YW5uOmFAYg==")}
    assert set(world.connected) == {world.inside.server_address}
    monkeypatch.setenv("NO_PROXY", "code.test")
    assert fetched(SHOP) == ["web"]
    assert world.connected[-1] == (PUBLIC, 80)
    monkeypatch.setenv("HTTPS_PROXY", f"socks5://{world.inner}")
    assert "cannot use its proxy" in refusal(SHOP)


@pytest.mark.long
def test_a_folders_page_is_fetched_over_checked_tls(world, fetched, tmp_path, monkeypatch):
    certificates = Certificates(tmp_path / "shared", tmp_path / "own")
    certificates.issue(["github.com"])
    world.routes[PUBLIC, 443] = world.serve(certificates.server_context())
    git(world.origin, "branch", "old/one")
    monkeypatch.setenv("GIT_SSL_NO_VERIFY", "1")
    assert "could not be cloned" in refusal("github.com/o/r")
    monkeypatch.setenv("GIT_SSL_CAINFO", str(certificates.authority))
    assert fetched("github.com/o/r/tree/old/one/web") == ["pay.html"]
    assert "names no branch" in refusal("github.com/o/r/tree/none/web")
    for folder in ("..", ".git", "%00"):
        assert "names no folder" in refusal(f"github.com/o/r/tree/main/{folder}")


@pytest.mark.long
@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"big": os.urandom(1_200_000)}, "larger than 1 MB"),
        ({"big": bytes(1_200_000)}, "larger than 1 MB"),
        ({"a/" * 101 + "b": ""}, "100 deep"),
        ({f"{number}/{'a/' * 60}b": "" for number in range(3)}, "more than 150 files"),
    ],
    ids=["download", "tree", "depth", "number"],
)
def test_the_size_is_limited(world, monkeypatch, files, cause):
    monkeypatch.setattr(public, "CLONE", Limits(1, 60))
    monkeypatch.setattr(public_clone, "MOST_ENTRIES", 150)
    world.commit(files)
    assert cause in refusal(SHOP)


def test_the_time_and_memory_of_a_clone_are_limited(world, monkeypatch):
    monkeypatch.setattr(public, "CLONE", Limits(1, 0.3))
    assert "took more than 0.3 s" in refusal("http://code.test/slow")
    monkeypatch.setattr(public, "CLONE", Limits(1, 60))
    monkeypatch.setattr(public_clone, "MOST_MEMORY_MB", 0)
    assert "Cloning http://code.test/slow needs too much memory" in refusal("http://code.test/slow")


@pytest.mark.parametrize(
    ("limit", "value", "cause"),
    [
        ("SCAN_S", 0.01, "took more than 0.01 s"),
        ("uses_too_much_memory", lambda _: True, "needs too much memory"),
        pytest.param("LARGEST_RESULT_MB", 0, "more findings", marks=pytest.mark.long),
    ],
)
def test_the_scan_itself_is_limited(world, monkeypatch, limit, value, cause):
    monkeypatch.setattr(public, limit, value)
    assert cause in refusal(SHOP)


def test_the_scanner_would_be_found_if_its_worker_were_killed(world, tmp_path, monkeypatch):
    found = []

    def look_and_stop(process):
        [home] = (each for each in (tmp_path / "temporary").iterdir() if each.is_dir())
        found.append(process.pid in [each.pid for each in marked_processes(f"{home.name}/")])
        return True

    monkeypatch.setattr(public, "uses_too_much_memory", look_and_stop)
    refusal(SHOP)
    assert found == [True]
