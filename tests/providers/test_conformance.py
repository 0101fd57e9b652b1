"""The check that every test's answers pass through can itself fail."""

import json

import pytest
from providers.conformance.departures import unexplained
from providers.conformance.specification import OPENAPI, breaches, find_operation
from providers.conformance.watching import watching

from tillproof.core.traffic import Answer, Response
from tillproof.providers.paypal.operations import ENDPOINTS
from tillproof.providers.paypal.twin import PayPalTwin

pytestmark = pytest.mark.skipif(not OPENAPI.is_dir(), reason="PayPal's OpenAPI files are absent")

CAPTURE = "/v2/checkout/orders/ID/capture"


def refusal(issue):
    details = [{"issue": issue, "description": "In other words."}]
    return {"name": "UNPROCESSABLE_ENTITY", "message": "In our words.", "details": details}


def found(status, body, method="POST", path=CAPTURE):
    encoded = body if isinstance(body, bytes) else json.dumps(body).encode()
    return [f"{b.place}: {b.problem}" for b in unexplained(breaches(method, path, status, encoded))]


@pytest.mark.parametrize(
    ("status", "body", "breach"),
    [
        (201, {"status": "PAID"}, "body.status: 'PAID' breaks enum"),
        (201, {"links": [{"rel": "self"}]}, "body.links[]: 'href' is a required property"),
        (201, b"<html>", "body: is not JSON"),
        (202, {}, "status: is not listed"),
        (422, refusal("MADE_UP"), "body.details[].issue: 'MADE_UP' breaks enum"),
        (418, {"name": "TEAPOT"}, "body: 'TEAPOT' breaks oneOf"),
    ],
)
def test_a_wrong_answer_is_found(status, body, breach):
    assert found(status, body) == [breach]


def test_an_empty_answer_must_be_empty():
    assert found(204, {}, "PATCH", "/v2/checkout/orders/ID") == ["body: should be empty"]


def test_our_own_wording_passes_and_a_departure_holds_only_where_it_is_listed():
    assert found(422, refusal("ORDER_NOT_APPROVED")) == []
    assert found(422, refusal("ACTION_DOES_NOT_MATCH_INTENT")) == []
    assert found(422, refusal("ACTION_DOES_NOT_MATCH_INTENT"), path="/v2/checkout/orders") != []


def test_the_watch_sees_what_a_twin_answers(paypal, monkeypatch):
    wrong = Answer(Response(200, {}, b'{"id":7}'))
    monkeypatch.setattr(PayPalTwin, "answer", lambda *_: wrong)
    with watching() as seen:
        paypal.order("ID")
    assert [*map(str, seen)] == ["GET /v2/checkout/orders/{id} 200 body.id: 7 breaks type"]


def test_the_files_describe_every_operation_on_payments_and_webhooks():
    covered = ("/v2/checkout/", "/v1/payments/", "/v2/payments/", "/v1/notifications/")
    endpoints = [each for each in ENDPOINTS if each.path.startswith(covered)]
    unknown = {each.path for each in endpoints if not find_operation(each.method, each.path)}
    assert unknown <= {"/v1/notifications/certs/{id}", "/v2/payments/find-eligible-methods"}
