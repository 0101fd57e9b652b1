from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from threading import Barrier

import pytest

from tillproof.core.clock import Clock
from tillproof.core.traffic import Delivery, Message
from tillproof.wire.courier import MOST_ATTEMPTS, Courier


class Post:
    """An outbox and a listener, with a courier between them."""

    def __init__(self):
        self.clock = Clock(lambda: datetime(2026, 7, 1, tzinfo=UTC))
        self.due, self.heard, self.times = [], [], []
        self.reply = lambda event: 200
        self.courier = Courier(self, self.send, self.clock)

    def owe(self, *events):
        self.due += [Delivery(event, "paid", "http://localhost/") for event in events]

    def take(self):
        due, self.due = self.due, []
        return due

    def sign(self, delivery, *, forged=False):
        return Message({}, (delivery.event + "?" * forged).encode())

    def send(self, delivery, message, forged):
        assert message.body.endswith(b"?") == forged
        self.heard.append(message.body.decode())
        self.times.append(self.clock.now())
        return self.reply(delivery.event)

    @property
    def held(self):
        return [delivery.event for delivery in self.courier.held]


@pytest.fixture
def post():
    post = Post()
    post.owe("a", "b")
    return post


def is_b(delivery):
    return delivery.event == "b"


def test_deliveries_are_held_until_released_and_then_owed_no_more(post):
    assert (post.held, post.heard) == (["a", "b"], [])
    assert (post.courier.release(), post.courier.release()) == (2, 0)
    assert (post.held, post.heard) == ([], ["a", "b"])


@pytest.mark.parametrize(
    ("options", "heard", "held"),
    [({"reverse": True}, "ba", ""), ({"times": 2}, "aabb", ""), ({"only": is_b}, "b", "a")],
)
def test_a_release_reorders_repeats_or_chooses(post, options, heard, held):
    post.courier.release(**options)
    assert (post.heard, post.held) == ([*heard], [*held])


def test_a_dropped_delivery_is_never_sent(post):
    assert [delivery.event for delivery in post.courier.drop(is_b)] == ["b"]
    post.courier.release()
    assert post.heard == ["a"]


def test_a_forged_copy_leaves_the_genuine_one_owed(post):
    assert post.courier.forge(is_b) == 1
    assert (post.heard, post.held) == (["b?"], ["a", "b"])


@pytest.mark.parametrize(("status", "held"), [(204, ""), (None, "b"), (302, "b"), (500, "b")])
def test_only_a_2xx_ends_the_debt(post, status, held):
    post.reply = lambda event: status if event == "b" else 200
    post.courier.release()
    assert post.held == [*held]


def test_one_accepted_copy_is_enough(post):
    post.reply = lambda event: 200 if post.heard.count(event) == 1 else 409
    post.courier.release(times=2)
    assert post.held == []


def test_a_retry_waits_for_its_time_only_if_asked_to(post):
    post.reply = lambda event: 500
    assert [post.courier.release(wait=True) for _ in range(2)] == [2, 0]
    assert post.courier.release() == 2


def test_retries_slow_down_and_end_in_the_third_day(post):
    post.reply = lambda event: 500
    post.courier.drop(is_b)
    for _ in range(4 * 24 * 180):
        post.courier.release(wait=True)
        post.clock.advance(20)
    pauses = [later - first for first, later in zip(post.times, post.times[1:], strict=False)]
    assert (len(post.heard), post.held) == (MOST_ATTEMPTS, [])
    assert pauses == sorted(pauses)
    assert timedelta(days=2) < post.times[-1] - post.times[0] <= timedelta(days=3)


def test_an_event_that_a_listener_causes_waits_for_the_next_release(post):
    def reply(event):
        post.owe(event * 2)
        assert event * 2 in post.held
        return 200

    post.reply = reply
    post.courier.release()
    assert (post.heard, post.held) == (["a", "b"], ["aa", "bb"])


def test_releases_at_once_send_each_delivery_once(post):
    post.owe(*map(str, range(98)))
    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(lambda _: post.courier.release(), range(8))) == 100
    assert len(post.heard) == len({*post.heard}) == 100


def test_copies_can_arrive_together(post):
    together = Barrier(3, timeout=60)
    post.reply = lambda _event: 200 + together.wait()
    post.courier.release(times=3, at_once=True)
    assert (post.heard, post.held) == (["a"] * 3 + ["b"] * 3, [])


def test_what_was_accepted_can_be_owed_again(post):
    post.courier.release()
    post.courier.owe_again(is_b)
    assert post.held == ["b"]


def test_nothing_is_lost_when_sending_breaks(post):
    post.reply = {"a": 200}.__getitem__
    post.owe("c")
    with pytest.raises(KeyError):
        post.courier.release()
    assert post.held == ["b", "c"]


def test_what_awaits_its_retry_is_not_looked_at(post):
    post.reply = lambda event: 500
    post.courier.release(wait=True)
    post.owe("c")
    looked_at = []
    post.courier.release(lambda delivery: not looked_at.append(delivery.event), wait=True)
    assert (looked_at, post.held) == (["c"], ["a", "b", "c"])
