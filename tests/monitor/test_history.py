"""What is kept of checks, for how long, and what may be concluded from it."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from monitor.watching import BLOCKED, DOWN, HEALED_PATH, PICTURE, START, UP, Watch, seen
from sqlalchemy import func, select

from tillproof.monitor import allowlist, managing, outbox, schedule
from tillproof.store import retention
from tillproof.store.queries import screenshot_of
from tillproof.store.schema import Base, CheckRow, Evidence, Monitor

CLEAN = seen("up", outgoing_address="192.0.2.1")


def count(database, table):
    with database.reading() as session:
        return session.scalar(select(func.count()).select_from(table))


def at_once(action):
    with ThreadPoolExecutor(4) as pool:
        return list(pool.map(lambda _: action(), range(4)))


def test_racing_runners_claim_save_and_send_once(either_database):
    watch = Watch(either_database).add(recipients={"json://127.0.0.1:1": "JSON"})
    odd = seen("down", "A NUL \x00 and a quote ' in the text")
    for outcome in (odd, odd, UP, UP):
        watch.clock.advance(60)
        claims = at_once(lambda: schedule.claim_due(either_database, watch.now))
        [job] = [job for jobs in claims for job in jobs]
        at_once(lambda job=job, outcome=outcome: watch.finish(job, outcome))
    assert watch.titles() == ["the checkout is down", "the checkout is up again"]
    assert watch.shown().verdicts == {"down": 1, "up": 1}
    assert watch.shown().checks[-1].report == odd.report
    taken = at_once(lambda: outbox.take(either_database, watch.now, 5))
    assert [parcel.screenshot for parcels in taken for parcel in parcels] == [PICTURE]
    managing.remove(either_database, "shop")
    assert {count(either_database, table) for table in Base.metadata.tables.values()} == {0}


def test_old_checks_go_but_not_what_an_open_incident_shows(either_database):
    watch = Watch(either_database).add(keep_s=86_400, every_s=50_000)
    watch.play(DOWN, DOWN, UP, UP, DOWN, DOWN, DOWN, DOWN, DOWN)
    assert count(either_database, Evidence) == 4, "A picture that repeats is not kept."
    retention.prune(either_database, watch.now)
    assert [check.stage for check in watch.shown().checks] == ["check", "check", "confirm"]
    [alert] = watch.alerts()
    with either_database.reading() as session:
        assert screenshot_of(session, alert.check_id) == PICTURE
    assert count(either_database, Evidence) == 1


def test_each_monitor_has_its_own_limit_and_keeps_its_last_ten_versions(watch):
    watch.play(UP)
    for number in range(12):
        watch.change(path=HEALED_PATH.replace("Buy", f"Buy {number}"))
    watch.add("brief", keep_s=86_400)
    retention.prune(watch.database, START + timedelta(days=29))
    assert (len(watch.shown().checks), len(watch.shown(most=99).versions)) == (1, 13)
    retention.prune(watch.database, START + timedelta(days=31))
    assert (len(watch.shown().checks), len(watch.shown(most=99).versions)) == (0, 10)
    assert len(watch.shown("brief").versions) == 1


@pytest.mark.parametrize(
    "change",
    [
        lambda watch: managing.set_paused(watch.database, "shop", True, watch.now),
        lambda watch: watch.change(path=HEALED_PATH),
        lambda watch: (managing.remove(watch.database, "shop"), watch.add()),
    ],
)
def test_the_result_of_a_check_that_was_overtaken_is_dropped(watch, change):
    job = watch.next_job()
    change(watch)
    watch.finish(job, DOWN)
    assert count(watch.database, CheckRow) == 0


def test_rounds_keep_their_beat_and_never_overlap(watch):
    for minute in range(3):
        job = watch.next_job()
        assert watch.now == START + timedelta(minutes=minute)
        watch.clock.advance(20)
        watch.finish(job, UP)
    watch.next_job()
    assert schedule.claim_due(watch.database, watch.now + timedelta(seconds=130)) == []


def test_step_timings_give_the_last_and_the_median(watch):
    watch.play(*(seen("up", step_s=seconds) for seconds in (1, 2, 9)), DOWN)
    [timing] = watch.shown().timings
    assert (timing.step, timing.last_s, timing.median_s) == ("click text:Add", 9, 2)


def test_an_allowlist_is_confirmed_after_three_clean_days_with_one_way_in(watch):
    watch.change(every_s=3 * 3600)
    watch.play(*[CLEAN] * 12, UP, *[CLEAN] * 11)
    assert not watch.shown().allowlist.confirmed
    watch.play(CLEAN)
    assert watch.shown().allowlist.confirmed
    watch.change(access={"secret": "another"})
    assert not watch.shown().allowlist.confirmed


@pytest.mark.parametrize(
    ("hours", "outcomes", "stands"),
    [
        (1, [DOWN, CLEAN], True),
        (1, [BLOCKED, CLEAN], False),
        (1, [seen("up", outgoing_address="192.0.2.2")], False),
        (4, [CLEAN], False),
        (4, [], False),
    ],
)
def test_a_wall_a_new_address_or_a_gap_takes_the_confirmation_back(hours, outcomes, stands):
    monitor = Monitor(every_s=3600)
    for hour in range(73):
        allowlist.count(monitor, CLEAN.report, START + timedelta(hours=hour))
    later = START + timedelta(hours=72 + hours)
    for outcome in outcomes:
        allowlist.count(monitor, outcome.report, later)
    assert allowlist.judge(monitor, later).confirmed is stands


@pytest.mark.parametrize(("outcome", "reason"), [(CLEAN, "it takes 20"), (UP, "address lookup")])
def test_days_alone_confirm_no_allowlist(watch, outcome, reason):
    watch.change(every_s=86_400)
    watch.play(*[outcome] * 5)
    assert not watch.shown().allowlist.confirmed
    assert reason in watch.shown().allowlist.reason
