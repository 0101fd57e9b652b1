import json
from decimal import Decimal

import pytest

from tillproof.core.faults import Outcome

APPROVED = "CHECKOUT.ORDER.APPROVED"


@pytest.fixture(autouse=True)
def listener(paypal):
    paypal.twin.outbox.subscribe("http://127.0.0.1/hook")


def events(paypal):
    deliveries = paypal.twin.outbox.take()
    assert {delivery.payment for delivery in deliveries} <= {paypal.entry.id}
    return [json.loads(paypal.twin.outbox.sign(delivery).body) for delivery in deliveries]


def kinds(paypal):
    return [event["event_type"].removeprefix("PAYMENT.") for event in events(paypal)]


def test_each_event_shows_its_own_moment(paypal):
    capture = paypal.charge(custom_id="cart-7")
    paypal.twin.refund_at_provider(capture, Decimal(5))
    paypal.twin.reverse(capture)
    approved, completed, refunded, reversed_ = sent = events(paypal)
    assert [(e["event_type"], e["resource_type"], e["resource"]["status"]) for e in sent] == [
        (APPROVED, "checkout-order", "APPROVED"),
        ("PAYMENT.CAPTURE.COMPLETED", "capture", "COMPLETED"),
        ("PAYMENT.CAPTURE.REFUNDED", "refund", "COMPLETED"),
        ("PAYMENT.CAPTURE.REVERSED", "refund", "COMPLETED"),
    ]
    related = completed["resource"]["supplementary_data"]["related_ids"]
    assert related["order_id"] == approved["resource"]["id"] == paypal.entry.id
    assert (completed["resource"]["id"], completed["resource"]["custom_id"]) == (capture, "cart-7")
    assert refunded["resource"]["links"][1]["href"].endswith(f"/captures/{capture}")
    assert reversed_["resource"]["amount"]["value"] == "15.00"


def test_refusals_and_replays_publish_nothing(paypal):
    order = paypal.approved_order()
    paypal.capture(order, paypal_request_id="k")
    assert kinds(paypal) == [APPROVED, "CAPTURE.COMPLETED"]
    assert paypal.capture(order, paypal_request_id="k").status == 200
    assert paypal.capture(order).status == 422
    assert kinds(paypal) == []


@pytest.mark.parametrize(
    ("succeeds", "end", "refund_end"),
    [(True, "CAPTURE.COMPLETED", "CAPTURE.REFUNDED"), (False, "CAPTURE.DENIED", "REFUND.FAILED")],
)
def test_pending_money(paypal, succeeds, end, refund_end):
    paypal.twin.resolve(paypal.charge(Outcome.PENDING), succeeds=succeeds)
    assert kinds(paypal) == [APPROVED, "CAPTURE.PENDING", end]
    capture = paypal.charge()
    paypal.post(f"/v2/payments/captures/{capture}/refund", outcome=Outcome.PENDING)
    paypal.twin.resolve(capture, succeeds=succeeds)
    assert kinds(paypal)[2:] == ["REFUND.PENDING", refund_end]


def test_a_declined_card(paypal):
    paypal.capture(paypal.create()["id"], paypal.card(name="CCREJECT-REFUSED"))
    assert kinds(paypal) == ["CAPTURE.DECLINED"]


def test_authorizations(paypal):
    paypal.post(f"/v2/payments/authorizations/{paypal.hold()}/void")
    assert kinds(paypal) == [APPROVED, "AUTHORIZATION.CREATED", "AUTHORIZATION.VOIDED"]
    paypal.post(f"/v2/payments/authorizations/{paypal.hold()}/capture")
    paypal.wait(days=30)
    paypal.twin.expire()
    assert kinds(paypal) == [APPROVED, "AUTHORIZATION.CREATED", "CAPTURE.COMPLETED"]


@pytest.mark.parametrize(
    ("start", "kind"),
    [
        ("hold", "PAYMENT.AUTHORIZATION.VOIDED"),
        ("approved_order", "CHECKOUT.PAYMENT-APPROVAL.REVERSED"),
    ],
)
def test_what_runs_out_of_time_is_published_once(paypal, start, kind):
    getattr(paypal, start)()
    paypal.twin.outbox.take()
    paypal.wait(days=30)
    paypal.twin.expire()
    assert [delivery.kind for delivery in paypal.twin.outbox.take()] == [kind]
    paypal.twin.expire()
    assert kinds(paypal) == []


def test_a_hold_lapses_after_its_pending_capture_fails(paypal):
    hold = paypal.hold()
    paypal.post(f"/v2/payments/authorizations/{hold}/capture", outcome=Outcome.PENDING)
    paypal.wait(days=30)
    paypal.twin.resolve(hold, succeeds=False)
    assert paypal.entry.status == "voided"
    assert kinds(paypal)[-2:] == ["CAPTURE.DENIED", "AUTHORIZATION.VOIDED"]


def test_a_lost_dispute(paypal):
    paypal.twin.resolve_dispute(paypal.twin.open_dispute(paypal.charge()), buyer_wins=True)
    ending = ["CUSTOMER.DISPUTE.CREATED", "CAPTURE.REVERSED", "CUSTOMER.DISPUTE.RESOLVED"]
    assert kinds(paypal)[2:] == ending


def test_v1_has_events_of_its_own(paypal):
    payment = paypal.approved_payment()
    paypal.execute(payment, outcome=Outcome.PENDING)
    paypal.twin.resolve(payment, succeeds=True)
    paypal.twin.refund_at_provider(payment, Decimal(5))
    paypal.twin.reverse(payment)
    sent = events(paypal)
    assert [(e["event_type"], e["resource"]["amount"]["total"]) for e in sent] == [
        ("PAYMENT.SALE.PENDING", "20.00"),
        ("PAYMENT.SALE.COMPLETED", "20.00"),
        ("PAYMENT.SALE.REFUNDED", "5.00"),
        ("PAYMENT.SALE.REVERSED", "-15.00"),
    ]
    assert {event["resource"]["parent_payment"] for event in sent} == {payment}


def test_an_approval_that_is_told_to_lapse_twice_is_published_once(paypal):
    order = paypal.approved_order()
    paypal.twin.outbox.take()
    paypal.twin.staging.lapse(order)
    paypal.twin.staging.lapse(order)
    published = [delivery.kind for delivery in paypal.twin.outbox.take()]
    assert published == ["CHECKOUT.PAYMENT-APPROVAL.REVERSED"]
