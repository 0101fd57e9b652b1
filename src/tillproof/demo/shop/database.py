"""Carts and orders in SQLite."""

import json
import secrets
import sqlite3
import threading

from .goods import CURRENCY, Cart, total_cents

_SCHEMA = """
pragma journal_mode = wal;
pragma synchronous = normal;
create table if not exists carts (session text primary key, lines text not null);
create table if not exists orders (
    id text primary key,
    session text not null,
    email text not null,
    lines text not null,
    total_cents integer not null,
    currency text not null,
    status text not null default 'new',
    paypal_id text unique,
    approval_url text,
    shipments integer not null default 0
);
"""


class Database:
    def __init__(self, path: str) -> None:
        self._connection = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
        self._connection.row_factory = sqlite3.Row
        self._connection.executescript(_SCHEMA)
        self._lock = threading.Lock()

    def run(self, sql: str, *parameters: object) -> list[sqlite3.Row]:
        with self._lock:
            return self._connection.execute(sql, parameters).fetchall()

    def order_where(self, condition: str, *parameters: object) -> sqlite3.Row | None:
        """The latest order that meets the condition."""
        rows = self.run(f"select * from orders where {condition} order by rowid", *parameters)
        return rows[-1] if rows else None

    def new_order(self, session: str, email: str, cart: Cart) -> sqlite3.Row:
        order_id = secrets.token_hex(5).upper()
        self.run(
            "insert into orders (id, session, email, lines, total_cents, currency)"
            " values (?, ?, ?, ?, ?, ?)",
            *(order_id, session, email, as_lines(cart), total_cents(cart), CURRENCY),
        )
        return self.run("select * from orders where id = ?", order_id)[0]

    def cart(self, session: str) -> Cart:
        rows = self.run("select lines from carts where session = ?", session)
        return dict(json.loads(rows[0]["lines"])) if rows else {}

    def save_cart(self, session: str, cart: Cart) -> None:
        self.run("replace into carts values (?, ?)", session, as_lines(cart))


def as_lines(cart: Cart) -> str:
    return json.dumps({sku: count for sku, count in cart.items() if count}, sort_keys=True)
