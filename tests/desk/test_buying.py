"""From a request to a receipt, by the desk's own forms."""

from decimal import Decimal

import pytest
from desk.owner import at_the_desk, product

LOST = {"lose_reply": "on"}


def test_two_approvals_lead_to_one_payment_and_a_receipt(owner):
    quoted = owner.ask("2 bells and a pump")
    assert (quoted.stage, quoted.text("#total")) == ("quoted", "41.50 USD")
    assert (owner.left("BELL-1"), owner.left("PUMP-1")) == (8, 3)
    assert "twin" in quoted.text("#backend")
    assert "matcher" in quoted.text("#planner")
    quoted.press("Approve")
    way_back = owner.approve_at_paypal(quoted.press("Approve"))
    assert owner.captures == []
    receipt, reloaded = owner.open(way_back), owner.open(way_back)
    [payment] = owner.twin.ledger
    assert (receipt.stage, reloaded.stage, len(owner.captures)) == ("paid", "paid", 1)
    assert payment.kept.amount == Decimal("41.50")
    assert owner.desk.standing(receipt.id).quote.capture.id in receipt.text("#evidence")
    assert "approved by Ada" in receipt.text("#log")
    assert owner.left("BELL-1") == 8


def test_an_unclear_request_gets_questions_and_no_quote(owner):
    asked = owner.ask("2 lamps")
    assert asked.stage == "questions"
    assert owner.desk.guard.find() == []
    assert asked.press("Send", answer_0=" ").status == 400
    quoted = asked.press("Send", answer_0="rear")
    assert (quoted.stage, quoted.text("#total")) == ("quoted", "18.00 USD")


def test_only_the_quote_on_the_page_can_be_approved(owner):
    first = owner.ask("3 bells")
    assert first.press("Approve", quantity_0="1").status == 400
    second = first.press("Update", quantity_0="1")
    assert (second.stage, second.text("#total")) == ("quoted", "8.00 USD")
    stale = first.press("Approve")
    assert (stale.status, stale.stage) == (409, "quoted")
    assert "stock" in second.press("Update", quantity_0="11").text("[role=alert]")
    more = second.press("Update", quantity_0="7")
    assert (more.press("Approve").stage, owner.left("BELL-1")) == ("approved", 3)


def test_a_repeat_of_a_purchase_is_pointed_out_and_a_restock_brings_the_goods_back(owner):
    assert owner.buy("2 pumps").html.css("#repeat") == []
    assert "same goods: paid" in owner.ask("two pumps").text("#repeat")
    owner.open("/catalogue").press("Restock")
    assert owner.left("PUMP-1") == 2


def test_paypal_is_out_of_reach_until_the_owner_approves(owner):
    quoted = owner.ask("a bell")
    _, fields = quoted.form("Approve")
    assert owner.post(f"/requests/{quoted.id}/checkout", fields).status == 409
    assert owner.open(f"/requests/{quoted.id}/return?token=").stage == "quoted"
    assert [call for call in owner.twin.calls if call.operation == "create"] == []


def test_a_lost_reply_blocks_every_purchase_until_it_is_reconciled(owner):
    waiting = owner.ask("a pump")
    unknown = owner.buy("2 bells", **LOST)
    assert (unknown.stage, len(owner.twin.ledger)) == ("unknown", 1)
    assert owner.ask("2 bells").status == 409
    assert waiting.press("Approve").status == 409
    owner.sweep_after(minutes=2)
    assert unknown.anew().stage == "unknown"
    receipt = unknown.press("Reconcile")
    assert (receipt.stage, len(owner.captures)) == ("paid", 1)
    assert "Recovered" in receipt.text("#recovered")
    assert waiting.press("Approve").stage == "approved"


def test_an_abandoned_rehearsal_is_finished_by_the_sweeper(owner):
    unknown = owner.buy("a bell", **LOST)
    owner.sweep_after(minutes=11)
    assert (unknown.anew().stage, len(owner.captures)) == ("paid", 1)


def test_a_decline_can_be_tried_again(owner):
    owner.twin.set_faults({"operation": "capture", "effect": "outcome", "outcome": "declined"})
    declined = owner.buy("a bell")
    assert declined.stage == "declined"
    assert owner.open(owner.approve_at_paypal(declined, "Try again")).stage == "paid"
    assert [payment.status for payment in owner.twin.ledger].count("settled") == 1


def test_pending_money_is_no_receipt(owner):
    owner.twin.set_faults({"operation": "capture", "effect": "outcome", "outcome": "pending"})
    pending = owner.buy("a bell")
    assert pending.press("Ask PayPal").stage == "pending"
    owner.twin.resolve(owner.twin.ledger[0].id)
    assert pending.press("Ask PayPal").stage == "paid"


def test_stock_comes_back_from_a_cancelled_or_expired_quote(owner):
    first = owner.ask("3 pumps")
    assert owner.ask("2 pumps").stage != "quoted"
    first.press("Cancel")
    second = owner.ask("2 pumps")
    owner.clock.advance(minutes=31)
    assert (second.press("Approve").stage, owner.left("PUMP-1")) == ("expired", 4)
    assert second.anew().press("Quote it again").stage == "quoted"
    assert owner.left("PUMP-1") == 2


def test_the_limit_holds_across_requests(tmp_path):
    with at_the_desk(tmp_path, limit=Decimal(30)) as owner:
        first, second = owner.ask("a pump"), owner.ask("a bell")
        assert first.press("Approve").stage == "approved"
        assert "4.50 USD left" in second.press("Approve").text("[role=alert]")
    with at_the_desk(tmp_path) as owner:
        assert "4.50 USD" in owner.open().text("#limit")


@pytest.mark.parametrize("budget", ["", "0", "-5", "ten", "12.345", "1e9", "5 EUR"])
def test_a_bad_budget_is_named_and_the_text_is_kept(owner, budget):
    page = owner.ask("2 bells", budget)
    assert (page.status, page.text("#text")) == (400, "2 bells")
    assert "The budget" in page.text("[role=alert]")


def test_markup_in_a_name_or_a_request_stays_text(tmp_path):
    name = 'Bell <img src=x> & "gong"'
    with at_the_desk(tmp_path, [product("B-1", name, "900")], "JPY") as owner:
        quoted = owner.ask("2 of sku B-1", "¥2,000")
        receipt = owner.open(owner.approve_at_paypal(quoted.press("Approve")))
        assert (receipt.stage, receipt.text("#total")) == ("paid", "1800 JPY")
        owner.ask("</textarea><img src=y>")
        for page in (quoted, receipt, owner.open("/catalogue"), owner.open()):
            assert page.html.css("main img") == []
        assert name in receipt.text()
