from decimal import Decimal

import pytest

from tillproof.core.faults import Outcome

DISPUTES = "/v1/customer/disputes"


def refund(paypal, capture, value=None, **options):
    body = paypal.amount(value) if value else b""
    return paypal.post(f"/v2/payments/captures/{capture}/refund", body, **options)


def status(paypal, capture):
    return paypal.get(f"/v2/payments/captures/{capture}")["status"]


@pytest.mark.parametrize(
    ("succeeds", "shown", "kept", "retry"),
    [(True, "COMPLETED", 20, 422), (False, "DECLINED", 0, 201)],
)
def test_a_pending_capture_resolves_either_way(paypal, succeeds, shown, kept, retry):
    capture = paypal.charge(Outcome.PENDING, invoice_id="A-1")
    paypal.twin.resolve(paypal.entry.id, succeeds=succeeds)
    assert (status(paypal, capture), paypal.entry.kept.amount) == (shown, kept)
    with pytest.raises(ValueError, match="has nothing pending"):
        paypal.twin.resolve(capture, succeeds=True)
    assert paypal.capture(paypal.approved_order(invoice_id="A-1")).status == retry


@pytest.mark.parametrize(
    ("succeeds", "shown", "back"), [(True, "COMPLETED", 15), (False, "FAILED", 0)]
)
def test_a_pending_refund_resolves_either_way(paypal, succeeds, shown, back):
    capture = paypal.charge()
    pending = refund(paypal, capture, "15.00", outcome=Outcome.PENDING)
    assert (pending["status"], pending["status_details"]) == ("PENDING", {"reason": "ECHECK"})
    assert (status(paypal, capture), paypal.entry.refunded) == ("COMPLETED", 0)
    assert refund(paypal, capture, "6.00").brief == (422, "REFUND_AMOUNT_EXCEEDED")
    paypal.twin.resolve(capture, succeeds=succeeds)
    assert paypal.get(f"/v2/payments/refunds/{pending['id']}")["status"] == shown
    assert paypal.entry.refunded == back
    assert refund(paypal, capture, "6.00").status == (422 if succeeds else 201)


def test_an_id_picks_one_of_several_pending_refunds(paypal):
    capture = paypal.charge()
    refund(paypal, capture, "1.00", outcome=Outcome.PENDING)
    second = refund(paypal, capture, "2.00", outcome=Outcome.PENDING)["id"]
    paypal.twin.resolve(second, succeeds=True)
    assert paypal.entry.refunded == 2


def test_outcomes_of_a_refund(paypal):
    capture = paypal.charge()
    assert refund(paypal, capture, outcome=Outcome.REFUSED).brief == (422, "REFUND_NOT_ALLOWED")
    assert refund(paypal, capture, outcome=Outcome.DECLINED)["status"] == "FAILED"
    pending = paypal.post(f"/v1/payments/sale/{capture}/refund", {}, outcome=Outcome.PENDING)
    assert (pending["state"], paypal.entry.refunded) == ("pending", 0)


def test_refunds_end_after_180_days(paypal):
    capture = paypal.charge()
    paypal.wait(days=181)
    assert refund(paypal, capture).brief == (422, "REFUND_TIME_LIMIT_EXCEEDED")
    with pytest.raises(ValueError, match="more than 180 days old"):
        paypal.twin.refund_at_provider(capture)


def test_refunds_and_reversals_share_what_remains(paypal):
    capture = paypal.charge()
    paypal.twin.refund_at_provider(capture, Decimal(5))
    assert (status(paypal, capture), paypal.entry.refunded) == ("PARTIALLY_REFUNDED", 5)
    paypal.twin.reverse(paypal.entry.id)
    assert (paypal.entry.status, paypal.entry.refunded) == ("settled", 20)
    assert refund(paypal, capture).brief == (422, "REFUND_NOT_PERMITTED_DUE_TO_CHARGEBACK")
    with pytest.raises(ValueError, match="no settled money left to refund"):
        paypal.twin.refund_at_provider(capture)


def test_a_refund_at_the_provider_spans_captures(paypal):
    hold = paypal.hold()
    take = f"/v2/payments/authorizations/{hold}/capture"
    captures = [paypal.post(take, paypal.amount("8.00"))["id"] for _ in range(2)]
    paypal.twin.refund_at_provider(hold, Decimal(10))
    assert [status(paypal, capture) for capture in captures] == ["REFUNDED", "PARTIALLY_REFUNDED"]
    assert paypal.entry.kept.amount == 6


@pytest.mark.parametrize("amount", ["0", "-1", "20.01", "0.001", "NaN", "sNaN", "1e999", "1e-99"])
@pytest.mark.parametrize("control", ["refund_at_provider", "reverse"])
def test_a_bad_amount_moves_nothing(paypal, control, amount):
    capture = paypal.charge()
    with pytest.raises(ValueError, match=r"from 0\.01 to 20\.00 USD"):
        getattr(paypal.twin, control)(capture, Decimal(amount))
    assert paypal.entry.refunded == 0


@pytest.mark.parametrize(
    ("control", "options"),
    [
        ("resolve", {"succeeds": True}),
        ("refund_at_provider", {}),
        ("reverse", {}),
        ("open_dispute", {}),
        ("resolve_dispute", {"buyer_wins": True}),
    ],
)
def test_controls_name_what_is_wrong(paypal, control, options):
    with pytest.raises(LookupError, match="no payment NOPE"):
        getattr(paypal.twin, control)("NOPE", **options)
    order = paypal.approved_order()
    with pytest.raises(ValueError, match=f"Payment {order} has no"):
        getattr(paypal.twin, control)(order, **options)


@pytest.mark.parametrize(
    ("buyer_wins", "code", "kept"),
    [(True, "RESOLVED_BUYER_FAVOUR", 0), (False, "RESOLVED_SELLER_FAVOUR", 20)],
)
def test_a_dispute(paypal, buyer_wins, code, kept):
    capture = paypal.charge()
    dispute = paypal.twin.open_dispute(paypal.entry.id)
    shown = paypal.get(f"{DISPUTES}/{dispute}")
    assert shown["disputed_transactions"][0]["seller_transaction_id"] == capture
    assert (shown["status"], paypal.entry.kept.amount) == ("UNDER_REVIEW", 20)
    assert refund(paypal, capture, "1.00").brief == (422, "TRANSACTION_DISPUTED")
    with pytest.raises(ValueError, match="open dispute already"):
        paypal.twin.open_dispute(capture)
    paypal.twin.resolve_dispute(dispute, buyer_wins=buyer_wins)
    assert paypal.get(f"{DISPUTES}/{dispute}")["dispute_outcome"]["outcome_code"] == code
    assert paypal.entry.kept.amount == kept


def test_a_full_refund_ends_a_dispute(paypal):
    capture = paypal.charge()
    dispute = paypal.twin.open_dispute(capture)
    assert refund(paypal, capture).status == 201
    assert (paypal.get(f"{DISPUTES}/{dispute}")["status"], paypal.entry.refunded) == (
        "RESOLVED",
        20,
    )


def test_listing_disputes(paypal):
    captures = [paypal.charge() for _ in range(3)]
    disputes = [paypal.twin.open_dispute(capture) for capture in captures]
    paypal.twin.resolve_dispute(disputes[1], buyer_wins=False)

    def listed(query):
        return [item["dispute_id"] for item in paypal.get(f"{DISPUTES}?{query}")["items"]]

    assert listed("page_size=2") == [disputes[2], disputes[1]]
    following = paypal.get(f"{DISPUTES}?page_size=2")["links"][1]["href"]
    assert listed(following.partition("?")[2]) == [disputes[0]]
    assert listed(f"disputed_transaction_id={captures[2]}") == [disputes[2]]
    assert listed("dispute_state=RESOLVED") == [disputes[1]]
    assert paypal.get(f"{DISPUTES}?page_size=x").status == 400
    assert paypal.get(f"{DISPUTES}/PP-D-0").status == 404
