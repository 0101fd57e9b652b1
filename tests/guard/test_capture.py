"""The policy before a capture, and every way in which one can end."""

from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
from guard.tills import BACK, KETTLE, WHISK

from tillproof.guard import InvalidError, StateError, UnavailableError, UnresolvedError
from tillproof.guard.books import Books

UNIT = "/purchase_units/@reference_id=='default'"


def amount(value, currency="EUR"):
    return {"currency_code": currency, "value": value}


def unit(purchase, currency="EUR", sku="kettle"):
    price = amount("310.00", currency)
    return {
        "reference_id": "default",
        "invoice_id": purchase.id,
        "custom_id": purchase.fingerprint,
        "amount": price | {"breakdown": {"item_total": price}},
        "items": [{"sku": sku, "name": KETTLE.name, "quantity": "1", "unit_amount": price}],
    }


CHEAPER = amount("1.00") | {
    "breakdown": {"item_total": amount("310.00"), "discount": amount("309")}
}
CHANGES = {
    "amount": lambda _: (f"{UNIT}/amount", CHEAPER),
    "currency": lambda purchase: (UNIT, unit(purchase, currency="USD")),
    "items": lambda purchase: (UNIT, unit(purchase, sku="whisk")),
    "merchant": lambda _: (f"{UNIT}/payee/email", "somebody@else.example"),
    "intent": lambda _: ("/intent", "AUTHORIZE"),
    "invoice id": lambda _: (f"{UNIT}/invoice_id", "other"),
    "fingerprint": lambda _: (f"{UNIT}/custom_id", "other"),
}


@pytest.fixture
def captures_sent(monkeypatch):
    """Their request ids."""
    ids, send = [], httpx2.Client.send

    def watched(client, request, **more):
        if request.url.path.endswith("/capture"):
            ids.append(request.headers["paypal-request-id"])
        return send(client, request, **more)

    monkeypatch.setattr(httpx2.Client, "send", watched)
    return ids


@pytest.mark.parametrize("term", CHANGES)
def test_an_order_that_was_changed_at_paypal_goes_to_review_uncaptured(till, term):
    purchase = till.guard.checkout(till.approved().id, BACK)
    till.patch(purchase, *CHANGES[term](purchase))
    till.twin.approve(purchase.payment_id)
    flagged = till.guard.pay(purchase.id)
    assert flagged.state == "review"
    assert [term in problem for problem in flagged.problems] == [True]
    assert till.calls("capture") == []
    with pytest.raises(StateError, match="No money stands behind"):
        till.guard.accept(purchase.id, by="owner")


def test_a_return_without_approval_at_paypal_captures_nothing(till):
    purchase = till.guard.checkout(till.approved().id, BACK)
    assert till.guard.pay(purchase.id).state == "awaiting_buyer"
    assert till.guard.checkout(purchase.id, BACK).payment_id == purchase.payment_id
    assert till.calls("capture") == []


def test_an_address_where_the_price_does_not_hold_is_declined(till):
    declined = till.paid(countries=["DE"])
    assert (declined.state, till.taken) == ("declined", 0)
    assert "address is in US" in declined.reason


def test_a_wrong_merchant_id_is_named_before_the_buyer_is_sent(till):
    till.reopen(merchant_id="MISTYPED")
    with pytest.raises(InvalidError, match="merchant id is MISTYPED"):
        till.returning()


def test_returns_at_once_make_one_call(any_till):
    purchase = any_till.returning()
    any_till.fault("capture", "delay", wait_s=0.1)
    with ThreadPoolExecutor(8) as pool:
        assert {each.state for each in pool.map(any_till.guard.pay, [purchase.id] * 8)} == {"paid"}
    assert len(any_till.calls("capture")) == 1


def test_a_lost_answer_blocks_that_buyer_alone_until_the_order_is_read(any_till):
    guard = any_till.guard
    quoted, approved, returning = (
        guard.quote("ann", [WHISK]),
        any_till.approved(),
        any_till.returning(),
    )
    lost = any_till.unknown()
    assert lost.state == "unknown"
    for attempt in (
        lambda: guard.quote("ann", [KETTLE]),
        lambda: guard.approve(quoted.id, quoted.fingerprint, by="ann"),
        lambda: guard.checkout(approved.id, BACK),
        lambda: guard.checkout(lost.id, BACK),
        lambda: guard.pay(returning.id),
        lambda: guard.cancel(lost.id, by="ann"),
    ):
        with pytest.raises(UnresolvedError) as refusal:
            attempt()
        assert refusal.value.commitment.id == lost.id
    assert guard.quote("bob", [KETTLE]).state == "quoted"
    assert any_till.reopen().reconcile(lost.id).state == "paid"
    assert any_till.states(lost)[-3:] == ["capturing", "unknown", "paid"]
    assert (len(any_till.calls("capture")), any_till.taken) == (1, 310)
    assert guard.quote("ann", [KETTLE]).state == "quoted"


@pytest.mark.parametrize("fault", [{"effect": "error", "status": 504}, {"effect": "empty"}])
def test_it_stays_unknown_and_nothing_is_sent_while_the_order_cannot_be_read(till, fault):
    lost = till.unknown()
    till.twin.set_faults({"operation": "read", "occurrence": "always", **fault})
    till.wait(days=2)
    assert till.guard.pay(lost.id).state == till.guard.reconcile(lost.id).state == "unknown"
    assert list(till.guard.sweep().failed) == [lost.id]
    assert len(till.calls("capture")) == 1
    assert till.guard.set_aside(lost.id, by="owner").state == "review"
    assert till.guard.quote("ann", [KETTLE]).state == "quoted"


def test_a_call_that_never_arrived_is_sent_again_under_its_request_id(till, captures_sent):
    lost = till.unknown(when="before")
    assert till.guard.reconcile(lost.id).state == "paid"
    assert captures_sent == [f"{lost.id}-capture-1"] * 2
    assert till.taken == 310


def test_a_call_that_never_arrived_is_not_sent_again_after_the_expiry(till):
    lost = till.unknown(when="before")
    till.wait(minutes=31)
    assert (till.guard.reconcile(lost.id).state, till.taken) == ("expired", 0)


def test_a_failed_reading_before_the_capture_says_that_no_money_has_moved(till):
    purchase = till.returning()
    till.fault("read", "error")
    with pytest.raises(UnavailableError) as refusal:
        till.guard.pay(purchase.id)
    assert "No money has moved" in refusal.value.hint
    assert till.guard.reconcile(purchase.id).state == "declined"
    assert till.guard.pay(purchase.id).state == "paid"


def test_a_buyer_who_met_an_outage_and_bought_anew_pays_once(till):
    first = till.returning()
    till.fault("read", "error")
    with pytest.raises(UnavailableError):
        till.guard.pay(first.id)
    assert till.paid().state == "paid"
    for event in till.events():
        till.guard.receive(*event)
    till.wait(minutes=2)
    till.guard.sweep()
    assert till.taken == 310


def test_a_return_is_not_turned_away_if_a_sweep_has_just_collected(till, monkeypatch):
    purchase, change = till.returning(), Books.change

    def overtaken(*given):
        monkeypatch.undo()
        till.guard.sweep()
        return change(*given)

    till.fault("read", "error")
    monkeypatch.setattr(Books, "change", overtaken)
    assert till.guard.pay(purchase.id).state == "paid"


def test_a_refused_void_does_not_make_a_pending_authorization_good(till):
    purchase = till.returning(intent="authorize")
    till.outcome("pending", "authorize")
    till.guard.pay(purchase.id)
    till.fault("void", "error", status=422)
    assert till.guard.void(purchase.id, by="dee").state == "pending"
    assert "authorized" not in till.states(purchase)


@pytest.mark.parametrize("outcome", ["funding-declined", "declined", "refused", "buyer-action"])
def test_a_decline_can_be_tried_again(till, outcome, captures_sent):
    till.outcome(outcome)
    declined = till.paid()
    assert (declined.state, till.taken) == ("declined", 0)
    till.twin.approve(till.guard.checkout(declined.id, BACK).payment_id)
    assert (till.guard.pay(declined.id).state, till.taken) == ("paid", 310)
    assert len(set(captures_sent)) == 2


@pytest.mark.parametrize(("succeeds", "state"), [(True, "paid"), (False, "declined")])
def test_pending_stays_pending_until_paypal_decides(till, succeeds, state):
    till.outcome("pending")
    pending = till.paid()
    till.wait(days=3)
    assert till.guard.pay(pending.id).state == till.guard.checkout(pending.id).state == "pending"
    till.twin.resolve(pending.payment_id, succeeds=succeeds)
    assert [each.state for each in till.guard.sweep().changed] == [state]


@pytest.mark.parametrize("outcome", ["wrong-amount", "wrong-currency"])
def test_a_capture_that_does_not_match_waits_for_a_person(till, outcome):
    purchase = till.returning()
    lose = {"operation": "capture", "effect": "reset", "when": "after"}
    till.twin.set_faults({"operation": "capture", "effect": "outcome", "outcome": outcome}, lose)
    till.guard.pay(purchase.id)
    flagged = till.guard.reconcile(purchase.id)
    assert (flagged.state, flagged.paid_at) == ("review", None)
    with pytest.raises(StateError, match="holds money"):
        till.guard.cancel(purchase.id, by="owner")
    assert till.guard.accept(purchase.id, by="owner").state == "paid"
    assert till.guard.reconcile(purchase.id).state == "paid"


@pytest.mark.parametrize(
    ("verb", "state", "taken"), [("capture", "paid", 310), ("void", "voided", 0)]
)
def test_an_authorization_ends_one_way_even_if_the_answer_is_lost(till, verb, state, taken):
    held = till.paid(intent="authorize")
    assert (held.state, till.taken) == ("authorized", 0)
    till.fault(verb, "reset", when="after")
    getattr(till.guard, verb)(held.id, by="owner")
    with pytest.raises(StateError):
        getattr(till.guard, {"capture": "void", "void": "capture"}[verb])(held.id, by="owner")
    assert (till.guard.reconcile(held.id).state, till.taken) == (state, taken)
    assert len(till.calls("capture") + till.calls("void")) == 1


def test_a_void_never_sends_the_capture_that_was_lost(till):
    held = till.paid(intent="authorize")
    till.fault("capture", "error")
    assert till.guard.capture(held.id, by="dee").state == "unknown"
    with pytest.raises(UnresolvedError):
        till.guard.void(held.id, by="dee")
    assert (len(till.calls("capture")), till.taken) == (1, 0)


def test_a_return_that_was_turned_away_is_not_collected_behind_the_buyers_back(till):
    second = till.returning()
    till.unknown()
    with pytest.raises(UnresolvedError):
        till.guard.pay(second.id)
    for _ in range(2):
        till.wait(minutes=2)
        till.guard.sweep()
    assert till.taken == 310
    assert till.guard.pay(second.id).state == "paid"


def test_what_was_set_aside_is_read_before_it_is_cancelled(till):
    lost = till.guard.set_aside(till.unknown().id, by="dee")
    with pytest.raises(StateError, match="holds money"):
        till.guard.cancel(lost.id, by="dee")
