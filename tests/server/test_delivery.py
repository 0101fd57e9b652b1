import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from tillproof import Twin
from tillproof.server.posting import NotPosted, check_listener

APPROVED = ("CHECKOUT.ORDER.APPROVED", "SUCCESS")
COMPLETED = ("PAYMENT.CAPTURE.COMPLETED", "SUCCESS")


def test_events_go_out_unasked_and_verify(hooked):
    hooked.client.buy()
    assert [hooked.arrivals.get(timeout=60) for _ in range(2)] == [APPROVED, COMPLETED]


def test_an_event_comes_early_while_the_answer_to_its_capture_is_held(hooked):
    order, another = hooked.client.approved(), hooked.client.approved()
    hold = {"operation": "capture", "effect": "barrier", "when": "after", "wait_s": 60}
    hooked.client.control("faults", {**hold, "occurrence": "always"})
    with ThreadPoolExecutor() as pool:
        capture = pool.submit(
            hooked.client.post, f"/v2/checkout/orders/{order}/capture", json={}, timeout=60
        )
        assert [hooked.arrivals.get(timeout=30) for _ in range(3)][-1] == COMPLETED
        assert not capture.done()
        hooked.client.capture(another)
        assert capture.result().status_code == 201


def test_a_fault_delivers_held_events_before_its_call_is_answered(hooked):
    hooked.client.control("webhooks/hold")
    early = {"operation": "capture", "effect": "delay", "when": "after", "deliver": True}
    hooked.client.control("faults", {**early, "wait_s": 60})
    hooked.client.buy()
    assert hooked.events == [APPROVED, COMPLETED]


def test_a_fault_delivers_held_events_together_with_its_answer(hooked):
    hooked.client.control("webhooks/hold")
    together = {"operation": "capture", "effect": "delay", "when": "after", "deliver": True}
    hooked.client.control("faults", together)
    hooked.client.buy()
    assert [hooked.arrivals.get(timeout=60) for _ in range(2)] == [APPROVED, COMPLETED]


def test_a_refused_event_is_retried_when_its_time_comes(hooked):
    hooked.status = 500
    hooked.client.approved()
    hooked.client.control("webhooks/flush")
    hooked.status = 200
    hooked.client.control("clock", {"advance_s": 60})
    state = hooked.client.control("webhooks/flush")
    assert ([attempt["status"] for attempt in state["attempts"]], state["held"]) == ([500, 200], [])


@pytest.mark.parametrize(
    ("route", "body", "seen", "left"),
    [
        ("flush", None, [], 2),
        ("resume", None, [APPROVED, COMPLETED], 0),
        ("release", None, [APPROVED, COMPLETED], 0),
        ("release", {"only": COMPLETED[0]}, [COMPLETED], 1),
        ("reorder", None, [COMPLETED, APPROVED], 0),
        ("repeat", {"only": COMPLETED[0], "times": 3}, [COMPLETED] * 3, 1),
        ("drop", {"only": APPROVED[0]}, [], 1),
        ("forge", {"only": COMPLETED[0]}, [(COMPLETED[0], "FAILURE")], 2),
    ],
)
def test_held_events_go_as_they_are_told(hooked, route, body, seen, left):
    hooked.client.control("webhooks/hold")
    hooked.client.buy()
    state = hooked.client.control(f"webhooks/{route}", body)
    assert (hooked.events, len(state["held"])) == (seen, left)
    assert state["holding"] == (route != "resume")


def test_a_reset_forgets_held_events_and_keeps_the_listener(hooked):
    hooked.twin.webhooks.hold()
    hooked.client.buy()
    hooked.twin.reset()
    hooked.client.approved()
    hooked.twin.webhooks.flush()
    assert hooked.events == [APPROVED]


def test_a_listener_that_is_down_is_still_owed(connect):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with Twin(webhook=f"http://127.0.0.1:{closed.getsockname()[1]}/") as twin:
            connect(twin.url).approved()
            twin.webhooks.flush()
            assert "No answer" in twin.webhooks.attempts[0].problem
            assert len(twin.webhooks.held) == 1


def test_a_listener_elsewhere_needs_the_flag(twin, client, monkeypatch):
    monkeypatch.setattr("httpx2.Client", None)  # Should the guard fail, nothing is dialled.
    listener = {"url": "https://shop.invalid/hook", "event_types": [{"name": "*"}]}
    assert client.post("/v1/notifications/webhooks", json=listener).status_code == 201
    client.approved()
    twin.webhooks.flush()
    assert "--allow-remote-webhooks" in twin.webhooks.attempts[0].problem
    check_listener(listener["url"], allow_remote=True)
    with pytest.raises(NotPosted, match=r"shop\.invalid is not this machine"):
        check_listener("http://localhost@shop.invalid/", allow_remote=False)


def test_the_page_asks_for_no_more_than_it_shows(hooked, monkeypatch):
    monkeypatch.setattr("tillproof.server.routes._ROWS_ON_THE_PAGE", 2)
    hooked.twin.webhooks.hold()
    orders = [hooked.client.approved() for _ in range(3)]
    glance = hooked.client.get("/_twin/glance").json()
    assert [payment["id"] for payment in glance["payments"]] == orders[1:]
    assert ([held["payment"] for held in glance["held"]], glance["more_held"]) == (orders[:2], 1)
    assert len(hooked.client.get("/_twin/state").json()["payments"]) == 3
