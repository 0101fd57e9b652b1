"""Shops that hang, flood and fork."""

import os
import socket
import sys

import pytest
from faults.ordeal import PLAIN
from support import club

from tillproof.shop.processes import Launch, Log, Process, wait_until

START = 'start = "{python} app.py"'
READER = (
    'database = "sqlite:///{data}/club.db"\n'
    'sql = "select id, state as status, total, currency from purchases where email = :email"'
)
HOLDS_THE_PORT = """
import os, signal, socket, sys, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
if os.fork():
    time.sleep(600 * int(sys.argv[1]))
    os._exit(0)
os.setsid()
if os.fork():
    os._exit(0)
os.closerange(0, 100)
held = socket.create_server(("127.0.0.1", 0))
held.set_inheritable(True)
open("draft", "w").write(str(held.getsockname()[1]))
os.rename("draft", "port")
os.execve("/bin/sleep", ["sleep", "600"], {})
"""


def starting(command, more=""):
    return START, f"start = '''{command}'''\n{more}"


@pytest.mark.parametrize("parent_stays", [0, 1])
def test_a_daemon_with_no_environment_is_stopped_and_a_neighbour_is_not(tmp_path, parent_stays):
    def start(*command):
        return Process(Launch(list(command), tmp_path, os.environ, "unruly"), Log())

    shop = start(sys.executable, "-c", HOLDS_THE_PORT, str(parent_stays))
    neighbour = start("sleep", "600")
    try:
        assert wait_until((tmp_path / "port").exists, 60)
        assert shop.death() is None
        shop.stop(grace_s=0.05)
        socket.create_server(("127.0.0.1", int((tmp_path / "port").read_text()))).close()
        assert neighbour.exit_code is None
    finally:
        neighbour.stop()


def test_a_shop_that_forks_while_it_is_killed_leaves_nothing(tmp_path):
    line = "while :; do setsid sleep 600 & touch forking; sleep 0.002; done"
    shop = Process(Launch(line, tmp_path, os.environ, "unruly"), Log())
    assert wait_until((tmp_path / "forking").exists, 60)
    shop.stop(grace_s=0)
    assert shop.members() == []


@pytest.mark.parametrize(
    "command",
    [
        "trap '' TERM; sleep 600",
        """{python} -c "import os, socket, time
s = socket.create_server(('127.0.0.1', int(os.environ['PORT']))); time.sleep(600)" """,
    ],
    ids=["deaf to SIGTERM", "listens and never answers"],
)
def test_a_shop_that_never_becomes_ready_is_named_and_stopped(ordeal, command):
    club(ordeal.folder, starting(command, "start_timeout_s = 1\ntimeout_s = 1"))
    code, said = ordeal.run(*PLAIN)
    assert (code, "shop.start" in said, "Nothing answered" in said) == (3, True, True), said
    ordeal.check_is_tidy()


@pytest.mark.parametrize("flood", ["yes flood", "tr '\\0' x < /dev/zero"], ids=["lines", "a line"])
def test_a_flood_costs_neither_the_verdict_nor_the_disk(ordeal, flood):
    club(ordeal.folder, starting(f"{flood} & exec {{python}} app.py"))
    code, said = ordeal.run(*PLAIN)
    assert code == 0, said
    (log,) = ordeal.home.glob("runs/*/shop.log")
    assert 100_000 < log.stat().st_size < 600_000
    ordeal.check_is_tidy()


def test_a_set_up_that_floods_for_ever_is_stopped_with_its_last_lines(ordeal):
    club(ordeal.folder, append='[setup]\nrun = ["yes flood"]\ntimeout_s = 0.5')
    code, said = ordeal.run(*PLAIN)
    assert (code, "did not end within 0.5 s" in said, len(said) < 2000) == (3, True, True), said
    ordeal.check_is_tidy()


@pytest.mark.parametrize(("megabytes", "code"), [(1, 0), (33, 3)])
def test_a_reader_is_read_whole_or_refused(ordeal, megabytes, code):
    padding = f"head -c {megabytes}M /dev/zero | tr '\\0' ' '"
    reader = f"command = '''{{python}} app.py orders {{buyer.email}}; {padding}'''"
    club(ordeal.folder, (READER, reader))
    found, said = ordeal.run(*PLAIN)
    assert (found, "printed more than 32 MB" in said) == (code, bool(code)), said


def test_a_group_that_a_daemon_has_left_is_not_signalled(tmp_path, monkeypatch):
    """Its id is free, and may be a stranger's by now."""
    signalled = []
    monkeypatch.setattr(os, "killpg", lambda group, _signal: signalled.append(group))
    daemon = "import subprocess; subprocess.Popen(['sleep', '60'], start_new_session=True)"
    process = Process(Launch([sys.executable, "-c", daemon], tmp_path, os.environ, "left"), Log())
    assert wait_until(lambda: process.exit_code == 0, 30)
    assert process.members()
    process.stop()
    assert (signalled, process.members()) == ([], [])
