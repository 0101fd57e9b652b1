"""Quotes, approvals and budgets: what happens before any money moves."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest
from guard.tills import BACK, KETTLE, WHISK

from tillproof.guard import BudgetError, InvalidError, Item, NotFoundError, StateError


def test_a_purchase_is_logged_from_quote_to_receipt_with_who_approved(any_till):
    guard = any_till.guard
    quote = guard.quote("ann", [KETTLE, WHISK], tax="35.00", shipping=5, discount="0.01", by="bot")
    guard.approve(quote.id, quote.fingerprint, by="owner")
    opened = guard.checkout(quote.id, BACK)
    any_till.twin.approve(opened.payment_id)
    paid = guard.pay(opened.payment_id)
    assert any_till.taken == paid.amount == Decimal("389.99")
    assert (paid.capture.status, paid.evidence.invoice) == ("COMPLETED", quote.id)
    assert guard.get(paid.capture.id) == paid
    assert [(entry.by, entry.after) for entry in guard.log(quote.id)] == [
        ("bot", "quoted"),
        ("owner", "approved"),
        ("guard", "awaiting_buyer"),
        ("guard", "capturing"),
        ("guard", "paid"),
    ]


def test_the_fingerprint_is_that_of_stored_approvals(till):
    quote = till.guard.quote("ann", [WHISK], countries=["de"], reference="7", details={"a": "ü"})
    fixed = quote.but(id="TP1", merchant="M", expires_at=datetime(2027, 1, 1, tzinfo=UTC))
    assert fixed.fingerprint == "d5b347b4626497f9a2536978d168462c1b11291408e7e9ad402b7dd0d82bc590"


def test_each_term_is_under_the_fingerprint(till):
    quote = till.guard.quote("ann", [WHISK])
    changes = {
        "merchant": "OTHER",
        "buyer": "bob",
        "items": (quote.items[0].model_copy(update={"sku": "kettle"}),),
        "tax": Decimal("0.01"),
        "currency": "USD",
        "intent": "authorize",
        "expires_at": quote.expires_at + timedelta(seconds=1),
        "budget": "other",
    }
    others = {quote.but(**{name: value}).fingerprint for name, value in changes.items()}
    assert len(others - {quote.fingerprint}) == len(changes)


def test_nothing_is_opened_or_paid_without_an_approval_of_that_very_quote(till):
    guard = till.guard
    quote, other = guard.quote("ann", [KETTLE]), guard.quote("ann", [WHISK])
    with pytest.raises(StateError, match="not what the approver saw"):
        guard.approve(quote.id, other.fingerprint, by="ann")
    for step in (guard.checkout, guard.pay):
        with pytest.raises(StateError, match="approve"):
            step(quote.id)
    assert till.twin.ledger == []


def test_it_is_approved_once(till):
    approved = till.approved()
    assert till.guard.approve(approved.id, approved.fingerprint, by="ann") == approved
    with pytest.raises(StateError, match="has been approved by ann"):
        till.guard.approve(approved.id, approved.fingerprint, by="bob")


def test_terms_that_were_changed_in_the_database_are_not_paid(till):
    purchase = till.returning()
    with closing(sqlite3.connect(till.database)) as connection, connection:
        connection.execute(
            "update guard_commitments set document = replace(document, 'ann', 'eve')"
        )
    assert till.guard.pay(purchase.id).state == "review"
    assert till.calls("capture") == []


def test_a_quote_that_has_run_out_is_neither_approved_nor_collected(till):
    quote, returning = till.guard.quote("bob", [KETTLE]), till.returning()
    till.wait(minutes=31)
    assert till.guard.pay(returning.id).state == "expired"
    with pytest.raises(StateError, match="expired"):
        till.guard.approve(quote.id, quote.fingerprint, by="bob")
    assert till.calls("capture") == []


def test_a_reference_pays_once(till):
    older = till.returning(reference="cart")
    assert till.guard.quote("ann", [KETTLE], reference="cart").id == older.id
    newer = till.paid(items=[WHISK], reference="cart")
    assert till.guard.pay(older.payment_id).state == "cancelled"
    assert till.guard.quote("ann", [WHISK], reference="cart") == newer
    with pytest.raises(StateError, match="is paid"):
        till.guard.quote("ann", [KETTLE], reference="cart")
    assert till.taken == 40


def test_a_budget_holds_against_approvals_at_once(any_till):
    guard = any_till.guard
    guard.set_budget("tea", "100.00", by="owner")
    quotes = [guard.quote(f"buyer {n}", [WHISK], budget="tea") for n in range(8)]

    def approve(quote):
        with suppress(BudgetError):
            return guard.approve(quote.id, quote.fingerprint, by="owner")

    with ThreadPoolExecutor(8) as pool:
        assert len([*filter(None, pool.map(approve, quotes))]) == 2
    assert guard.budget("tea").left == 20
    with pytest.raises(BudgetError, match=r"80\.00 EUR of the budget tea is used"):
        guard.set_budget("tea", 79, by="owner")


def test_a_budget_keeps_what_is_unknown_and_gets_back_what_ends_unpaid(till):
    guard = till.guard
    guard.set_budget("tea", 1000, by="owner")
    guard.cancel(till.approved("bob", budget="tea").id, by="bob")
    till.approved("cy", budget="tea")
    lost = till.unknown(budget="tea")
    assert guard.budget("tea").used == 620
    till.wait(hours=1)
    assert guard.budget("tea").used == 310
    guard.refund(guard.reconcile(lost.id).id, 10, key="k", by="ann", role="owner")
    assert guard.budget("tea").used == 300
    assert [entry.by for entry in guard.budget_log("tea")] == ["owner"]


@pytest.mark.parametrize(
    ("items", "terms", "cause"),
    [
        ([Item("a", "A", 19.99)], {}, "price of a cannot be a float"),
        ([Item("a", "A", "19,99")], {}, "cannot be '19,99'"),
        ([Item("a", "A", "19.999")], {}, r"cannot be 19\.999"),
        ([Item("a", "A", Decimal("NaN"))], {}, "cannot be NaN"),
        ([Item("a", "A", "9.50")], {"currency": "JPY"}, r"cannot be 9\.50"),
        ([Item("a", "A", 1, -1)], {}, "quantity of a cannot be -1"),
        ([Item("a", "A\0", 1)], {}, "cannot be stored"),
        ([{"sku": "a"}], {}, "must be an Item"),
        ([], {}, "from 1 to 500"),
        ([WHISK], {"discount": 40}, "total cannot be 0"),
        ([WHISK], {"currency": "XYZ"}, "does not take"),
        ([WHISK], {"intent": "sale"}, "intent cannot be 'sale'"),
        ([WHISK], {"valid_for": 30}, "valid_for"),
        ([WHISK], {"countries": ["Germany"]}, "country cannot be"),
    ],
)
def test_bad_terms_are_refused_with_the_cause(till, items, terms, cause):
    with pytest.raises(InvalidError, match=cause):
        till.guard.quote("ann", items, **terms)
    assert till.guard.find() == []


def test_text_stays_text(any_till):
    odd = "%s :x '; drop table guard_log; -- 茶 " + "é" * 150
    paid = any_till.paid(odd, [Item("../x", odd, "1.00")], reference=odd)
    assert any_till.guard.find(buyer=odd, reference=odd, state="paid") == [paid]
    for name in (odd, "\0", "", None):
        with pytest.raises(NotFoundError):
            any_till.guard.pay(name)
