"""Patterns and queries in a shop file that would never end."""

import os
import signal
import sqlite3
import threading

import pytest
from support import club, prove_club

from tillproof.core.errors import ShopFileError
from tillproof.core.redaction import Redactor
from tillproof.engine import load_shop
from tillproof.shop import extraction
from tillproof.shop.readers import rows, sqlite
from tillproof.shop.running import RunningShop, Surroundings
from tillproof.shop.session import Page

QUERY = "select id, state as status, total, currency from purchases where email = :email"
COUNTING = "with recursive n(id) as (select 1 union all select id + 1 from n)"
BACKTRACKING = r"regex:(.|..|...)*(.|..)*\1\2[^\s\S]"
PLACEHOLDERS = dict.fromkeys(("paypal.client_id", "paypal.secret", "paypal.webhook_id"), "made-up")


def reader_of(folder, query):
    club(folder, (QUERY, query))
    sqlite3.connect(folder / "club.db").close()
    around = Surroundings("runaway", folder, folder, PLACEHOLDERS, lambda _env: {}, Redactor())
    reader = sqlite.SqliteRows(RunningShop(load_shop(folder), around))
    return lambda: reader.rows(None, {"buyer.email": "a@example.com", "buyer.username": "a"})


def test_a_pattern_that_backtracks_is_given_up(monkeypatch):
    monkeypatch.setattr(extraction, "LONGEST_SEARCH_S", 0.05)
    with pytest.raises(extraction.TooSlowError, match="searched one answer for more than"):
        extraction.extract(BACKTRACKING, Page(text="a" * 200))


@pytest.mark.long
def test_such_a_pattern_is_named_and_not_held_against_the_shop(tmp_path):
    proof = prove_club(tmp_path, ('"json:session.token"', f"'{BACKTRACKING}'"))
    assert proof.code == 2
    assert "save.token" in proof.output
    assert "fail" not in proof.verdicts.values()


def test_rows_without_end_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(rows, "MOST_ROWS", 50)
    assert len(reader_of(tmp_path, f"{COUNTING} select id from n limit 50")()) == 50
    with pytest.raises(ShopFileError, match=r"orders\.sql: The query gives more than 50 rows"):
        reader_of(tmp_path, f"{COUNTING} select id from n")()


def test_a_query_without_end_is_given_up(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite, "TIMEOUT_S", 0.05)
    with pytest.raises(ShopFileError, match=r"orders\.sql: The query took more than"):
        reader_of(tmp_path, f"{COUNTING} select max(id) from n")()


def test_ctrl_c_ends_such_a_query(tmp_path):
    read = reader_of(tmp_path, f"{COUNTING} select max(id) from n")
    # A test run in the background starts with this signal ignored.
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
            read()
    finally:
        signal.signal(signal.SIGINT, usual)
