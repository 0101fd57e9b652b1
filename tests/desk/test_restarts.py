"""What a desk finds when it starts again, on the twin and on a stand-in for the sandbox."""

import sqlite3
from contextlib import closing

import pytest
from desk.owner import as_after_a_crash, at_the_desk, product

from tillproof import TillproofError, Twin


@pytest.fixture
def sandbox(monkeypatch):
    with Twin() as twin:
        settings = {"CLIENT_ID": twin.client_id, "CLIENT_SECRET": twin.secret, "API_URL": twin.url}
        for name, value in (settings | {"MERCHANT_ID": "", "ENVIRONMENT": ""}).items():
            monkeypatch.setenv(f"PAYPAL_{name}", value)
        yield twin


def test_an_unknown_payment_in_the_sandbox_is_recovered_after_a_crash(tmp_path, sandbox):
    with at_the_desk(tmp_path, backend="sandbox", twin=sandbox) as owner:
        unknown = owner.buy("2 bells", lose_reply="on")
        assert unknown.stage == "unknown"
        assert "sandbox" in unknown.text("#backend")
        home = as_after_a_crash(owner, tmp_path / "crashed")
    with at_the_desk(home, backend="sandbox", twin=sandbox) as owner:
        owner.sweep_after(minutes=2)
        assert owner.open(f"/requests/{unknown.id}").stage == "paid"
        assert len(owner.captures) == 1
    stored = b"".join(file.read_bytes() for file in home.rglob("*") if file.is_file())
    assert sandbox.secret.encode() not in stored
    with at_the_desk(home) as owner:
        assert owner.left("BELL-1") == 10


def test_a_new_twin_keeps_receipts_and_takes_no_unknown_for_unpaid(tmp_path):
    with at_the_desk(tmp_path) as owner:
        paid, quoted = owner.buy("a pump"), owner.ask("a pump", "90")
        unknown = owner.buy("a bell", lose_reply="on")
        home = as_after_a_crash(owner, tmp_path / "crashed")
    for folder, stage in ((home, "review"), (tmp_path, "paid")):
        with at_the_desk(folder) as owner:
            pages = [owner.open(f"/requests/{each.id}") for each in (paid, quoted, unknown)]
            assert [page.stage for page in pages] == ["paid", "quoted", stage]
            assert owner.left("PUMP-1") == 2
            assert owner.open(owner.approve_at_paypal(pages[1].press("Approve"))).stage == "paid"


def test_a_new_catalogue_changes_no_quote_and_its_stock_is_a_new_count(tmp_path):
    with at_the_desk(tmp_path) as owner:
        owner.buy("3 bells")
        quoted, pump = owner.ask("a bell"), owner.ask("a pump")
    goods = [product("BELL-1", "Bell", "9.00", 20), product("PUMP-1", "Pump", "25.50", 0)]
    with at_the_desk(tmp_path, goods) as owner:
        assert "lacks 1 of PUMP-1" in owner.open(f"/requests/{pump.id}").text("[data-stage]")
        assert owner.open(f"/requests/{quoted.id}").text("#total") == "8.00 USD"
        assert owner.left("BELL-1") == 19


def test_a_second_desk_and_a_newer_format_are_refused(tmp_path):
    with at_the_desk(tmp_path) as owner:
        file = owner.desk.folder / "desk.db"
        with pytest.raises(TillproofError, match="already running"), at_the_desk(tmp_path):
            pass
    with closing(sqlite3.connect(file)) as database, database:
        database.execute("update desk_format set format = 99")
    with pytest.raises(TillproofError, match="newer release"), at_the_desk(tmp_path):
        pass
