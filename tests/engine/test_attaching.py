import contextlib
import os
import shlex
import subprocess
import sys

from support import club, tillproof

from tillproof.shop.ports import free_port, is_open
from tillproof.shop.processes import wait_until


@contextlib.contextmanager
def running(folder, port, variables):
    env = {
        "PATH": os.environ["PATH"],
        "QUIRK": "",
        "PORT": str(port),
        "BASE_URL": f"http://localhost:{port}",
        "DATABASE": "sqlite:///club.db",
        "PAYPAL_CLIENT_ID": "made-up",
        "PAYPAL_SECRET": "made-up",
        **variables,
    }
    with subprocess.Popen([sys.executable, "app.py"], cwd=folder, env=env) as shop:
        try:
            assert wait_until(lambda: is_open(port), 60)
            yield
        finally:
            shop.terminate()


def test_a_running_shop_is_proved_once_it_has_the_printed_variables(tmp_path):
    port = free_port()
    attach = ('start = "{python} app.py"', f'url = "http://localhost:{port}"')
    club(tmp_path, attach, ('database = "sqlite:///{data}/', 'database = "sqlite:///'))
    arguments = ("prove", "--only", "plain-purchase,capture-pending,restart-before-return")

    # Should a purchase be made after all, this shop dials a closed local port and nothing else.
    nowhere = {"PYTHONPATH": str(tmp_path / "home/attach/club/shared/python")}
    (tmp_path / "home/attach/club/shared/python").mkdir(parents=True)
    (tmp_path / "home/attach/club/shared/python/sitecustomize.py").write_text(
        "import socket\nsocket.create_connection = None"
    )
    with running(tmp_path, port, nowhere):
        first, second = (tillproof(tmp_path, *arguments) for _ in range(2))
    assert (first.code, second.code) == (3, 3)
    assert "cannot have these variables yet" in first.output
    assert "lacks tillproof's variables" in second.output
    assert "docker run --network host --env-file" in first.output
    container = (tmp_path / "home/attach/club/container.env").read_text()
    assert "NODE_EXTRA_CA_CERTS=/tillproof/ca.pem\n" in container
    assert not any(b"PRIVATE" in f.read_bytes() for f in tmp_path.glob("home/attach/*/shared/*.*"))

    exports = (shlex.split(line) for line in first.output.splitlines() if "  export " in line)
    with running(tmp_path, port, dict(words[1].split("=", 1) for words in exports)):
        for _ in range(2):
            proof = tillproof(tmp_path, *arguments)
            assert list(proof.verdicts.values()) == ["pass", "pass", "skipped"], proof.output
        assert tillproof(tmp_path, "prove", "--isolate").code == 2
        assert is_open(port)
