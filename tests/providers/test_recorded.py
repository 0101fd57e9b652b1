"""The twin answers as PayPal's sandbox was recorded to."""

import pytest
from providers.conformance.replaying import EXCHANGES, can_replay, replay, sequences
from providers.conformance.shapes import differences

from tillproof.core.traffic import Response

pytestmark = pytest.mark.skipif(not EXCHANGES.is_file(), reason="The recordings are absent")

WITHOUT_A_REQUEST = {
    "oauth-03.1",
    "v1-05.1",
    "v1-06.1",
    "v1-07.1",
    "v2-order-02.1",
    "v2-order-03.1",
}
MISMATCHES = {
    "v2-auth-01.1": "PayPal gave the shipping address the state XX, which was not sent.",
    "v2-order-06.2": "A billing agreement, which the twin lacks, supplied a name to ship to.",
    "v2-order-11.2": "A billing agreement, which the twin lacks, supplied a name to ship to.",
    "v2-order-19.1": "The scrubbed card had details of its issuer, and the stand-in has none.",
    "v2-error-02.7": (
        "In 2020 a refund with no amount was refused after a partial one. "
        "The twin refunds the rest, as the specification says."
    ),
}


@pytest.fixture(scope="module")
def replayed(new_paypal):
    return {
        exchange["id"]: differences(exchange, response)
        for sequence in sequences().values()
        for exchange, response in replay(new_paypal(), sequence)
    }


def test_every_exchange_is_replayed_unless_its_request_was_not_recorded(replayed):
    exchanges = [exchange for sequence in sequences().values() for exchange in sequence]
    assert {each["id"] for each in exchanges if not can_replay(each)} == WITHOUT_A_REQUEST
    assert {each["id"] for each in exchanges} - WITHOUT_A_REQUEST == replayed.keys()


def test_the_exchanges_that_differ_are_the_listed_ones(replayed):
    differing = {name: found for name, found in replayed.items() if found}
    assert {name: found for name, found in differing.items() if name not in MISMATCHES} == {}
    assert differing.keys() == MISMATCHES.keys()


def test_nine_in_ten_match(replayed):
    assert 10 * sum(not found for found in replayed.values()) >= 9 * len(replayed)


@pytest.mark.parametrize(
    ("status", "body", "expected"),
    [
        (201, b'{"id":"B","status":"COMPLETED"}', []),
        (200, b'{"id":"B","status":"COMPLETED"}', ["status 200, not 201"]),
        (201, b'{"id":7,"status":"COMPLETED"}', ["lacks .id:str"]),
        (201, b'{"id":"B","status":"X"}', ["adds .status=X", "lacks .status=COMPLETED"]),
        (201, b'{"id":"B","status":"COMPLETED","amount":{}}', ["adds .amount"]),
    ],
)
def test_the_comparison_can_fail(status, body, expected):
    exchange = {
        "request": {"method": "POST", "path": "/v2/payments/captures/A/refund", "headers": {}},
        "response": {"status": 201, "body": {"id": "A", "status": "COMPLETED"}},
    }
    assert differences(exchange, Response(status, {}, body)) == expected
