"""Registration, lookup, resending and the simulator."""

import json
import re
from decimal import Decimal

import pytest

HOOKS = "/v1/notifications/webhooks"
EVENTS = "/v1/notifications/webhooks-events"
SIMULATE = "/v1/notifications/simulate-event"
URL = "http://localhost:8000/hooks"
COMPLETED, REFUNDED = "PAYMENT.CAPTURE.COMPLETED", "PAYMENT.CAPTURE.REFUNDED"


def register(paypal, url=URL, *names):
    return paypal.post(HOOKS, {"url": url, "event_types": [{"name": n} for n in names or "*"]})


def publish(paypal, kind=COMPLETED, **resource):
    paypal.twin.outbox.publish(
        kind,
        {"id": "CAPTURE1", **resource},
        resource_type="capture",
        resource_version="2.0",
        summary="Paid",
        payment="ORDER1",
    )


def taken(paypal):
    return [(delivery.kind, delivery.url) for delivery in paypal.twin.outbox.take()]


def replace(paypal, hook, path, value):
    return paypal.send(
        "PATCH", f"{HOOKS}/{hook}", [{"op": "replace", "path": path, "value": value}]
    )


def test_a_webhook_is_created_shown_changed_and_deleted(paypal):
    made = register(paypal, URL, COMPLETED)
    hook = made["id"]
    assert (made.status, made.rels) == (201, ["self", "update", "delete"])
    assert paypal.get(HOOKS)["webhooks"] == [made.json] == [paypal.get(f"{HOOKS}/{hook}").json]
    assert replace(paypal, hook, "/url", "https://shop.test/new")["url"] == "https://shop.test/new"
    replace(paypal, hook, "/event_types", [{"name": REFUNDED}])
    subscribed = paypal.get(f"{HOOKS}/{hook}/event-types")["event_types"]
    assert [each["name"] for each in subscribed] == [REFUNDED]
    assert paypal.send("DELETE", f"{HOOKS}/{hook}").status == 204
    assert paypal.get(f"{HOOKS}/{hook}").brief == (404, "INVALID_RESOURCE_ID")
    publish(paypal, REFUNDED)
    assert taken(paypal) == []


def test_a_listener_hears_what_it_subscribed_to_once_and_in_order(paypal):
    register(paypal, URL, "*", COMPLETED)
    register(paypal, "https://other.test/", REFUNDED)
    publish(paypal)
    publish(paypal, REFUNDED)
    assert taken(paypal) == [(COMPLETED, URL), (REFUNDED, URL), (REFUNDED, "https://other.test/")]
    assert taken(paypal) == []


def test_an_address_has_one_webhook_and_an_app_ten(paypal):
    hooks = [register(paypal, f"{URL}/{n}")["id"] for n in range(10)]
    assert register(paypal, f"{URL}/0").brief == (400, "WEBHOOK_URL_ALREADY_EXISTS")
    moved = replace(paypal, hooks[1], "/url", f"{URL}/0")
    assert moved.brief == (400, "WEBHOOK_URL_ALREADY_EXISTS")
    assert register(paypal).brief == (400, "WEBHOOK_NUMBER_LIMIT_EXCEEDED")


def test_the_declared_webhook_exists_once_subscribed_and_follows_the_shop(paypal):
    declared = f"{HOOKS}/{paypal.twin.settings['paypal.webhook_id']}"
    assert paypal.get(declared).status == 404
    paypal.twin.outbox.subscribe("http://localhost:1/old")
    paypal.twin.outbox.subscribe(URL)
    assert paypal.get(declared)["url"] == URL
    publish(paypal)
    assert taken(paypal) == [(COMPLETED, URL)]


@pytest.mark.parametrize(
    ("path", "body", "field"),
    [
        (HOOKS, {"event_types": [{"name": "*"}]}, "url"),
        (HOOKS, {"url": "file:///tmp/a", "event_types": [{"name": "*"}]}, "url"),
        (HOOKS, {"url": "http://a.test/\r\nb", "event_types": [{"name": "*"}]}, "url"),
        (HOOKS, {"url": URL}, "event_types"),
        (HOOKS, {"url": URL, "event_types": []}, "event_types"),
        (HOOKS, {"url": URL, "event_types": ["*"]}, "event_types[0]"),
        (HOOKS, {"url": URL, "event_types": [{"name": "paid"}]}, "event_types[0].name"),
        (SIMULATE, {"event_type": COMPLETED}, "url"),
        (SIMULATE, {"event_type": ["NO.SUCH"], "url": URL}, "event_type"),
    ],
)
def test_a_bad_body_is_refused_by_field(paypal, path, body, field):
    refused = paypal.post(path, body)
    assert refused.brief == (400, "VALIDATION_ERROR")
    assert refused["details"][0]["field"] == field
    assert (paypal.get(HOOKS)["webhooks"], taken(paypal)) == ([], [])


def test_a_refused_patch_changes_nothing(paypal):
    made = register(paypal)
    good = {"op": "replace", "path": "/url", "value": "https://shop.test/new"}
    target = f"{HOOKS}/{made['id']}"
    assert paypal.send("PATCH", target, [good, {"op": "remove", "path": "/url"}]).status == 400
    assert paypal.get(target).json == made.json


def test_the_envelope_is_compact_ascii_and_survives_any_languages_parser(paypal):
    paypal.twin.outbox.subscribe(URL)
    publish(paypal, name="Zoë", rate=Decimal("1.0"), half=0.5, big=2**60, no=None, empty={"a": {}})
    (delivery,) = paypal.twin.outbox.take()
    body = paypal.twin.outbox.sign(delivery).body
    event = json.loads(body.decode("ascii"))
    assert body == json.dumps(event, separators=(",", ":")).encode()
    assert re.fullmatch(r"WH-[0-9A-Z]{17}-[0-9A-Z]{17}", event["id"])
    assert (delivery.event, delivery.payment) == (event["id"], "ORDER1")
    assert event["create_time"] == "2026-07-01T12:00:00.000Z"
    assert event["resource"] == {
        "id": "CAPTURE1",
        "name": "Zoë",
        "rate": "1.0",
        "half": "0.5",
        "big": str(2**60),
    }
    assert paypal.get(f"{EVENTS}/{event['id']}").json == event


def test_events_are_listed_newest_first_filtered_and_in_pages(paypal):
    for number in range(3):
        publish(paypal, REFUNDED if number == 1 else COMPLETED, id=f"C{number}")
        paypal.clock.advance(60)

    def listed(target):
        return [event["resource"]["id"] for event in paypal.get(target)["events"]]

    assert listed(EVENTS) == ["C2", "C1", "C0"]
    assert listed(f"{EVENTS}?event_type={REFUNDED}") == ["C1"]
    assert listed(f"{EVENTS}?transaction_id=C0") == ["C0"]
    assert listed(f"{EVENTS}?start_time=2026-07-01T12:01:00Z") == ["C2", "C1"]
    assert listed(f"{EVENTS}?end_time=2026-07-01T12:00:30") == ["C0"]
    first = paypal.get(f"{EVENTS}?page_size=2")
    assert (first["count"], first.rels) == (2, ["next"])
    assert listed(first["links"][0]["href"].partition(".com")[2]) == ["C0"]


@pytest.mark.parametrize("query", ["page_size=0", "page_size=many", "start_time=yesterday"])
def test_a_bad_query_is_refused(paypal, query):
    assert paypal.get(f"{EVENTS}?{query}").brief == (400, "VALIDATION_ERROR")


def test_a_resent_event_keeps_its_id(paypal):
    register(paypal)
    other = register(paypal, "https://other.test/", REFUNDED)["id"]
    publish(paypal)
    (first,) = paypal.twin.outbox.take()
    resend = f"{EVENTS}/{first.event}/resend"
    assert paypal.post(resend, {}).status == 202
    assert paypal.twin.outbox.take() == [first]
    paypal.post(resend, {"webhook_ids": [other]})
    assert taken(paypal) == [(COMPLETED, "https://other.test/")]
    assert paypal.post(resend, {"webhook_ids": [other, "NOSUCH"]}).status == 404
    assert paypal.post(f"{EVENTS}/WH-NOSUCH/resend", {}).status == 404
    assert taken(paypal) == []


def test_every_listed_type_can_be_simulated_and_moves_no_money(paypal):
    hook = register(paypal)["id"]
    types = paypal.get("/v1/notifications/webhooks-event-types")["event_types"]
    names = [each["name"] for each in types]
    assert {COMPLETED, "CHECKOUT.ORDER.APPROVED", "CUSTOMER.DISPUTE.CREATED"} <= {*names}
    for name in names:
        made = paypal.post(SIMULATE, {"webhook_id": hook, "event_type": name})
        assert (made.status, made["event_type"]) == (202, name)
    assert taken(paypal) == [(name, URL) for name in names]
    assert paypal.twin.payments() == []
