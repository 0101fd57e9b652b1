"""Empty databases of both kinds. One PostgreSQL server serves all tests of a process."""

import atexit
import os
import shutil
import signal
import subprocess
import tempfile
import uuid
from functools import cache
from pathlib import Path

import psycopg
from support import need, need_isolation

from tillproof.shop.processes import wait_until
from tillproof.store.location import Location

KINDS = ["sqlite", "postgresql"]


@cache
def _server():
    need("postgres", "initdb")
    user = []
    if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
        need_isolation()
        user = ["unshare", "--map-user=65534", "--map-group=65534"]
    folder = Path(tempfile.mkdtemp(prefix="pg-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    initdb = ["initdb", "--no-sync", "--no-locale", "-E", "UTF8", "--auth=trust", "-U", "till"]
    subprocess.run([*user, *initdb, folder / "data"], check=True, capture_output=True, timeout=120)
    start = ["postgres", "-D", folder / "data", "-k", folder, "-h", "", "-F"]
    server = subprocess.Popen([*user, *start], stderr=subprocess.DEVNULL)
    atexit.register(lambda: (server.send_signal(signal.SIGINT), server.wait(30)))
    ready = ["pg_isready", "-q", "-h", folder]
    assert wait_until(lambda: subprocess.run(ready, check=False).returncode == 0, 60)
    return folder


def administer(statement):
    with psycopg.connect(host=str(_server()), user="till", dbname="postgres", autocommit=True) as c:
        c.execute(statement)


def fresh_url(kind, folder):
    if kind == "sqlite":
        return f"sqlite:///{folder}/store/till.sqlite"
    name = f"till_{uuid.uuid4().hex}"
    administer(f"CREATE DATABASE {name}")
    return f"postgres://till@/{name}?host={_server()}"


def fresh(kind, folder):
    return Location.find(folder, fresh_url(kind, folder))
