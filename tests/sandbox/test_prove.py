"""`prove --backend sandbox`, with a separate twin in the sandbox's place."""

import json
import sys

import pytest
from support import ROOT, club, copy_shop, need, processes_in, quirk

from tillproof.demo import FOLDER

BROWSER_STEPS = (ROOT / "tests/boutique/tillproof.toml").read_text().split("[actions]")[1]
PLAIN_STEPS = """
add = [{ post = "/add", query = { sku = "{product.sku}", n = "{quantity}" } }]
checkout = [{ post = "/pay", form = { email = "{buyer.email}" } }]
"""
ALSO_HOLDS_AND_REGISTERS = """
card = {"number": "4111111111111111", "expiry": "2099-01"}
units = [{"amount": {"currency_code": "EUR", "value": "9.00"}}]
held = paypal("POST", "/v2/checkout/orders", {"intent": "AUTHORIZE", "purchase_units": units})
paypal("POST", f"/v2/checkout/orders/{held['id']}/authorize", {"payment_source": {"card": card}})
own = {"url": f"{ENV['BASE_URL']}/own", "event_types": [{"name": "PAYMENT.SALE.REVERSED"}]}
paypal("POST", "/v1/notifications/webhooks", own)
"""
TUNNEL = ("--public-url", "http://127.0.0.1:8799/in", "--public-port", "8799")


def boutique(folder, *edits):
    plain = (BROWSER_STEPS.split("[orders]")[0], PLAIN_STEPS)
    listens = ("settle_s = 0", 'settle_s = 0\nwebhook = "/hook"')
    copy_shop("boutique", folder, plain, listens, *edits)


def events(proof, scenario, kind):
    return [e for e in proof.result(scenario)["history"]["events"] if e["kind"] == kind]


def assert_all_refunded(proof):
    taken = [payment for payment in proof.payments if payment["status"] == "settled"]
    assert taken
    assert [p["refunded"] for p in taken] == [p["amount"]["amount"] for p in taken]


def test_a_correct_shop_passes_and_learns_no_credential(tmp_path, offline, account):
    dump = "import os; open('setup-env', 'w').write(repr(os.environ))"
    setup = f"\n[setup]\nrun = [{json.dumps([sys.executable, '-c', dump])}]\n"
    club(tmp_path, quirk("chatty"), append=setup)
    played = ["plain-purchase", "foreign-payment-cheaper", "capture-lost-reset-once"]
    played += ["instrument-declined-then-retry"]
    beyond = ["capture-pending", "payer-action-required", "foreign-payment-other-payee"]
    proof = offline("prove", "--only", ",".join(played + beyond))

    expected = dict.fromkeys(played, "pass") | dict.fromkeys(beyond, "skipped")
    assert (proof.code, proof.verdicts) == (0, expected), proof.output
    assert (proof.report["backend"], proof.report["isolated"]) == ("sandbox", False)
    assert "Not isolated" in proof.output
    assert "--backend sandbox" in proof.result("plain-purchase")["repeat"]
    paid = events(proof, "plain-purchase", "snapshot")[-1]["payments"][0]
    assert (paid["id"], paid["charges"]) in [(p["id"], p["charges"]) for p in proof.payments]
    calls = events(proof, "instrument-declined-then-retry", "call")
    assert all(call["debug_id"] for call in calls)
    captures = [(c["status"], c["code"]) for c in calls if c["operation"] == "capture"]
    assert captures == [(422, "INSTRUMENT_DECLINED"), (201, None)]
    assert_all_refunded(proof)

    files = [tmp_path / "setup-env", tmp_path / "output", *tmp_path.glob("home/runs/*/*")]
    written = "".join(file.read_text() for file in files)
    assert "PAYPAL_SECRET" in written
    assert [value for value in account.values() if value in written] == []


def test_events_come_through_the_public_url_and_show_a_bug(tmp_path, offline):
    # This shop acts only on an event that the sandbox has verified for it.
    boutique(tmp_path, ('BUG = ""', 'BUG = "ships-on-every-event"'))
    proof = offline("prove", "--only", "plain-purchase", *TUNNEL)
    assert (proof.code, proof.rules("plain-purchase")) == (1, {"once"}), proof.output
    arrivals = [(e["name"], e["status"]) for e in events(proof, "plain-purchase", "arrival")]
    assert arrivals == [("CHECKOUT.ORDER.APPROVED", 200), ("PAYMENT.CAPTURE.COMPLETED", 200)]
    assert not proof.result("plain-purchase")["history"]["undelivered_webhook"]
    assert proof.webhooks == []
    assert_all_refunded(proof)


def test_a_public_port_that_is_taken_is_named_and_no_money_moves(tmp_path, offline):
    boutique(tmp_path)
    proof = offline("prove", *TUNNEL[:-1], "8787")  # The stand-in listens there.
    assert proof.code == 2
    assert "on port 8787: Address already in use" in proof.output
    assert [payment for payment in proof.payments if payment["status"] == "settled"] == []
    assert (proof.webhooks, processes_in(tmp_path)) == ([], [])


def test_a_tunnel_that_leads_nowhere_leaves_the_webhook_undelivered(tmp_path, offline):
    boutique(tmp_path)
    flags = ("--only", "plain-purchase", "--public-url", "http://127.0.0.1:8700")
    proof = offline("prove", *flags, env={"TILLPROOF_SANDBOX_WAIT_S": "8"})
    assert proof.result("plain-purchase")["history"]["undelivered_webhook"], proof.output


def test_an_outage_that_was_not_injected_is_inconclusive_and_the_run_goes_on(tmp_path, offline):
    boutique(tmp_path)
    limit = {"operation": "capture", "effect": "error", "status": 429, "occurrence": 2}
    proof = offline(
        "prove", "--only", "return-without-cookies,capture-lost-504-once", faults=[limit]
    )
    assert list(proof.verdicts.values()) == ["inconclusive", "pass"], proof.output
    assert "429 RATE_LIMIT_REACHED (debug id" in proof.result("return-without-cookies")["reason"]
    assert proof.code == 3
    assert proof.result("capture-lost-504-once")["history"]["undelivered_webhook"]


def test_ctrl_c_refunds_and_removes_the_webhook(tmp_path, offline):
    boutique(tmp_path)
    proof = offline("prove", *TUNNEL, interrupt=True)
    assert proof.code == 130, proof.output
    assert_all_refunded(proof)
    assert (proof.webhooks, processes_in(tmp_path)) == ([], [])


def test_a_live_host_is_refused(tmp_path, offline):
    club(tmp_path)
    app = tmp_path / "app.py"
    app.write_text(app.read_text().replace("api-m.sandbox.paypal.com", "api-m.paypal.com"))
    proof = offline("prove")
    assert proof.code == 3
    assert "called api-m.paypal.com, which a sandbox run refuses" in proof.output
    assert len(proof.payments) == 1  # tillproof's own, which shows the merchant's id.


@pytest.mark.parametrize(
    ("shop", "flags", "env", "said"),
    [
        ("club", (), {"PAYPAL_CLIENT_SECRET": ""}, "needs PAYPAL_CLIENT_SECRET in"),
        ("club", (), {"PAYPAL_CLIENT_SECRET": "another"}, "refuses PAYPAL_CLIENT_ID"),
        ("club", ("--isolate",), {}, "--isolate cannot be had"),
        ("club", ("--public-url", "ftp://localhost"), {}, "--public-url cannot be"),
    ],
)
def test_bad_input(tmp_path, offline, shop, flags, env, said):
    copy_shop(shop, tmp_path)
    proof = offline("prove", *flags, env=env)
    assert (proof.code, proof.payments) == (2, [])
    assert said in proof.output


def test_holds_are_voided_a_shops_webhook_is_removed_and_the_rest_is_listed(tmp_path, offline):
    boutique(tmp_path)
    app = tmp_path / "app.py"
    app.write_text(app.read_text().replace("\nServer((", f"{ALSO_HOLDS_AND_REGISTERS}\nServer(("))
    closed = {"operation": "refund", "effect": "outcome", "outcome": "refused"}
    proof = offline("prove", "--only", "plain-purchase", faults=[closed])

    assert "voided" in [payment["status"] for payment in proof.payments], proof.output
    hooks = [c for c in proof.calls if "/webhooks" in c["path"] and c["method"] != "GET"]
    assert [(c["method"], c["status"]) for c in hooks] == [("POST", 201), ("DELETE", 204)]
    assert proof.webhooks == []
    assert proof.result("plain-purchase")["history"]["undelivered_webhook"]

    (kept,) = (payment["id"] for payment in proof.payments if payment["status"] == "settled")
    (listed,) = next(tmp_path.glob("home/runs/*/left-in-sandbox.txt")).read_text().splitlines()
    assert listed.startswith(f"Payment {kept} may need a refund.")
    assert "REFUND_NOT_ALLOWED" in listed
    assert f"Payment {kept} may need a refund." in proof.output
    assert "is tidy" not in proof.output


def test_a_shop_on_payments_v1(tmp_path, offline):
    need("node")
    copy_shop("shops/stall", tmp_path)
    proof = offline("prove", "--only", "transaction-refused,compliance-violation")
    assert list(proof.verdicts.values()) == ["pass", "skipped"], proof.output
    assert "Payments v1" in {payment["api"] for payment in proof.payments}
    assert_all_refunded(proof)


def test_the_merchant_refunds_there_too_and_what_only_a_twin_can_do_is_skipped(offline):
    played = ["refund-in-parts", "refund-lost-once", "last-unit-two-buyers"]
    beyond = ["forged-event", "reversal-part", "refund-refused", "token-expired", "card-paid"]
    proof = offline(
        "prove", str(FOLDER), "--variant", "careful", "--only", ",".join(played + beyond)
    )
    expected = dict.fromkeys(played, "pass") | dict.fromkeys(beyond, "skipped")
    assert (proof.code, proof.verdicts) == (0, expected), proof.output
