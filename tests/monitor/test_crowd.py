"""More monitors fall due than one runner gets done."""

from collections import Counter, deque
from datetime import UTC, datetime, timedelta

from monitor.watching import UP, Watch
from sqlalchemy import event
from typer.testing import CliRunner

from tillproof.cli import app
from tillproof.core.clock import Clock
from tillproof.jobs.runner import Runner
from tillproof.monitor import overview, schedule


def crowd(database, size, first=0):
    watch = Watch(database)
    for number in range(first, size):
        watch.add(f"shop-{number:02}")
    return watch


def test_each_gets_its_turn_and_the_wait_is_told_as_no_incident(database):
    watch, queue, turns = crowd(database, 8), deque(), Counter()
    assert schedule.backlog(database, watch.now, ()) == ""
    for _ in range(24):
        assert schedule.notice_gaps(database, watch.now) == []
        schedule.note_progress(database, watch.now)
        queue += schedule.claim_due(database, watch.now)
        assert len(queue) <= 8
        watch.clock.advance(60)
        watch.finish(job := queue.popleft(), UP)
        turns[job.monitor_id] += 1
    assert list(turns.values()) == [3] * 8
    assert watch.titles() == []
    assert schedule.backlog(database, watch.now, ()).startswith("3 checks are late, by up to 6m")
    assert schedule.backlog(database, watch.now, {queue[0].id}).startswith("2 checks are late")
    listed = overview.list_monitors(database, watch.now).monitors
    assert {monitor.status for monitor in listed} == {"up"}
    assert sum("late: the runners are busy" in monitor.detail for monitor in listed) == 3


def test_a_list_takes_no_more_queries_for_more_monitors(database):
    queries = []
    event.listen(database.engine, "before_cursor_execute", lambda *_: queries.append(1))

    def count(watch):
        queries.clear()
        overview.list_monitors(database, watch.now)
        return len(queries)

    assert 0 < count(crowd(database, 1)) == count(crowd(database, 6, first=1))


def test_a_single_round_that_outlasts_the_interval_calls_no_monitor_stopped(database, monkeypatch):
    an_hour_ago = datetime.now(UTC) - timedelta(hours=1)
    watch = Watch(database, Clock(lambda: an_hour_ago)).add()
    monkeypatch.setattr(Runner, "run", lambda _runner, once: watch.play(UP))
    monkeypatch.setattr("tillproof.cli.monitor_running.stop_on_signals", lambda _stop: [])
    done = CliRunner().invoke(app, ["monitor", "run", "--once"], catch_exceptions=False)
    assert (done.exit_code, "stopped" in done.output) == (0, False)
    assert "stopped" in CliRunner().invoke(app, ["monitor", "list"]).output
