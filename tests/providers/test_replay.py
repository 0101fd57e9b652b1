import pytest

from tillproof.core.faults import Outcome

ORDERS = "/v2/checkout/orders"
KEY = {"paypal_request_id": "cart-7"}


def test_a_replayed_create_ignores_its_body_and_shows_the_order_as_it_is(paypal):
    first = paypal.post(ORDERS, paypal.order_body("5.00"), **KEY)
    paypal.capture(paypal.approve(first["id"]))
    again = paypal.post(ORDERS, paypal.order_body("17.50"), **KEY)
    assert (first.status, again.status) == (201, 200)
    assert (again["id"], again["status"]) == (first["id"], "COMPLETED")
    assert [str(payment.amount) for payment in paypal.twin.payments()] == ["5.00 USD"]


@pytest.mark.parametrize(
    ("key", "wait_s", "orders"),
    [(None, 0, 2), ("", 0, 2), ("k" * 108, 21599, 1), ("k", 21600, 2), ("k" * 109, 0, 0)],
)
def test_which_keys_are_kept(paypal, key, wait_s, orders):
    for _ in range(2):
        paypal.post(ORDERS, paypal.order_body(), paypal_request_id=key)
        paypal.clock.advance(wait_s)
    assert len(paypal.twin.payments()) == orders


def test_a_refusal_is_not_kept_and_a_capture_replays_even_after_a_refund(paypal):
    order = paypal.post(ORDERS, paypal.order_body(), **KEY)["id"]
    assert paypal.capture(order, **KEY).status == 422
    first = paypal.capture(paypal.approve(order), **KEY)
    assert paypal.post(f"/v2/payments/captures/{paypal.entry.charges[0]}/refund").status == 201
    again = paypal.capture(order, outcome=Outcome.REFUSED, **KEY)
    assert (first.status, again.status, again.json) == (201, 200, first.json)
    assert paypal.capture(order, paypal_request_id="new").brief == (422, "ORDER_ALREADY_CAPTURED")


@pytest.mark.parametrize(("key", "status", "kept"), [("k", 200, 15), (None, 201, 10)])
@pytest.mark.parametrize(
    ("path", "amount"),
    [
        ("/v2/payments/captures/{}/refund", {"value": "5", "currency_code": "USD"}),
        ("/v1/payments/sale/{}/refund", {"total": "5", "currency": "USD"}),
    ],
)
def test_a_repeated_refund_pays_twice_without_a_key(paypal, path, amount, key, status, kept):
    target = path.format(paypal.charge())
    results = [paypal.post(target, {"amount": amount}, paypal_request_id=key) for _ in range(2)]
    assert ([result.status for result in results], paypal.entry.kept.amount) == (
        [201, status],
        kept,
    )


def test_v1_replays_create_and_execute_under_one_key(paypal):
    first, again = (
        paypal.post("/v1/payments/payment", paypal.payment_body(), **KEY) for _ in range(2)
    )
    assert (first.status, again.status, again["id"]) == (201, 200, first["id"])
    payment = paypal.approve(first["id"])
    first, again = (paypal.execute(payment, **KEY) for _ in range(2))
    assert (again.status, again["state"], again.json) == (200, "approved", first.json)
