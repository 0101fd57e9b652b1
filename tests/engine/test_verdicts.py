"""Whole proofs of a shop with accounts, correct and with its odd habits."""

from support import prove_club, quirk

from tillproof.scenarios import catalogue

LOST = "capture-lost-reset-once"


def test_a_members_shop_raises_no_false_alarm(tmp_path):
    recovers = ("checkout =", 'reconcile = ["{python} app.py reconcile"]\ncheckout =')
    # The club records nothing before it captures, so a kill does cost it money.
    unkilled = [s.id for s in catalogue() if all(fault.effect != "kill" for fault in s.faults)]
    proof = prove_club(tmp_path, recovers, only=",".join(unkilled))
    assert proof.code == 0, proof.output
    assert len(proof.having("pass")) >= 40
    assert proof.having("skipped") >= {
        "cart-shrunk-after-cancel",
        "negative-quantity-by-change",
        "finish-repeated",
        "finish-at-once",
        "awkward-total-tax",
    }
    assert f"{len(proof.having('skipped'))} skipped" in proof.output
    assert all(proof.result(scenario)["reason"] for scenario in proof.having("skipped"))
    assert "Add: [actions] remove = " in proof.output


def test_a_shop_that_captures_in_the_background_is_waited_for(tmp_path):
    edits = quirk("captures-later"), ("settle_s = 0", "settle_s = 10")
    proof = prove_club(tmp_path, *edits, only="capture-pending,capture-500-before-commit")
    assert set(proof.verdicts.values()) == {"pass"}, proof.output


def test_goods_that_a_shop_reserves_in_the_background_are_not_taken_for_shipped(tmp_path):
    stock = '[stock]\nsql = "select sku, stock from shelf"'
    only = "cart-changed-after-approval"
    proof = prove_club(tmp_path, quirk("reserves-later"), only=only, append=stock)
    assert proof.verdicts == {only: "pass"}, proof.output


def test_money_left_on_a_pending_order_fails(tmp_path):
    proof = prove_club(tmp_path, quirk("waits-for-news"), only=LOST)
    assert (proof.code, proof.rules(LOST)) == (1, {"accounted"})


def test_unless_the_reconcile_command_mends_it(tmp_path):
    mends = ("checkout =", 'reconcile = ["{python} app.py reconcile"]\ncheckout =')
    assert prove_club(tmp_path, quirk("waits-for-news"), mends, only=LOST).verdicts == {
        LOST: "pass"
    }


def test_or_a_webhook_that_takes_no_event_might_have(tmp_path):
    declares = ("ready =", 'webhook = "/hook"\nready =')
    proof = prove_club(tmp_path, quirk("waits-for-news"), declares, only=LOST)
    assert (proof.code, proof.verdicts) == (3, {LOST: "inconclusive"})


def test_a_shop_that_crashes_fails_and_is_started_again(tmp_path):
    proof = prove_club(tmp_path, quirk("dies"), only=f"{LOST},capture-pending")
    assert proof.verdicts == {LOST: "fail", "capture-pending": "pass"}
    assert "exited with code 7" in proof.result(LOST)["violations"][0]["message"]


def test_a_shop_that_hangs_fails_and_is_started_again(tmp_path):
    edits = quirk("keeps-the-lock"), ("settle_s = 0", "settle_s = 0\ntimeout_s = 3")
    proof = prove_club(tmp_path, *edits, only="transaction-refused,capture-pending")
    assert proof.verdicts == {"transaction-refused": "fail", "capture-pending": "pass"}
    assert [v["cause"] for v in proof.result("transaction-refused")["violations"]] == ["hang"]


def test_a_shop_that_has_sold_out_is_not_at_fault(tmp_path):
    proof = prove_club(tmp_path, quirk("sells-out"), only="instrument-declined-then-retry")
    assert proof.code == 3
    assert "run out of stock" in proof.result("instrument-declined-then-retry")["reason"]


def test_a_declared_basket_is_bought_and_compared(tmp_path):
    baskets = """
[[baskets]]
items = { racket = 1, ball = 2 }
total = "129.90"
[[baskets]]
items = { ball = 3 }
total = "12.00"
"""
    proof = prove_club(tmp_path, only="declared-*", append=baskets)
    assert proof.verdicts == {"declared-basket-1": "pass", "declared-basket-2": "fail"}


def test_a_stubbed_host_marks_the_result_as_simulated(tmp_path):
    stub = '[hosts.stub."tax.example.com"]\njson = { rate = 0 }\n'
    result = prove_club(tmp_path, quirk("asks-for-tax"), append=stub).result("plain-purchase")
    assert (result["verdict"], result["simulated"]) == ("pass", True)


def test_warnings_and_skips_change_the_exit_code_only_when_asked(tmp_path):
    only = "create-slow-then-504", "cart-shrunk-after-cancel"
    assert prove_club(tmp_path, only=",".join(only)).code == 0
    assert prove_club(tmp_path, only=only[0], flags=["--strict"]).code == 1
    assert prove_club(tmp_path, only=only[1], flags=["--fail-on-skip"]).code == 1


def test_a_misspelt_status_is_no_fail(tmp_path):
    proof = prove_club(tmp_path, ('["review"]', '["reveiw"]'), only="capture-wrong-amount")
    assert (proof.code, proof.verdicts) == (3, {"capture-wrong-amount": "inconclusive"})
    assert "orders.review: No order is 'reveiw'. Did you mean review?" in " ".join(
        proof.output.split()
    )


def test_a_second_fulfilment_in_the_background_is_seen(tmp_path):
    counted = (
        " from purchases",
        ", (select count(*) from parcels where parcels.id = p.id) as effects from purchases p",
    )
    edits = quirk("ships-later-each-time"), counted, ("settle_s = 0", "settle_s = 10")
    assert prove_club(tmp_path, *edits, only="finish-repeated").rules("finish-repeated") == {"once"}
