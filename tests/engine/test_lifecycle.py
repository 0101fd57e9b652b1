"""Set-up, seeding, isolation, and that nothing is left behind."""

import json
import signal
import socket
import subprocess
import threading
from pathlib import Path

import pytest
from support import (
    TILLPROOF,
    club,
    environment,
    need_isolation,
    processes_in,
    prove_club,
    quirk,
)

from tillproof.shop.processes import wait_until


def test_set_up_runs_once_until_its_inputs_change(tmp_path):
    setup = '[setup]\nrun = "echo ran >> count && cp lock {cache}/lock"\ninputs = ["lock"]\n'
    counts = []
    for lock in ("1", "1", "2", "1"):
        (tmp_path / "lock").write_text(lock)
        assert prove_club(tmp_path, append=setup).code == 0
        counts.append((tmp_path / "count").read_text().count("ran"))
    assert counts == [1, 1, 2, 3]


def test_a_set_up_that_fails_is_named_and_not_remembered(tmp_path):
    setup = '[setup]\nrun = ["true", "echo no luck; test -e ready"]\n'
    proof = prove_club(tmp_path, append=setup)
    assert proof.code == 3
    assert "setup.run[1]: The command exited with code 1" in proof.output
    assert "| no luck" in proof.output
    (tmp_path / "ready").touch()
    assert prove_club(tmp_path, append=setup).code == 0


def test_data_is_copied_and_seeded_before_the_start(tmp_path):
    (tmp_path / "given").mkdir()
    (tmp_path / "given" / "a").write_text("seed")
    seed = '[seed]\ndata = "given"\nbefore_start = "mv {data}/a {data}/b"\n'
    start = ("{python} app.py", "cp {data}/b seen && {python} app.py")
    assert prove_club(tmp_path, start, append=seed).code == 0
    assert (tmp_path / "seen").read_text() == (tmp_path / "given" / "a").read_text() == "seed"


def test_a_shop_gets_the_systems_roots_only_where_it_can_meet_another_server(tmp_path):
    need_isolation()
    start = ("{python} app.py", "cp $SSL_CERT_FILE trusted && {python} app.py")
    counts = []
    for hosts in ("", '[hosts]\nallow = ["rates.invalid"]\n'):
        assert prove_club(tmp_path, start, append=hosts).code == 0
        counts.append((tmp_path / "trusted").read_text().count("BEGIN CERTIFICATE"))
    assert counts[0] == 1 < counts[1]


def test_a_service_that_dies_is_named_and_the_others_are_stopped(tmp_path):
    services = """
[services.files]
start = "{python} -m http.server {files.port} --bind 127.0.0.1"
[services.broken]
start = "echo out of luck; exit 5"
"""
    proof = prove_club(tmp_path, append=services)
    assert proof.code == 3
    assert "services.broken.start: The command exited with code 5" in proof.output
    assert processes_in(tmp_path) == []


def test_isolation_is_the_default_and_leaves_only_loopback(tmp_path):
    need_isolation()
    proof = prove_club(tmp_path, quirk("reports-network"))
    assert (proof.code, proof.report["isolated"]) == (0, True)
    assert json.loads((tmp_path / "network.json").read_text()) == ["lo"]


def test_in_isolation_even_a_client_that_ignores_the_routing_reaches_the_twin(tmp_path):
    need_isolation()
    deaf = ("{python} app.py", "env -u PYTHONPATH -u HTTPS_PROXY -u https_proxy {python} app.py")
    assert prove_club(tmp_path, deaf, flags=["--isolate"]).code == 0


def test_only_the_local_ports_that_the_file_names_are_bridged_in(tmp_path):
    need_isolation()
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]

        def greet():
            for _ in range(2):  # The first connection only asks whether the port is open.
                with server.accept()[0] as connection:
                    connection.sendall(b"hello")

        reads = f"import socket; assert socket.create_connection(('127.0.0.1', {port})).recv(5)"
        seed = f'[seed]\nbefore_start = [["{{python}}", "-c", "{reads}"]]\n'
        unnamed = prove_club(tmp_path, append=seed)
        threading.Thread(target=greet, daemon=True).start()
        named = prove_club(tmp_path, ("[shop.env]", f"[shop.env]\nDB_PORT = {port}"), append=seed)
    assert (unnamed.code, named.code) == (3, 0)
    assert "shop.local_ports" in unnamed.output


def test_without_isolation_the_routing_is_checked_before_any_purchase(tmp_path):
    proof = prove_club(tmp_path, flags=["--no-isolate"])
    assert (proof.code, proof.report["isolated"]) == (0, False)
    assert "Not isolated" in proof.output
    assert "Routing checked" in proof.output
    # The Python shim still routes this shop, so a check that wrongly passed would dial nobody.
    deaf = ("{python} app.py", "env -u HTTPS_PROXY -u https_proxy {python} app.py")
    proof = prove_club(tmp_path, deaf, flags=["--no-isolate"])
    assert proof.code == 3
    assert "has lost the variables" in proof.output


def test_a_database_elsewhere_needs_consent(tmp_path):
    elsewhere = ('database = "sqlite:///{data}', 'database = "postgresql://db.invalid')
    proof = prove_club(tmp_path, elsewhere)
    assert proof.code == 2
    assert "db.invalid is not this machine" in proof.output
    assert "--allow-remote" in proof.output


def test_the_shop_gets_no_secret_of_the_users_and_no_secret_is_stored(tmp_path):
    own = ("[shop.env]", '[shop.env]\nMAIL_PASSWORD = "{env.LENT}"')
    dumps = ("{python} app.py", "echo {paypal.secret} > given; {python} app.py")
    env = {"PRIVATE_THING": "not-for-the-shop", "LENT": "lent-to-the-shop"}
    proof = prove_club(tmp_path, quirk("chatty"), own, dumps, env=env)
    kept = proof.output + "".join(path.read_text() for path in tmp_path.glob("home/runs/*/*"))
    assert "'MAIL_PASSWORD': '[redacted]'" in kept
    for secret in (*env.values(), (tmp_path / "given").read_text().strip()):
        assert secret not in kept


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_nothing_is_left_running_after_a_signal(tmp_path, stop):
    notes = ("{python} app.py", "echo {data} >> data-folders; {python} app.py")
    club(
        tmp_path,
        quirk("forks"),
        notes,
        append='[services.idle]\nstart = "sleep 600"\nready = "true"',
    )
    with subprocess.Popen(
        [*TILLPROOF, "prove", "--jobs", "2"],
        cwd=tmp_path,
        env=environment(tmp_path),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as run:
        assert any("plain-purchase" in line for line in run.stdout)
        assert len(processes_in(tmp_path)) >= 9
        run.send_signal(stop)
        rest = run.stdout.read()
    assert wait_until(lambda: not processes_in(tmp_path), 30 if stop == signal.SIGKILL else 0)
    assert "Traceback" not in rest
    assert run.returncode == (-stop if stop == signal.SIGKILL else 130)
    assert len(list(tmp_path.glob("home/runs/*/run.json"))) == (stop != signal.SIGKILL)
    folders = set((tmp_path / "data-folders").read_text().splitlines())
    assert [Path(folder).exists() for folder in folders] == [False, False]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_nor_after_one_during_the_set_up(tmp_path, stop):
    club(tmp_path, append='[setup]\nrun = ["sleep 600 &", "touch started; sleep 600"]')
    with subprocess.Popen([*TILLPROOF, "prove"], cwd=tmp_path, env=environment(tmp_path)) as run:
        assert wait_until((tmp_path / "started").exists, 60)
        run.send_signal(stop)
    assert wait_until(lambda: not processes_in(tmp_path), 30 if stop == signal.SIGKILL else 0)
