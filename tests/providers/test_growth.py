"""A call costs the same however much the twin remembers. Lines of Python are the measure."""

import pytest
from counting import lines_run

from tillproof.providers.paypal.twin import oauth

EVENTS = "/v1/notifications/webhooks-events"
DISPUTES = "/v1/customer/disputes"


def busy(paypal, rounds):
    paypal.twin.outbox.subscribe("http://localhost/hook")
    paypal.first = paypal.charge()
    paypal.twin.open_dispute(paypal.first)
    for _ in range(rounds):
        paypal.approved_order()
        paypal.hold()
        paypal.twin.open_dispute(paypal.charge())
    return paypal


@pytest.fixture(scope="module")
def twins(new_paypal):
    return busy(new_paypal(), 11), busy(new_paypal(), 40)


@pytest.mark.parametrize(
    "call",
    [
        ("POST", "/v2/checkout/orders"),
        ("GET", "/v2/payments/captures/{first}"),
        ("GET", EVENTS),
        ("GET", EVENTS + "?transaction_id={first}"),
        ("GET", EVENTS + "?start_time=2030-01-01T00:00:00Z"),
        ("GET", DISPUTES),
        ("GET", DISPUTES + "?disputed_transaction_id={first}"),
    ],
    ids=" ".join,
)
def test_a_call_looks_at_no_other_payment(twins, call):
    def cost(paypal):
        request = paypal.request(call[0], call[1].format(first=paypal.first), paypal.order_body())
        assert paypal.twin.answer(request).response.status < 300
        return lines_run(lambda: paypal.twin.answer(request))

    few, many = map(cost, twins)
    assert many == few


def test_an_approval_that_was_repeated_lapses_once_and_from_the_last_time(paypal):
    paypal.twin.outbox.subscribe("http://localhost/hook")
    order = paypal.approved_order()
    paypal.wait(hours=2)
    paypal.approve(order)
    paypal.approve(order)
    paypal.twin.outbox.take()
    lapses = []
    for _ in range(3):
        paypal.wait(hours=2)
        paypal.twin.expire()
        lapses.append(len(paypal.twin.outbox.take()))
    assert lapses == [0, 1, 0]


def test_the_secrets_to_mask_do_not_pile_up_and_keep_the_token_in_use(paypal, monkeypatch):
    monkeypatch.setattr(oauth, "_RECENT", 3)
    own = paypal.token()["access_token"]
    for_pages = b"grant_type=client_credentials&response_type=client_token"
    tokens = [paypal.token(for_pages)["access_token"] for _ in range(10)]
    assert set(paypal.twin.secrets()[2:]) == {own, *tokens[-3:]}
