"""Answers that the twin never gives and PayPal might: late, thin or missing."""

import json

import pytest

from tillproof.core.traffic import Response
from tillproof.guard import UnresolvedError
from tillproof.providers.paypal.gateway.line import Line


@pytest.fixture
def odd(monkeypatch):
    """By method, what is done to the purchase unit of an order that PayPal returns."""
    edits, call = {}, Line.call

    def altered(line, method, path, *more):
        edit = edits.get(method) if path.startswith("/v2/checkout/orders/") else None
        if isinstance(edit, Response):
            return edit
        response = call(line, method, path, *more)
        if edit is None:
            return response
        order = json.loads(response.body)
        edit(order["purchase_units"][0])
        return Response(response.status, {}, json.dumps(order).encode())

    monkeypatch.setattr(Line, "call", altered)
    return edits


def refusal(status, issue):
    return Response(status, {}, json.dumps({"name": "NO", "details": [{"issue": issue}]}).encode())


def capture_is(status):
    return lambda unit: unit["payments"]["captures"][0].update(status=status)


def refund(till, purchase, amount=None, key="k"):
    return till.guard.refund(purchase.id, amount, key=key, by="dee", role="owner")


@pytest.mark.parametrize("answer", [(422, "DUPLICATE_INVOICE_ID"), (403, "PERMISSION_DENIED")])
def test_a_refused_repeat_and_a_late_reading_do_not_undo_a_capture(till, odd, answer):
    lost = till.unknown()
    odd |= {"GET": lambda unit: unit.pop("payments"), "POST": refusal(*answer)}
    assert till.guard.reconcile(lost.id).state == "unknown"
    odd.clear()
    assert till.guard.reconcile(lost.id).state == "paid"


def test_repeats_that_are_always_refused_free_the_buyer_in_the_end(till, odd):
    lost = till.unknown("before")
    odd["POST"] = refusal(403, "PERMISSION_DENIED")
    till.wait(minutes=6)
    assert till.guard.reconcile(lost.id).state == "unknown"
    till.wait(minutes=6)
    assert till.guard.reconcile(lost.id).state == "declined"


@pytest.mark.parametrize(("when", "state"), [("after", "completed"), ("before", "failed")])
def test_a_refused_repeat_of_a_refund_waits_for_the_first_to_show(till, odd, when, state):
    paid = till.paid()
    till.fault("refund", "reset", when=when)
    refund(till, paid, 15)
    odd["GET"] = lambda unit: unit["payments"].pop("refunds", None)
    till.fault("refund", "error", status=403, occurrence="always")
    assert refund(till, paid, 15).state == "unknown"
    with pytest.raises(UnresolvedError):
        refund(till, paid, 15, key="another")
    odd.clear()
    till.wait(minutes=11)
    assert refund(till, paid, 15).state == state


def test_a_capture_that_shows_as_refunded_too_early_comes_back_if_the_refund_fails(till, odd):
    paid = till.paid()
    till.outcome("pending", "refund")
    pending = refund(till, paid)
    odd["GET"] = capture_is("REFUNDED")
    early = till.guard.reconcile(paid.id)
    assert (early.state, early.refunded, early.refunding) == ("paid", 0, 310)
    odd.clear()
    till.twin.resolve(pending.provider_id, succeeds=False)
    assert till.guard.reconcile(paid.id).refunded == 0
    assert refund(till, paid, key="again").state == "completed"


def test_a_review_for_something_that_a_reading_left_out_ends_by_itself(till, odd):
    paid = till.paid()
    odd["GET"] = capture_is("PARTIALLY_REFUNDED")
    assert till.guard.reconcile(paid.id).state == "review"
    odd.clear()
    assert till.guard.reconcile(paid.id).state == "paid"


def test_a_thin_answer_to_the_capture_is_followed_by_a_reading(till, odd):
    odd["POST"] = lambda unit: unit.pop("custom_id")
    assert till.states(till.paid())[-2:] == ["capturing", "paid"]


def test_an_order_that_can_no_longer_be_read_is_followed_by_its_capture(till, odd):
    till.outcome("pending")
    pending = till.paid()
    till.twin.resolve(pending.payment_id)
    odd["GET"] = refusal(404, "INVALID_RESOURCE_ID")
    assert till.guard.reconcile(pending.id).state == "paid"
    assert refund(till, pending, 10).state == "completed"
    assert (till.guard.get(pending.id).state, till.guard.get(pending.id).refunded) == ("paid", 10)
