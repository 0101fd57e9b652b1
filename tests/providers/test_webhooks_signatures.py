"""Signatures, as verifiers in the shop and the postback see them."""

import base64
import gzip
import json
import re
import subprocess
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import padding
from support import need

from tillproof.core.traffic import Delivery

HOOKS = "/v1/notifications/webhooks"
VERIFY = "/v1/notifications/verify-webhook-signature"
URL = "http://localhost:8000/hooks"


def publish(paypal):
    paypal.twin.outbox.publish(
        "PAYMENT.CAPTURE.COMPLETED",
        {"id": "C1", "amount": {"value": "5.00"}, "note": "Zoë / <b>", "final": True, "more": {}},
        resource_type="capture",
        resource_version="2.0",
        summary="Paid",
        payment=None,
    )


def only_message(paypal, forged=False):
    (delivery,) = paypal.twin.outbox.take()
    return paypal.twin.outbox.sign(delivery, forged=forged)


def declared_message(paypal, forged=False):
    paypal.twin.outbox.subscribe(URL)
    publish(paypal)
    return only_message(paypal, forged), paypal.twin.outbox.declared_id


def register(paypal, url=URL):
    return paypal.post(HOOKS, {"url": url, "event_types": [{"name": "*"}]})["id"]


def certificate(paypal, message):
    host, path = re.fullmatch(r"https://(.+?)(/.*)", message.headers["PAYPAL-CERT-URL"]).groups()
    return paypal.get(path, host=host, authorization=None).answer.response.body


def signed_text(message, hook):
    sent = [message.headers[f"PAYPAL-TRANSMISSION-{name}"] for name in ("ID", "TIME")]
    return "|".join([*sent, hook, str(zlib.crc32(message.body))])


def passes_offline(paypal, message, hook):
    key = x509.load_pem_x509_certificate(certificate(paypal, message)).public_key()
    signature = base64.b64decode(message.headers["PAYPAL-TRANSMISSION-SIG"])
    text = signed_text(message, hook).encode()
    try:
        key.verify(signature, text, padding.PKCS1v15(), hashes.SHA256())
    except InvalidSignature:
        return False
    return True


def postback(message, hook, **changes):
    names = ("auth_algo", "cert_url", "transmission_id", "transmission_sig", "transmission_time")
    body = {name: message.headers["PAYPAL-" + name.upper().replace("_", "-")] for name in names}
    return {**body, "webhook_id": hook, "webhook_event": json.loads(message.body), **changes}


def passes_postback(paypal, message, hook, **changes):
    answer = paypal.post(VERIFY, postback(message, hook, **changes))
    assert answer.status == 200
    return {"SUCCESS": True, "FAILURE": False}[answer["verification_status"]]


@pytest.mark.parametrize("passes", [passes_offline, passes_postback])
def test_only_a_genuine_transmission_for_this_webhook_passes(paypal, passes):
    genuine, hook = declared_message(paypal)
    forged, _ = declared_message(paypal, forged=True)
    assert forged.headers.keys() == genuine.headers.keys()
    assert passes(paypal, genuine, hook)
    assert not passes(paypal, forged, hook)
    assert not passes(paypal, genuine, register(paypal, "https://other.test/"))


def test_the_postback_fails_for_any_change(paypal):
    message, hook = declared_message(paypal)
    event = json.loads(message.body)
    for changes in (
        {"webhook_event": dict(sorted(event.items()))},
        {"webhook_event": {**event, "summary": "Paid twice"}},
        {"webhook_event": {**event, "extra": None}},
        {"webhook_event": message.body.decode()},
        {"transmission_id": "another"},
        {"transmission_time": "2020-01-01T00:00:00Z"},
        {"transmission_sig": "not base64 é"},
        {"cert_url": "https://shop.test/cert"},
        {"auth_algo": "SHA1withRSA"},
    ):
        assert not passes_postback(paypal, message, hook, **changes), changes


def test_the_postback_takes_any_spelling_of_the_same_json(paypal):
    text = json.dumps(postback(*declared_message(paypal)), indent=2, ensure_ascii=False)
    body = gzip.compress(text.replace("/", "\\/").encode())
    assert paypal.post(VERIFY, body, content_encoding="gzip")["verification_status"] == "SUCCESS"


@pytest.mark.parametrize("field", ["webhook_id", "webhook_event", "transmission_sig"])
def test_the_postback_needs_every_field(paypal, field):
    refused = paypal.post(VERIFY, postback(*declared_message(paypal), **{field: None}))
    assert (*refused.brief, refused["details"][0]["field"]) == (400, "VALIDATION_ERROR", field)


@pytest.mark.parametrize("order", ["before", "after", "after deleting", "by moving"])
def test_a_shop_that_registers_the_declared_address_gets_a_working_id(paypal, order):
    outbox = paypal.twin.outbox
    if order != "before":
        outbox.subscribe(URL)
    if order == "after deleting":
        paypal.send("DELETE", f"{HOOKS}/{outbox.declared_id}")
    hook = register(paypal, "https://old.test/" if order == "by moving" else URL)
    if order == "by moving":
        paypal.send("PATCH", f"{HOOKS}/{hook}", [{"op": "replace", "path": "/url", "value": URL}])
    if order == "before":
        outbox.subscribe(URL)
    publish(paypal)
    message = only_message(paypal)
    assert passes_offline(paypal, message, hook)
    assert passes_postback(paypal, message, hook)
    assert passes_postback(paypal, message, outbox.declared_id)


def test_a_simulated_event_is_signed_for_the_simulators_id(paypal):
    hook = register(paypal)
    simulation = {"webhook_id": hook, "event_type": "PAYMENT.SALE.COMPLETED"}
    paypal.post("/v1/notifications/simulate-event", simulation)
    message = only_message(paypal)
    assert passes_offline(paypal, message, "WEBHOOK_ID")
    assert not passes_postback(paypal, message, hook)
    assert paypal.post(VERIFY, postback(message, "WEBHOOK_ID")).status == 400


def test_the_certificate_and_the_time_suit_a_strict_verifier_after_a_jump(paypal):
    paypal.clock.advance(timedelta(days=4000).total_seconds())
    before = datetime.now(UTC).replace(microsecond=0)
    message, _ = declared_message(paypal)
    sent = datetime.fromisoformat(message.headers["PAYPAL-TRANSMISSION-TIME"])
    leaf, root = x509.load_pem_x509_certificates(certificate(paypal, message))
    leaf.verify_directly_issued_by(root)
    assert (
        leaf.not_valid_before_utc < before <= sent <= datetime.now(UTC) < leaf.not_valid_after_utc
    )
    assert leaf.subject.rfc4514_string() == "CN=messageverificationcerts.sandbox.paypal.com"
    assert re.search(r"/certs/CERT(-[0-9a-f]{8}){3}$", message.headers["PAYPAL-CERT-URL"])
    assert paypal.get("/v1/notifications/certs/CERT-0", authorization=None).status == 404


VERIFIERS = {
    "node": (
        "-e",
        """const [pem, text, sig, body] = JSON.parse(require("fs").readFileSync(0));
        const ok = require("crypto").createVerify("SHA256").update(text).verify(pem, sig, "base64");
        console.log(JSON.stringify([ok, JSON.parse(body)]))""",
    ),
    "php": (
        "-r",
        """[$pem, $text, $sig, $body] = json_decode(stream_get_contents(STDIN));
        $ok = openssl_verify($text, base64_decode($sig), $pem, OPENSSL_ALGO_SHA256) === 1;
        echo json_encode([$ok, json_decode($body, true)]);""",
    ),
}


@pytest.mark.parametrize("program", VERIFIERS)
def test_other_languages_verify_and_write_the_event_back_intact(paypal, program):
    need(program)
    message, hook = declared_message(paypal)
    pem, signature = certificate(paypal, message), message.headers["PAYPAL-TRANSMISSION-SIG"]
    given = json.dumps([pem.decode(), signed_text(message, hook), signature, message.body.decode()])
    output = subprocess.check_output([program, *VERIFIERS[program]], input=given.encode())
    verified, event = json.loads(output)
    assert verified
    assert passes_postback(paypal, message, hook, webhook_event=event)


def test_another_thread_takes_and_signs_each_event_once(paypal):
    outbox = paypal.twin.outbox
    outbox.subscribe(URL)

    def carry(_):
        return [json.loads(outbox.sign(delivery).body)["id"] for delivery in outbox.take()]

    with ThreadPoolExecutor(3) as pool:
        rounds = []
        for number in range(100):
            publish(paypal)
            rounds.append(pool.submit(carry, number))
    carried = [name for each in rounds for name in each.result()]
    assert len(carried) == len({*carried}) == 100


def test_a_delivery_that_was_never_owed_cannot_be_signed(paypal):
    with pytest.raises(LookupError, match="owes no event WH-1"):
        paypal.twin.outbox.sign(Delivery("WH-1", "PAYMENT.SALE.COMPLETED", URL))


def test_no_key_is_made_until_something_is_signed():
    code = """
import random, sys
from tillproof.core.clock import Clock
from tillproof.providers import default_provider
outbox = default_provider().twin(Clock(), random.Random(1)).outbox
outbox.subscribe("http://localhost/")
outbox.publish("A.B", {}, resource_type="a", resource_version="2.0", summary="", payment=None)
print("cryptography" in sys.modules)
outbox.sign(outbox.take()[0])
print("cryptography" in sys.modules)"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\nTrue\n"
