"""Proofs of a shop that listens for events, and verifies them by postback."""

import pytest
from support import ROOT, copy_shop, tillproof

LOST = "capture-lost-reset-always"
BROWSER_STEPS = (ROOT / "tests/boutique/tillproof.toml").read_text().split("[actions]")[1]
PLAIN_STEPS = """
add = [{ post = "/add", query = { sku = "{product.sku}", n = "{quantity}" } }]
checkout = [{ post = "/pay", form = { email = "{buyer.email}" } }]
"""


def prove(folder, only, *edits, flow):
    plain = (BROWSER_STEPS.split("[orders]")[0], PLAIN_STEPS)
    listens = ("settle_s = 0", 'settle_s = 0\nwebhook = "/hook"')
    copy_shop("boutique", folder, plain, listens, ('"redirect"', f'"{flow}"'), *edits)
    return tillproof(folder, "prove", "--only", only)


def test_a_shop_that_learns_of_payments_only_by_webhook_passes(tmp_path):
    proof = prove(
        tmp_path, f"plain-purchase,{LOST},killed-*-capture,capture-pending", flow="webhook"
    )
    assert list(proof.verdicts.values()) == ["pass"] * 5, proof.output
    events = proof.result(LOST)["history"]["events"]
    arrivals = [(event["name"], event["status"]) for event in events if event["kind"] == "arrival"]
    assert arrivals == [("CHECKOUT.ORDER.APPROVED", 200), ("PAYMENT.CAPTURE.COMPLETED", 200)]


def test_a_late_event_mends_what_a_crash_left(tmp_path):
    proof = prove(tmp_path, "killed-during-capture", flow="redirect")
    assert proof.verdicts == {"killed-during-capture": "pass"}


def test_an_event_that_fulfils_again_fails(tmp_path):
    bug = ('BUG = ""', 'BUG = "ships-on-every-event"')
    proof = prove(tmp_path, "plain-purchase", bug, flow="redirect")
    assert proof.rules("plain-purchase") == {"once"}


def test_a_wrong_webhook_id_is_pointed_out_and_blames_nobody(tmp_path):
    wrong = ("{paypal.webhook_id}", "SOMEOTHERWEBHOOK1")
    proof = prove(tmp_path, "plain-purchase", wrong, flow="redirect")
    assert proof.verdicts == {"plain-purchase": "pass"}
    assert "seems to ignore genuine events" in proof.output


def test_a_webhook_that_only_mends_a_crash_is_not_taken_for_deaf(tmp_path):
    """It verifies nothing, takes pending money for paid, and ignores refunds."""
    bug, no_id = ('BUG = ""', 'BUG = "believes-everything"'), ("{paypal.webhook_id}", "")
    proof = prove(tmp_path, "forged-event-unsigned", bug, no_id, flow="redirect")
    assert "seems to ignore" not in proof.output
    assert proof.rules("forged-event-unsigned") == {"backed"}


REGISTER = """
import base64, json, os, sys
from urllib.request import Request, urlopen

def call(method, path="", body=None):
    login = base64.b64encode(b"id:secret").decode()
    headers = {"Authorization": f"Basic {login}", "Content-Type": "application/json"}
    url = "https://api-m.sandbox.paypal.com/v1/notifications/webhooks" + path
    return urlopen(Request(url, body and json.dumps(body).encode(), headers, method=method))

own = os.environ["BASE_URL"] + "/hook"
for hook in json.load(call("GET"))["webhooks"]:
    if sys.argv[1] == "all" or hook["url"] == own:
        call("DELETE", "/" + hook["id"])
call("POST", body={"url": own, "event_types": [{"name": "*"}]})
"""


@pytest.mark.parametrize(("removes", "verdict"), [("own", "pass"), ("all", "fail")])
def test_a_shop_that_registers_itself_leaves_other_sites_alone(tmp_path, removes, verdict):
    (tmp_path / "register.py").write_text(REGISTER)
    start = ("{python} app.py", f"{{python}} register.py {removes} && {{python}} app.py")
    proof = prove(tmp_path, "other-site-webhook", start, flow="redirect")
    assert proof.verdicts == {"other-site-webhook": verdict}, proof.output


def test_an_event_that_is_accepted_while_it_cannot_be_verified_is_a_warning(tmp_path):
    result = prove(tmp_path, "event-while-verify-fails", flow="redirect").report["results"][0]
    assert result["verdict"] == "pass"
    assert "lost for good" in result["warnings"][0]
