import shutil

import pytest
from monitor.watching import Watch, mail_server, web_server
from store.databases import KINDS, fresh

from tillproof.store.database import Database
from tillproof.store.location import Location


@pytest.fixture(scope="session")
def empty_store(tmp_path_factory):
    with Database(Location.find(tmp_path_factory.mktemp("empty"), None)) as database:
        return database.location.file


@pytest.fixture
def database(empty_store, tmp_path, monkeypatch):
    """Where the command line finds it too."""
    for variable in ("TILLPROOF_DATABASE_URL", "TILLPROOF_MODEL", "COLUMNS"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setenv("TILLPROOF_HOME", str(tmp_path))
    shutil.copy(empty_store, tmp_path)
    with Database(Location.find(tmp_path, None)) as opened:
        yield opened


@pytest.fixture(params=KINDS)
def either_database(request, tmp_path):
    with Database(fresh(request.param, tmp_path)) as opened:
        yield opened


@pytest.fixture
def watch(database):
    return Watch(database).add(heartbeat="http://127.0.0.1:1/ping")


@pytest.fixture
def mailbox():
    with mail_server() as box:
        yield box


@pytest.fixture
def hook():
    with web_server() as server:
        yield server
