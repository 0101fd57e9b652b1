import subprocess
import sys
from datetime import datetime

import pytest
from sqlalchemy import text

from tillproof import TillproofError
from tillproof.guard import Guard, InvalidError, PayPal, StateError, UnavailableError

ACCOUNT = {"PAYPAL_CLIENT_ID": "id", "PAYPAL_SECRET": "secret", "PAYPAL_MERCHANT_ID": "M"}


def test_it_imports_no_browser_queue_web_framework_or_model():
    script = "import sys, tillproof.guard; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    heavy = {"playwright", "dbos", "fastapi", "starlette", "django", "pydantic_ai", "mcp", "typer"}
    assert not loaded & {*heavy, "tillproof.providers.paypal.twin", "tillproof.engine"}


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        (":memory:", "would not outlive a crash"),
        ("mysql://localhost/shop", "neither SQLite nor PostgreSQL"),
        ("{folder}/missing/shop.db", "shop.db: unable to open"),
        ("{folder}/notes.txt", "not a database"),
        ("postgresql://me:hunter2@/shop?host={folder}", "cannot be used"),
        ("postgresql:/me:hunter2@localhost/shop", "cannot be read"),
        ("host=localhost dbname=shop password=hunter2", "cannot be read"),
    ],
)
def test_a_database_that_will_not_do_is_named(tmp_path, address, cause):
    (tmp_path / "notes.txt").write_text("Not a database. " * 20)
    with pytest.raises(TillproofError, match=cause) as refusal:
        Guard(address.format(folder=tmp_path), PayPal.from_environment(ACCOUNT), currency="EUR")
    assert "hunter2" not in str(refusal.value)


def test_tables_of_a_newer_release_are_left_alone(any_till):
    with any_till.guard.transaction() as connection:
        connection.execute(text("update guard_format set format = 99"))
    with pytest.raises(TillproofError, match="format 99"):
        any_till.reopen()


def test_another_account_resolves_nothing(till):
    lost = till.unknown()
    with pytest.raises(StateError, match="is for the merchant"):
        till.reopen(merchant_id="OTHER").reconcile(lost.id)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"PAYPAL_MERCHANT_ID": ""}, "Set PAYPAL_MERCHANT_ID"),
        ({"PAYPAL_ENVIRONMENT": "production"}, "no environment 'production'"),
        ({"PAYPAL_API_URL": "http://shop.example"}, "cannot be used"),
    ],
)
def test_a_wrong_setting_is_named(change, cause):
    with pytest.raises(TillproofError, match=cause):
        PayPal.from_environment(ACCOUNT | change)


@pytest.mark.parametrize(
    "option",
    [{"wait_s": None}, {"refund_limits": ["owner"]}, {"stock": object()}, {"now": datetime.now}],
)
def test_a_wrong_option_is_named_at_once(tmp_path, option):
    with pytest.raises(InvalidError, match=next(iter(option))):
        Guard(tmp_path / "shop.db", PayPal.from_environment(ACCOUNT), currency="EUR", **option)


def test_an_event_that_cannot_be_checked_gets_a_guard_error(tmp_path):
    with Guard(tmp_path / "shop.db", PayPal.from_environment(ACCOUNT), currency="EUR") as guard:
        with pytest.raises(UnavailableError, match="PAYPAL_WEBHOOK_ID"):
            guard.receive({}, b"{}")
        with pytest.raises(InvalidError, match="headers"):
            guard.receive(None, b"{}")
