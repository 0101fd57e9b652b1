from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress

import pytest

from tillproof.guard import InvalidError, NotAllowedError, PayPal, StateError, UnresolvedError
from tillproof.guard.database import Database


def refund(till, purchase, amount=None, key="k", role="owner"):
    return till.guard.refund(purchase.id, amount, key=key, by="dee", role=role)


def test_one_key_is_one_refund(any_till):
    paid = any_till.paid()
    with ThreadPoolExecutor(4) as pool:
        answers = set(pool.map(lambda _: refund(any_till, paid, "10.00").id, range(4)))
    assert (len(answers), len(any_till.calls("refund")), any_till.taken) == (1, 1, 300)
    with pytest.raises(InvalidError, match=r"belongs to a refund of 10\.00"):
        refund(any_till, paid, "11.00")
    assert refund(any_till, paid, key="the rest").amount == 300
    assert (any_till.guard.get(paid.id).state, any_till.taken) == ("refunded", 0)


@pytest.mark.parametrize(("when", "calls"), [("after", 1), ("before", 2)])
def test_a_lost_refund_blocks_others_and_happens_once(till, when, calls):
    paid = till.paid()
    till.fault("refund", "reset", when=when)
    assert refund(till, paid, 10).state == "unknown"
    with pytest.raises(UnresolvedError):
        refund(till, paid, 10, key="a second click")
    assert [each.refunded for each in till.reopen().sweep().changed] == [10]
    assert refund(till, paid, 10).state == "completed"
    assert (len(till.calls("refund")), till.taken) == (calls, 300)


def test_a_role_that_is_not_listed_is_refused_and_logged(till):
    paid = till.paid()
    with pytest.raises(NotAllowedError, match="customer may not refund"):
        refund(till, paid, 1, role="customer")
    assert "Was refused a refund" in till.guard.log(paid.id)[-1].note
    assert till.calls("refund") == []


def test_each_cap_holds(till):
    first, second = till.paid(), till.paid()
    refund(till, first, 10, role="assistant")
    for purchase, amount, cap in ((second, 11, "per refund"), (first, 6, "per purchase")):
        with pytest.raises(NotAllowedError, match=cap):
            refund(till, purchase, amount, key="more", role="assistant")
    refund(till, second, 10, role="assistant")
    with pytest.raises(NotAllowedError, match="per day"):
        refund(till, second, 1, key="more", role="assistant")
    till.wait(hours=25)
    assert refund(till, second, 1, key="more", role="assistant").state == "completed"


def test_a_daily_cap_holds_across_purchases_at_once(any_till):
    purchases = [any_till.paid() for _ in range(4)]

    def ask(purchase):
        with suppress(NotAllowedError):
            refund(any_till, purchase, 10, role="assistant")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(ask, purchases))
    assert any_till.taken == 4 * 310 - 20


def test_what_paypal_gave_back_is_not_given_again(till):
    paid = till.paid()
    till.twin.refund(paid.payment_id, "300.00")
    with pytest.raises(StateError, match=r"Only 10\.00 EUR is left"):
        refund(till, paid, 11)


def test_nothing_is_refunded_before_it_is_paid(till):
    till.outcome("pending")
    with pytest.raises(StateError, match="is pending"):
        refund(till, till.paid())


def test_a_pending_refund_that_fails_can_be_asked_for_again(till):
    paid = till.paid()
    till.outcome("pending", "refund")
    pending = refund(till, paid)
    assert (pending.state, till.guard.get(paid.id).refunding) == ("pending", 310)
    till.twin.resolve(pending.provider_id, succeeds=False)
    assert [each.state for each in till.guard.reconcile(paid.id).refunds] == ["failed"]
    assert refund(till, paid, key="again").state == "completed"


def test_a_refusal_is_a_failed_refund_with_its_reason(till):
    paid = till.paid()
    till.outcome("refused", "refund")
    refused = refund(till, paid)
    assert (refused.state, till.taken) == ("failed", 310)
    assert "PayPal refused" in refused.reason


@pytest.mark.parametrize(("by_hand", "taken"), [("30.00", 280), ("5.00", 275)])
def test_a_lost_refund_that_the_owner_made_by_hand_is_not_sent_again(till, by_hand, taken):
    paid = till.paid()
    till.twin.refund(paid.payment_id, "30.00")
    till.fault("refund", "error")
    assert refund(till, paid, 30).state == "unknown"
    till.twin.refund(paid.payment_id, by_hand)
    assert (refund(till, paid, 30).state, till.taken) == ("completed", taken - 30)


def test_one_key_is_one_refund_even_if_the_lock_is_lost(any_till, monkeypatch):
    paid, read = any_till.paid(), PayPal.read
    monkeypatch.setattr(Database, "lock", lambda *_: nullcontext(True))

    def overtaken(paypal, payment_id):
        monkeypatch.setattr(PayPal, "read", read)
        refund(any_till, paid, 30)
        return read(paypal, payment_id)

    monkeypatch.setattr(PayPal, "read", overtaken)
    assert (refund(any_till, paid, 30).state, any_till.taken) == ("completed", 280)
