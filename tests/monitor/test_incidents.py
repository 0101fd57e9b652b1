"""Which results lead to which alerts."""

from datetime import timedelta
from decimal import Decimal
from itertools import product

import pytest
from monitor.watching import (
    BLOCKED,
    CHANGED,
    DEGRADED,
    DOWN,
    ERROR,
    HEALED,
    HEALED_PATH,
    PATH,
    START,
    UP,
    seen,
)

from tillproof.core.spending import Usage
from tillproof.learn import path_file
from tillproof.monitor import managing, rounds, schedule
from tillproof.monitor.errand import Outcome
from tillproof.store.schema import Monitor

IS_DOWN, IS_UP = "the checkout is down", "the checkout is up again"
IS_DEGRADED, KEPT_OUT = "the checkout is degraded", "we are being kept out"
STOPPED, RUNNING = "checks have stopped running", "checks are running again"


@pytest.mark.parametrize(
    ("outcomes", "stages", "titles"),
    [
        ([UP, DOWN, UP, UP], "check check confirm check", []),
        ([DOWN, DOWN, DOWN, DOWN], "check confirm check check", [IS_DOWN]),
        ([DOWN, DOWN, UP, UP, UP], "check confirm check confirm check", [IS_DOWN, IS_UP]),
        ([DOWN, DOWN, UP, DOWN], "check confirm check confirm", [IS_DOWN]),
        ([CHANGED, HEALED, UP], "check heal check", []),
        ([CHANGED, DOWN], "check heal", []),
        ([CHANGED, DOWN, UP], "check heal confirm", []),
        ([CHANGED, DOWN, CHANGED], "check heal confirm", [IS_DOWN]),
        ([DOWN, CHANGED, HEALED], "check confirm heal", []),
        ([DOWN, DOWN, CHANGED, HEALED, UP], "check confirm check heal confirm", [IS_DOWN, IS_UP]),
        ([DOWN, BLOCKED, BLOCKED], "check confirm confirm", [KEPT_OUT]),
        ([BLOCKED, BLOCKED, UP, UP], "check confirm " * 2, [KEPT_OUT, "we are let in again"]),
        ([DEGRADED, DEGRADED, DOWN, DEGRADED], "check confirm " * 2, [IS_DEGRADED]),
        (
            [DEGRADED] * 2 + [DOWN] * 2 + [UP] * 2,
            "check confirm " * 3,
            [IS_DEGRADED, IS_DOWN, IS_UP],
        ),
        ([DOWN, DEGRADED] * 3, "check" + " confirm" * 5, [IS_DEGRADED]),
        ([DOWN, ERROR, DOWN, UP], "check confirm check confirm", []),
        ([UP, ERROR, ERROR, UP, ERROR], "check " * 5, []),
        ([UP, *[ERROR] * 5, UP, UP], "check " * 8, [STOPPED, RUNNING]),
        ([UP, *[CHANGED, ERROR] * 3], "check" + " check heal" * 3, [STOPPED]),
        ([DOWN, DOWN, CHANGED, ERROR, CHANGED], "check confirm check heal confirm", [IS_DOWN]),
    ],
)
def test_results_lead_to_alerts(watch, outcomes, stages, titles):
    assert watch.play(*outcomes) == stages.strip()
    assert watch.titles() == titles


@pytest.mark.parametrize("state", [None, "down", "degraded"])
def test_every_round_ends_and_none_is_down_before_a_heal_and_a_second_look(state):
    other = seen("down", step="click text:Pay", healable=True)
    for outcomes in product([UP, DOWN, DEGRADED, CHANGED, other], repeat=4):
        monitor = Monitor(version=1, every_s=60, state=state, stage="check", heal_for="")
        monitor.tries = monitor.rounds = monitor.learning_failures = 0
        stages = []
        for outcome in (outcomes * 2)[: rounds.MOST_TRIES]:
            stages += [monitor.stage]
            if verdict := rounds.after_report(monitor, outcome.report, START):
                break
        assert verdict
        if verdict == "down" != state:
            assert len(stages) > 1
            assert "heal" in stages or not outcome.report.healable


def test_an_alert_has_the_step_and_the_cause_and_tells_what_came_before(watch):
    broken = seen("down", "The page answered 500.", "click role:button:Pay")
    watch.play(DEGRADED, DEGRADED, broken, broken)
    body = watch.alerts()[1].body
    assert "Step: click role:button:Pay\nCause: The page answered 500." in body
    assert "Until now it was degraded, for 1m." in body
    incidents = [(i.trouble, i.ending) for i in watch.shown().incidents]
    assert incidents == [("down", ""), ("degraded", "down")]


@pytest.mark.parametrize("before", [[], [DOWN, DOWN]])
def test_a_placed_order_alerts_at_once_and_stops_the_checks(watch, before):
    watch.play(*before, seen("down", cause="order-placed"))
    assert watch.titles()[len(before) // 2 :] == ["an order may have been placed"]
    with watch.database.reading() as session:
        assert session.query(Monitor).one().paused


def test_a_wall_is_not_called_a_broken_checkout(watch):
    wall = seen("blocked", "Cloudflare shows a challenge.", hint="Add a WAF custom rule.")
    watch.play(wall, wall)
    [alert] = watch.alerts()
    assert "What to do: Add a WAF custom rule." in alert.body
    assert "may well work for buyers" in alert.body
    assert "down" not in alert.title + alert.body


def test_a_heal_is_the_next_version_and_keeps_the_owners_lines(watch):
    watch.play(CHANGED, HEALED, UP)
    newest, first = watch.shown().versions
    assert (newest.number, newest.origin, first.number) == (2, "heal", 1)
    assert '+  { click = "text:Buy" }' in newest.difference.replace('["text:Buy"]', '"text:Buy"')
    assert watch.errands[-1].path == managing.path_text(watch.database, "shop")
    assert watch.errands[-1].path.startswith("# My own remark.")
    assert path_file.loads(watch.errands[-1].path).steps == path_file.loads(HEALED_PATH).steps
    assert path_file.loads(watch.errands[-1].path).version == 2
    assert managing.path_text(watch.database, "shop", 1) == PATH


def test_a_heal_that_failed_waits_longer_each_time_unless_the_failure_is_new(watch):
    heals = []
    while watch.now < START + timedelta(minutes=35):
        job = watch.next_job()
        watch.finish(job, DOWN if job.stage == "heal" else CHANGED)
        heals += [(watch.now - START).seconds // 60] * (job.stage == "heal")
    assert heals == [0, 10, 30]
    assert watch.play(seen("down", step="click text:Pay", healable=True), DOWN) == "check heal"
    assert watch.titles() == [IS_DOWN]


def test_the_cap_is_for_a_day_and_an_unknown_cost_counts_in_full(watch):
    watch.change(model="anthropic:any", cap_usd=Decimal("0.30"))
    costly = seen("healed", path=HEALED_PATH, usage=Usage(turns=1, cost_usd=Decimal("0.1")))
    killed = Outcome(error="It was killed.", at_risk_usd=Decimal("0.20"))
    watch.play(CHANGED, costly, CHANGED, killed, CHANGED, UP)
    watch.clock.advance(86_401)
    watch.play(CHANGED, UP)
    allowed = [errand.allowed_usd for errand in watch.errands if errand.stage == "heal"]
    assert allowed == [Decimal("0.3"), Decimal("0.2"), 0, Decimal("0.3")]
    assert {errand.model for errand in watch.errands if errand.stage == "check"} == {"none"}
    assert watch.shown().cost_usd == Decimal("0.10")


def test_the_heartbeat_follows_verdicts_only(watch):
    watch.play(ERROR, CHANGED, ERROR, DOWN)
    assert watch.beats == 0
    watch.play(DOWN, DOWN)
    assert watch.beats == 2


def test_a_dead_runner_is_noticed_once_and_its_checks_are_not_made_up_for(watch):
    watch.play(UP, DOWN)
    watch.next_job()
    watch.clock.advance(7200)
    assert (watch.shown().status, watch.shown().state) == ("stopped", "up")
    for _ in range(2):
        schedule.notice_gaps(watch.database, watch.now)
    assert watch.titles() == [STOPPED]
    assert watch.play(DOWN, UP) == "check confirm"
    assert watch.titles() == [STOPPED, RUNNING]
    assert schedule.claim_due(watch.database, watch.now + timedelta(seconds=50)) == []


def test_no_gap_is_seen_before_the_first_run_in_a_pause_or_during_a_long_heal(watch):
    watch.clock.advance(7200)
    watch.play(UP)
    for paused in (True, False):
        managing.set_paused(watch.database, "shop", paused, watch.now)
        watch.clock.advance(7200)
        schedule.notice_gaps(watch.database, watch.now)
    watch.play(CHANGED)
    heal = watch.next_job()
    for _ in range(10):
        watch.clock.advance(100)
        schedule.notice_gaps(watch.database, watch.now)
        schedule.note_progress(watch.database, watch.now)
    assert watch.finish(heal, HEALED).happenings
    assert watch.titles() == []


def test_a_discovery_that_fails_is_retried_later_and_never_called_down(watch):
    watch.change(relearn=True, access={"proxy": "127.0.0.1:1"})
    lost = Outcome(error="No way to the payment step was found.")
    assert watch.play(lost, lost, lost, Outcome(path=PATH), UP) == "discover " * 4 + "check"
    assert watch.now - START == timedelta(minutes=1 + 2 + 4)
    assert watch.titles() == ["checks are not running", RUNNING]
    assert "Cause: No way to the payment step" in watch.alerts()[0].body
    assert watch.errands[0].seed.access["proxy"] == "127.0.0.1:1"
    assert [errand.seed.sign_up for errand in watch.errands[:4]] == [True, True, True, False]


def test_a_wall_in_front_of_discovery_is_a_wall(watch):
    watch.change(relearn=True)
    assert watch.play(BLOCKED, BLOCKED, BLOCKED) == "discover discover discover"
    assert (watch.shown().status, watch.shown().due) == (
        "blocked",
        watch.now + timedelta(minutes=4),
    )
    assert watch.play(Outcome(path=PATH), UP, UP) == "discover check confirm"
    assert watch.titles() == [KEPT_OUT, "we are let in again"]
