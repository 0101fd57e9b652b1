import socket
import subprocess
import sys

import pytest
from faults.ordeal import PLAIN
from support import club

from tillproof.shop import ports


@pytest.fixture
def taken():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener.getsockname()[1]


@pytest.mark.parametrize("key", ["shop.url", "services.db.port"])
def test_a_shops_port_that_is_taken_is_named(ordeal, taken, key):
    fixed = ("settle_s = 0", f'url = "http://localhost:{taken}"')
    service = f'[services.db]\nstart = "sleep 600"\nport = {taken}'
    club(ordeal.folder, fixed) if key == "shop.url" else club(ordeal.folder, append=service)
    code, said = ordeal.run(*PLAIN, "--no-isolate")
    assert (code, key in said, f"Port {taken} is taken" in said) == (3, True, True), said
    ordeal.check_is_tidy()


@pytest.mark.parametrize("words", [("serve", "--port"), ("twin", "--port", 0, "--tls-port")])
def test_a_servers_port_that_is_taken_is_named(ordeal, taken, words):
    code, said = ordeal.run(*words, taken)
    assert (code in (2, 3), str(taken) in said, "is taken" in said) == (True, True, True), said
    ordeal.check_is_tidy()


def test_two_runs_never_choose_one_port_though_neither_listens_yet():
    port = ports.free_port()
    rival = (
        "from tillproof.shop import ports; import random; "
        f"random.SystemRandom.sample = lambda *_: [{port}, *range(20000, 20100)]; "
        "print(ports.free_port())"
    )
    assert int(subprocess.check_output([sys.executable, "-c", rival])) != port
