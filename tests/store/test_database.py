"""The schema is what the migrations make, on both databases, whoever starts first."""

import stat
import subprocess
import sys
from datetime import UTC, datetime, timedelta, timezone
from decimal import Decimal

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import func, select, text
from store.databases import KINDS, fresh, fresh_url

from tillproof.core.errors import HarnessError, InputError
from tillproof.store.database import MIGRATIONS, Database
from tillproof.store.location import Location
from tillproof.store.schema import REVISION, VERSION_TABLE, Base, Monitor

STARTER = """
import multiprocessing, pathlib, sys, alembic.command, psycopg
from tillproof.store.database import Database, Location

def start(url):
    together.wait(60)
    Database(Location.find(pathlib.Path(), url))

forking = multiprocessing.get_context("fork")
together = forking.Barrier(2)
for url in sys.argv[1:]:
    both = [forking.Process(target=start, args=(url,)) for _ in range(2)]
    [process.start() for process in both]
    [process.join() for process in both]
    print(*(process.exitcode for process in both), flush=True)
"""


@pytest.fixture(params=KINDS)
def database(request, tmp_path):
    with Database(fresh(request.param, tmp_path)) as opened:
        yield opened


def test_the_revision_is_the_last_migration():
    assert ScriptDirectory(str(MIGRATIONS)).get_heads() == [REVISION]


def test_the_migrated_schema_is_that_of_the_models(database):
    with database.engine.connect() as connection:
        options = {"version_table": VERSION_TABLE, "compare_server_default": True}
        context = MigrationContext.configure(connection, opts=options)
        assert compare_metadata(context, Base.metadata) == []


def test_a_newer_database_is_refused_and_left_alone(database):
    with database.writing() as session:
        session.execute(text(f"UPDATE {VERSION_TABLE} SET version_num = '9999'"))
    with pytest.raises(InputError, match=r"newer tillproof.*9999.*Upgrade tillproof"):
        Database(database.location)
    with database.reading() as session:
        assert session.scalar(text(f"SELECT version_num FROM {VERSION_TABLE}")) == "9999"


def test_two_processes_start_on_an_empty_database_at_once(tmp_path):
    urls = [fresh_url(kind, tmp_path) for kind in KINDS]
    command = [sys.executable, "-c", STARTER, *urls]
    done = subprocess.run(command, capture_output=True, text=True, timeout=180, check=False)
    assert (done.stdout, done.stderr) == ("0 0\n0 0\n", "")
    for url in urls:
        with Database(Location.find(tmp_path, url)) as database, database.reading() as session:
            assert session.scalars(text(f"SELECT * FROM {VERSION_TABLE}")).all() == [REVISION]


def test_money_adds_up_exactly_and_times_come_back_in_utc(database):
    due = datetime(2030, 1, 1, 12, tzinfo=timezone(timedelta(hours=5)))
    common = {"url": "", "every_s": 60, "keep_s": 60, "stage": "check", "due": due}
    with database.writing() as session:
        for cost in ("0.1", "0.2", "0.000000015"):
            session.add(Monitor(name=cost, cap_usd=Decimal(cost), **common))
    with database.reading() as session:
        assert str(session.scalar(select(func.sum(Monitor.cap_usd)))) == "0.300000015"
        found = session.scalar(select(Monitor.due))
    assert (found, found.tzinfo) == (due, UTC)


def test_the_default_store_is_private_and_hidden_from_git(tmp_path):
    with Database(Location.find(tmp_path / "odd %d ?name", None)) as database:
        file = database.location.file
    assert file.stat().st_size > 0
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert (file.parent / ".gitignore").read_text() == "*\n"


def test_a_damaged_file_is_named_and_kept(tmp_path):
    (tmp_path / "tillproof.sqlite").write_text("not a database " * 100)
    with pytest.raises(HarnessError, match=r"tillproof\.sqlite cannot be used: file is not a data"):
        Database(Location.find(tmp_path, None))
    assert (tmp_path / "tillproof.sqlite").read_text() == "not a database " * 100


@pytest.mark.parametrize(
    "url",
    [
        "hunter2-secret",
        "mysql://till:hunter2-secret@127.0.0.1/till",
        "postgresql://till:x@hunter2-secret@127.0.0.1:port/till",
        "postgresql://till:hunter2-secret@/till?host={folder}",
        "sqlite://",
    ],
)
def test_a_bad_address_is_explained_without_its_password(url, tmp_path):
    with pytest.raises((InputError, HarnessError), match="TILLPROOF_DATABASE_URL") as raised:
        Database(Location.find(tmp_path, url.format(folder=tmp_path)))
    assert "hunter2" not in str(raised.value)
