"""Each inferred reader is run, on the real database that it was inferred from."""

import sqlite3
from contextlib import closing
from decimal import Decimal

import pytest

from tillproof.core.errors import ReaderError
from tillproof.core.money import Money
from tillproof.learn.drafting.reading.changes import Changes
from tillproof.learn.drafting.reading.inference import infer
from tillproof.learn.drafting.reading.queries import orders_table
from tillproof.learn.drafting.reading.tables import Purchase
from tillproof.learn.drafting.reading.vocabulary import further_statuses

PURCHASES = [
    Purchase(ending, f"b{n}@example.com", f"b{n}", Money(amount=Decimal(sum_), currency="EUR"), ids)
    for n, (ending, sum_, ids) in enumerate(
        [
            ("paid", "54.95", ("PAYID-0000000001",)),
            ("paid", "310.00", ("PAYID-0000000002",)),
            ("abandoned", "25.00", ("PAYID-0000000003",)),
            ("pending", "104.90", ("PAYID-0000000004",)),
            ("retried", "54.95", ("PAYID-0000000005",)),
        ],
        1,
    )
]


def inferred(folder, schema, **by_ending):
    """Each ending has the statements that a purchase runs. `always` comes before them."""
    with closing(sqlite3.connect(folder / "shop.db", isolation_level=None)) as database:
        database.executescript(schema)
        changes = Changes(None, folder)
        for number, purchase in enumerate(PURCHASES, 1):
            amount = purchase.amount.amount
            values = {"n": number, "email": purchase.email, "id": purchase.names[0]}
            values |= {"sum": float(amount), "cents": int(amount * 100)}
            own = by_ending.get(purchase.ending, by_ending["paid"] * (number == 5))
            for statement in f"{by_ending.get('always', '')};{own}".split(";"):
                database.execute(statement, values)
        [tables] = changes.so_far().values()
        orders = orders_table(infer(tables, PURCHASES), "sqlite")
        database.row_factory = sqlite3.Row
        found = (database.execute(orders["sql"], {"email": p.email}) for p in PURCHASES)
        return orders, [[dict(row) for row in rows] for rows in found]


def paid(orders, rows):
    return [any(str(row["status"]) in orders["paid"] for row in own) for own in rows]


def test_a_status_cents_a_currency_and_a_payment(tmp_path):
    orders, rows = inferred(
        tmp_path,
        'create table "order" (ref text primary key, email, state, subtotal, due, currency, pp)',
        always="""insert into "order"
        values ('R' || :n, :email, 'open', :cents - 500, :cents, 'eur', :id)""",
        paid="""update "order" set state = 'done' where email = :email""",
        pending="""update "order" set state = 'on_hold' where email = :email""",
    )
    assert rows[0] == [
        {"id": "R1", "status": "done", "total": 5495, "currency": "eur"}
        | {"payment": "PAYID-0000000001"}
    ]
    assert (orders["minor_units"], orders["paid"], orders["pending"]) == (
        True,
        ["done"],
        ["on_hold"],
    )


def test_joins_to_the_address_and_a_flag_beside_a_buyers_state(tmp_path):
    orders, rows = inferred(
        tmp_path,
        """create table auth_user (id integer primary key, email);
        create table shop_customer (id integer primary key, user_id references auth_user(id));
        create table shop_order (id integer primary key, customer_id, state, total, is_paid);
        create table shop_orderitem (id integer primary key, order_id, total);
        insert into auth_user values (1, 'old@example.com');
        insert into shop_order values (1, 0, 'CA', 54.95, 1);""",
        always="""insert into auth_user values (:n + 1, :email);
        insert into shop_customer values (:n, :n + 1);
        insert into shop_order values (:n + 1, :n, 'CA', :sum, 0);
        insert into shop_orderitem values (:n, :n + 1, :sum)""",
        paid="update shop_order set is_paid = 1 where customer_id = :n",
    )
    assert rows[1] == [{"id": 3, "status": 1, "total": 310.0}]
    assert paid(orders, rows) == [True, True, False, False, True]


@pytest.mark.parametrize(
    ("columns", "paying"),
    [
        (", paid_at", "update orders set paid_at = 'day ' || :n where id = :n"),
        ("", "insert into payments values (:n + 9, :n, 'COMPLETED')"),
        ("", "insert into payments values (:n + 9, :n, null)"),
    ],
    ids=["a date", "a payment's status", "a payment's row"],
)
def test_an_order_with_no_status_of_its_own(tmp_path, columns, paying):
    orders, rows = inferred(
        tmp_path,
        f"""create table orders (id integer primary key, details, amount {columns});
        create table payments (id integer primary key, order_id, status)""",
        always="""insert into orders (id, details, amount)
        values (:n, json_object('buyer', json_object('email', :email)), :sum)""",
        paid=paying,
    )
    assert [len(own) for own in rows] == [1] * 5
    assert paid(orders, rows) == [True, True, False, False, True]


def test_an_order_that_exists_only_once_it_is_paid(tmp_path):
    orders, rows = inferred(
        tmp_path,
        "create table sales (email, total, state)",
        paid="insert into sales values (:email, :sum, 'Greater London')",
    )
    assert rows[0] == [{"id": 1, "status": "paid", "total": 54.95}]
    assert paid(orders, rows) == [True, True, False, False, True]


def test_a_stale_payment_and_a_status_that_means_two_things_are_left_out(tmp_path):
    orders, rows = inferred(
        tmp_path,
        "create table orders (id integer primary key, email, status, total, paypal_id)",
        always="insert into orders values (:n, :email, 'pending', :sum, :id)",
        paid="update orders set status = 'paid' where id = :n",
        retried="update orders set status = 'paid', paypal_id = 'earlier' where id = :n",
    )
    assert ("payment" in rows[0][0], "pending" in orders) == (False, False)


@pytest.mark.parametrize(
    ("values", "why"),
    [
        ("'guest', 'new', :sum", "holds the buyer's address"),
        (":email, 'new', 1", "holds the sum"),
        (":email, 'new', :sum", "tells a paid order from an abandoned one"),
    ],
)
def test_what_cannot_be_read_is_explained(tmp_path, values, why):
    schema = "create table orders (email, status, total)"
    with pytest.raises(ReaderError, match=why):
        inferred(tmp_path, schema, always=f"insert into orders values ({values})", paid="")


def test_further_statuses_come_from_the_source():
    sources = ["status = 'needs_review' or 'REFUNDED' or 'partially_refunded'", "title('review')"]
    found = further_statuses(sources, "paid", ["paid"])
    assert found == {"review": ["needs_review"], "paid": ["partially_refunded"]}


@pytest.mark.parametrize(
    ("column", "done", "waiting"), [("state", "'new'", "'waiting'"), ("paid_at", ":n", "null")]
)
def test_a_pending_order_is_not_paid_where_none_is_abandoned(tmp_path, column, done, waiting):
    orders, rows = inferred(
        tmp_path,
        f"create table sales (email, total, {column})",
        paid=f"insert into sales values (:email, :sum, {done})",
        pending=f"insert into sales values (:email, :sum, {waiting})",
    )
    assert paid(orders, rows) == [True, True, False, False, True]


def test_an_order_with_two_rows_of_payments_is_listed_once(tmp_path):
    _, rows = inferred(
        tmp_path,
        """create table orders (id integer primary key, email, total);
        create table payments (order_id, status)""",
        always="insert into orders values (:n, :email, :sum)",
        paid="insert into payments values (:n, 'COMPLETED'), (:n, 'COMPLETED')",
    )
    assert [len(own) for own in rows] == [1] * 5


def test_a_shipped_order_is_still_paid():
    assert further_statuses(["status = 'shipped'"], "paid", ["paid"]) == {"paid": ["shipped"]}
