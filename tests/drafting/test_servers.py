"""Real servers are copied, bought from by hand, and read with the reader that is inferred."""

import json
import os
import subprocess
import sys
import tomllib
from contextlib import contextmanager
from decimal import Decimal

import pymongo
import pytest
import sqlalchemy
from bson import ObjectId
from drafting.test_reading import PURCHASES
from support import need, need_isolation

from tillproof.learn.drafting.draft import Draft
from tillproof.learn.drafting.reading.changes import Changes
from tillproof.learn.drafting.reading.inference import infer
from tillproof.learn.drafting.reading.queries import orders_table
from tillproof.shop.ports import free_port, is_open
from tillproof.shop.processes import wait_until
from tillproof.shop.templates import fill_json

TOOL = (sys.executable, "-m", "tillproof.shop.databases")
DRIVERS = {"postgresql": "postgresql+psycopg", "mysql": "mysql+pymysql"}


def tool(*arguments, **env):
    command = [*TOOL, *map(str, arguments)]
    options = {"env": os.environ | env, "timeout": 120, "capture_output": True, "text": True}
    return subprocess.run(command, check=False, **options)


@contextmanager
def served(dump, data):
    port = free_port(())
    command = [*TOOL, "serve", dump, data, str(port)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server:
        try:
            assert wait_until(lambda: is_open(port) or server.poll(), 120) and not server.poll()
            filled = tool("fill", dump, data, port)
            yield port, filled
        finally:
            server.terminate()


@contextmanager
def users_own(folder, address):
    """An empty server, made as a copy of nothing."""
    (dump := folder / "nothing").mkdir()
    (dump / "address").write_text(address)
    (dump / "content").touch()
    with served(dump, folder / "own") as (port, _):
        yield port


@contextmanager
def sql(address):
    kind, _, rest = address.partition(":")
    engine = sqlalchemy.create_engine(
        f"{DRIVERS[kind]}:{rest}", isolation_level="AUTOCOMMIT", poolclass=sqlalchemy.NullPool
    )
    with engine.connect() as connection:
        yield lambda query, **values: connection.execute(sqlalchemy.text(query), values)


@pytest.mark.parametrize(
    ("kind", "program", "owner", "binary"),
    [
        ("postgresql", "postgres", "postgres", "bytea"),
        pytest.param("mysql", "mysqld", "root", "blob", marks=pytest.mark.long),
    ],
)
def test_sql(tmp_path, kind, program, owner, binary):
    need(program)
    if os.geteuid() == 0:
        need_isolation()
    at = f"{kind}://{owner}@127.0.0.1:{{}}/shop".format
    odd = {"text": "it's \\ “100%”\n", "bytes": b"\0\xff'"}
    with users_own(tmp_path, at(1)) as own_port, sql(at(own_port)) as own:
        own(f"create table people (id int primary key, profile text, picture {binary})")
        own("create table orders (id int primary key, person_id text, total dec(9,2), paid bool)")
        own("create view everyone as select id from people")
        own(
            "insert into people values (99, :text, :bytes)",
            text=json.dumps(odd["text"]),
            bytes=odd["bytes"],
        )
        assert tool("take", at(own_port), tmp_path / "dump").returncode == 0
        refused = tool("fill", tmp_path / "dump", tmp_path / "copy", own_port)
        assert "not the copy's" in refused.stderr
        with served(tmp_path / "dump", tmp_path / "copy") as (port, filled), sql(at(port)) as copy:
            assert filled.returncode == 0, filled.stderr
            [(text, picture)] = copy("select profile, picture from people natural join everyone")
            assert {"text": json.loads(text), "bytes": bytes(picture)} == odd
            changes = Changes(at(port), tmp_path)
            for n, purchase in enumerate(PURCHASES):
                paid, profile = purchase.ending in ("paid", "retried"), {"email": purchase.email}
                copy("insert into people values (:n, :p, null)", n=n, p=json.dumps(profile))
                values = {"n": n, "m": str(n), "sum": purchase.amount.amount, "paid": paid}
                copy("insert into orders values (:n + 50, :m, :sum, :paid)", **values)
            orders = orders_table(infer(changes.so_far()[at(port)], PURCHASES), kind)
            rows = [copy(orders["sql"], email=p.email).one() for p in PURCHASES[1:3]]
            assert rows == [(51, True, Decimal("310.00")), (52, False, Decimal("25.00"))]
        assert own("select count(*) from orders").scalar() == 0


def test_mongodb(tmp_path):
    need("mongod")
    at = "mongodb://127.0.0.1:{}/shop".format
    with users_own(tmp_path, at(1)) as own_port, pymongo.MongoClient(at(own_port)) as own:
        own.shop.users.insert_one({"email": "old@example.com"})
        own.shop.users.create_index("email", unique=True)
        assert tool("take", at(own_port), tmp_path / "dump").returncode == 0
        with (
            served(tmp_path / "dump", tmp_path / "copy") as (port, filled),
            pymongo.MongoClient(at(port)) as copy,
        ):
            assert filled.returncode == 0, filled.stderr
            with pytest.raises(pymongo.errors.DuplicateKeyError):
                copy.shop.users.insert_one({"email": "old@example.com"})
            changes = Changes(at(port), tmp_path)
            for purchase in PURCHASES:
                copy.shop.users.insert_one({"_id": (user := ObjectId()), "email": purchase.email})
                order = {"user": str(user), "sums": {"total": float(purchase.amount.amount)}}
                paid = purchase.ending in ("paid", "retried")
                copy.shop.orders.insert_one(order | ({"isPaid": True} if paid else {}))
            draft = Draft(tmp_path / "tillproof.toml")
            draft["orders"] = orders_table(infer(changes.so_far()[at(port)], PURCHASES), "mongodb")
            orders = tomllib.loads(draft.text())["orders"]

            def statuses(purchase):
                pipeline = fill_json(orders["mongo"]["pipeline"], {"buyer.email": purchase.email})
                found = copy.shop[orders["mongo"]["collection"]].aggregate(pipeline)
                return [row["status"] for row in found]

            assert list(map(statuses, PURCHASES[1:3])) == [[True], ["unpaid"]]
            assert (orders["fields"], orders["paid"]) == ({"total": "sums.total"}, ["true"])
        assert own.shop.list_collection_names() == ["users"]


def test_a_server_that_is_not_running_is_named_without_its_password(tmp_path):
    done = tool("take", f"mysql://shop:hunter2hunter2@127.0.0.1:{free_port(())}/shop", tmp_path)
    assert (done.returncode, "cannot be copied" in done.stderr) == (1, True)
    assert "hunter2" not in done.stderr and "Traceback" not in done.stderr
