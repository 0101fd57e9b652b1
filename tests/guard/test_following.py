"""Events, the sweeper, and the shop's hooks."""

import itertools
import threading

import pytest
from guard.tills import BACK, WHISK
from sqlalchemy import text

from tillproof.guard import ForgedEventError, InvalidError, SoldOutError, UnavailableError


def test_events_count_once_in_every_order(till):
    for order in itertools.permutations(range(3)):
        before = len(till.events())
        purchase = till.unknown()
        till.twin.refund(purchase.payment_id, "10.00")
        events = till.events()[before:]
        assert len(events) == 3
        for number in order * 2:
            latest = till.guard.receive(*events[number])
            assert (latest.state, latest.refunded) == ("paid", 10)
        assert sum(entry.by == "PayPal" for entry in till.guard.log(purchase.id)) == 3
    assert len(till.calls("capture")) == 6


def test_an_approval_event_collects_for_a_buyer_who_never_returns(any_till):
    any_till.returning()
    assert any_till.guard.receive(*any_till.events("APPROVED")[0]).state == "paid"


def test_a_forged_event_changes_nothing(till):
    purchase = till.returning()
    ((headers, body),) = till.events()
    smuggled = body + b', "webhook_id": "other"'
    for forged in ((headers, body.replace(b"310.00", b"1.00")), ({}, body), (headers, smuggled)):
        with pytest.raises(ForgedEventError):
            till.guard.receive(*forged)
    assert till.guard.get(purchase.id) == purchase


@pytest.mark.parametrize("failing", ["verify", "read"])
def test_an_event_that_cannot_be_followed_up_is_wanted_again(till, failing):
    till.returning()
    (event,) = till.events()
    till.fault(failing, "error")
    with pytest.raises(UnavailableError):
        till.guard.receive(*event)
    assert till.guard.receive(*event).state == "paid"


def test_an_event_about_another_shop_is_ignored(till, tmp_path):
    till.paid()
    till.database = tmp_path / "other.db"
    assert [till.reopen().receive(*event) for event in till.events()] == [None, None]


def test_the_sweeper_finishes_what_was_abandoned_and_then_rests(any_till):
    guard = any_till.guard
    gone = guard.checkout(any_till.approved("bob").id, BACK)
    agreed, lost = any_till.returning("cy"), any_till.unknown()
    assert {each.id: each.state for each in guard.sweep().changed} == {
        agreed.id: "paid",
        lost.id: "paid",
    }
    any_till.wait(hours=1)
    assert [(each.id, each.state) for each in guard.sweep().changed] == [(gone.id, "expired")]
    any_till.wait(hours=4)
    guard.sweep()
    any_till.wait(days=1)
    assert guard.sweep().looked_at == 0


def test_money_on_a_payment_that_was_given_up_goes_to_review(till):
    purchase = till.returning()
    till.guard.cancel(purchase.id, by="ann")
    till.behind_its_back("POST", purchase, "/capture", {})
    till.wait(minutes=11)
    assert [each.state for each in till.guard.sweep().changed] == ["review"]
    till.guard.refund(purchase.id, key="k", by="ann", role="owner")
    assert (till.guard.get(purchase.id).state, till.taken) == ("refunded", 0)


def test_a_sweeping_thread_pays_and_fulfils(till):
    fulfilled = threading.Event()
    guard = till.reopen(on_paid=lambda _: fulfilled.set())
    till.unknown()
    with guard.sweeping(every_s=0.01):
        assert fulfilled.wait(60)


def test_on_paid_is_repeated_until_it_returns(till):
    tries = []

    def mail(purchase):
        tries.append(purchase.id)
        if len(tries) == 1:
            raise OSError("The mail server is down.")

    till.reopen(on_paid=mail)
    paid = till.paid()
    assert paid.state == "paid"
    till.guard.sweep()
    till.guard.pay(paid.id)
    assert tries == [paid.id] * 2


def test_a_change_whose_hook_fails_is_undone_and_made_again(any_till):
    failures = [RuntimeError("The shop's table is missing.")]

    def hook(connection, _before, after):
        if after.state == "paid":
            connection.execute(text("insert into shipments values (1)"))
            if failures:
                raise failures.pop()

    guard = any_till.reopen(on_change=hook)
    with guard.transaction() as connection:
        connection.execute(text("create table shipments (one int)"))
    assert any_till.paid().state == "unknown"
    assert [each.state for each in guard.sweep().changed] == ["paid"]
    with guard.transaction() as connection:
        assert connection.scalar(text("select count(*) from shipments")) == 1
    assert len(any_till.calls("capture")) == 1


class Shelf:
    def reserve(self, connection, _purchase):
        connection.execute(text("update shelf set count = count - 1"))
        if self.count(connection) < 0:
            raise SoldOutError("Sold out.")

    def release(self, connection, _purchase):
        connection.execute(text("update shelf set count = count + 1"))

    def count(self, connection):
        return connection.scalar(text("select count from shelf"))


def with_one_in_stock(till, **options):
    with till.reopen(stock=Shelf(), **options).transaction() as connection:
        connection.execute(text("create table shelf as select 1 as count"))
    return till.guard


def test_the_last_unit_is_sold_once_and_the_other_buyer_is_not_charged(any_till):
    guard = with_one_in_stock(any_till)
    late = any_till.returning("bob")
    any_till.paid()
    assert (guard.pay(late.id).state, any_till.taken) == ("cancelled", 310)
    with guard.transaction() as connection:
        assert Shelf().count(connection) == 0


def test_stock_that_a_quote_holds_comes_back_when_it_runs_out(till):
    guard = with_one_in_stock(till, reserve_at="quote")
    guard.quote("ann", [WHISK])
    with pytest.raises(SoldOutError):
        guard.quote("bob", [WHISK])
    till.wait(minutes=31)
    assert guard.quote("bob", [WHISK]).holds_stock


def test_hooks_that_could_not_work_are_refused(till):
    async def never_awaited(_purchase):
        pass

    with pytest.raises(InvalidError, match="async"):
        till.reopen(on_paid=never_awaited)
    guard = till.reopen(on_change=lambda *_: guard.set_budget("x", 1, by="hook"))
    with pytest.raises(InvalidError, match="inside one of its own transactions"):
        guard.quote("ann", [WHISK])


def test_a_hook_that_fails_for_one_quote_stops_no_other(any_till):
    def hook(_connection, _before, after):
        if (after.buyer, after.state) == ("ann", "expired"):
            raise KeyError(after.id)

    any_till.reopen(on_change=hook)
    stuck, other = any_till.approved("ann"), any_till.approved("bo")
    any_till.wait(hours=1)
    assert any_till.paid("cy").state == "paid"
    assert [any_till.guard.get(each.id).state for each in (stuck, other)] == ["approved", "expired"]
