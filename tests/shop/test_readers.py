"""The same shop, read in each way, on real databases."""

import os
from decimal import Decimal

import pytest
from support import club, need, need_isolation, prove_club

from tillproof.core.errors import ReaderError
from tillproof.engine import load_shop
from tillproof.shop.readers.rows import to_orders

SQLITE = 'sqlite:///{data}/club.db"'
READER = f"""database = "{SQLITE}
sql = "select id, state as status, total, currency from purchases where email = :email\""""
SCENARIOS = "plain-purchase,two-tabs,capture-pending,restart-before-return"


def assert_read_whole(proof):
    assert set(proof.verdicts.values()) == {"pass"}, proof.output
    events = proof.result("two-tabs")["history"]["events"]
    orders = [event for event in events if event["kind"] == "snapshot"][-1]["orders"]
    total = {"amount": "120.00", "currency": "EUR"}
    assert [(order["standing"], order["total"]) for order in orders] == [("paid", total)] * 2


def test_sqlite(tmp_path):
    assert_read_whole(prove_club(tmp_path, only=SCENARIOS))


def test_postgresql(tmp_path):
    need("postgres")
    # PostgreSQL refuses to run as root.
    user = ""
    if os.geteuid() == 0:
        need_isolation()
        user = "unshare --map-user=65534 --map-group=65534"
    service = f"""
[services.db]
prepare = "{user} initdb --no-sync --auth=trust -U shop -D {{data}}/pg"
start = "{user} postgres -D {{data}}/pg -p {{db.port}} -k {{data}} -F"
ready = "pg_isready -h 127.0.0.1 -p {{db.port}}"
"""
    address = '://shop@127.0.0.1:{db.port}/postgres"'
    edits = (SQLITE, f"postgresql+psycopg{address}"), (SQLITE, f"postgres{address}")
    assert_read_whole(prove_club(tmp_path, *edits, only=SCENARIOS, append=service))


def test_mysql(tmp_path):
    need("mysqld")
    common = "mysqld --no-defaults --user=$(id -un) --datadir={data}/my"
    service = f"""
[services.db]
prepare = ["{common} --initialize-insecure", "echo 'create database club;' > {{data}}/init.sql"]
start = '''{common} --port={{db.port}} --bind-address=127.0.0.1 --socket={{data}}/my.sock \\
  --mysqlx=off --init-file={{data}}/init.sql'''
ready = ["{{python}}", "-c", "import pymysql; pymysql.connect(user='root', port={{db.port}})"]
"""
    address = '://root@127.0.0.1:{db.port}/club"'
    edits = (SQLITE, f"mysql+pymysql{address}"), (SQLITE, f"mysql{address}")
    assert_read_whole(prove_club(tmp_path, *edits, only=SCENARIOS, append=service))


def test_http_with_a_login_pages_nested_fields_and_cents(tmp_path):
    reader = """http = { get = "/admin/orders?email={buyer.email}", next = "json:next" }
rows = "data.orders"
fields = { id = "ref", status = "state", total = "sum.cents" }
minor_units = true"""
    owner = '{ email = "owner@example.com", password = "open sesame" }'
    merchant = f"""
[seed]
after_start = [{{ post = "/register", json = {owner} }}]
[merchant]
login = [{{ post = "/login", json = {owner}, save = {{ key = "json:session.token" }} }}]
headers = {{ Authorization = "Bearer {{key}}" }}
"""
    assert_read_whole(prove_club(tmp_path, (READER, reader), only=SCENARIOS, append=merchant))


def test_command(tmp_path):
    reader = 'command = "{python} app.py orders {buyer.email}"'
    assert_read_whole(prove_club(tmp_path, (READER, reader), only="two-tabs"))


@pytest.mark.parametrize(
    ("row", "standing", "total"),
    [
        ({"ID": 1, "Status": "paid ", "Total": 149.85000000000002}, "paid", "149.85"),
        ({"_id": 1, "status": "PAID", "total": "5"}, "unpaid", "5.00"),
        ({"id": 1, "status": True, "total": Decimal("5.0000")}, "paid", "5.00"),
        ({"id": 1, "status": 1, "total": 53.946}, "paid", "53.946000"),
        ({"id": 1, "status": None, "total": None}, "unpaid", "0"),
    ],
)
def test_rows_as_databases_give_them(tmp_path, row, standing, total):
    file = load_shop(club(tmp_path, ('["paid"]', '["paid", true]')))
    [order] = to_orders([row], file, "buyer")
    assert (order.id, order.standing, str(order.total.amount)) == ("1", standing, total)


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ({"id": 1, "state": "paid", "total": 5}, "A row has no status"),
        ({"id": 1, "status": "paid", "total": "5,00"}, "total is '5,00'"),
        ({"id": 1, "status": "paid", "total": "NaN"}, "total is 'NaN'"),
        ({"id": 1, "status": "paid", "total": 5, "currency": "€"}, "currency is '€'"),
        ({"id": 1, "status": "paid", "total": 5, "effects": "yes"}, "effects is 'yes'"),
    ],
)
def test_a_row_that_cannot_be_read_is_never_guessed_at(tmp_path, row, said):
    with pytest.raises(ReaderError, match=said):
        to_orders([row], load_shop(club(tmp_path)), "buyer")
