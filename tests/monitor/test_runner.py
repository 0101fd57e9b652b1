"""The runner on real DBOS queues, with results that are handed in."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from dbos import DBOS
from monitor.watching import CHANGED, DOWN, PATH, UP, URL, Watch
from store.databases import administer, fresh

from tillproof.core.clock import Clock
from tillproof.jobs.identity import runner_name
from tillproof.jobs.queues import APP_VERSION, Queues
from tillproof.jobs.runner import Runner
from tillproof.monitor import managing, schedule
from tillproof.shop.processes import wait_until
from tillproof.store.database import Database


@contextmanager
def running(watch, home, run):
    said = []
    runner = Runner(watch.database, home, 1, said.append, watch.clock, run)
    with ThreadPoolExecutor(1) as pool:
        ended = pool.submit(runner.run)
        try:
            yield said
        finally:
            runner.stop()
            ended.result(60)


def soon(condition):
    assert wait_until(condition, 60)


def test_a_long_heal_delays_no_other_check_and_a_pause_ends_it(database, tmp_path):
    watch = Watch(database, Clock()).add("changed", path=f"{PATH}# changed")
    healing, ended = threading.Event(), threading.Event()

    def run(errand, cancelled):
        if errand.stage != "heal":
            return CHANGED if "# changed" in errand.path else UP
        healing.set()
        cancelled.wait(120)
        return ended.set()

    with running(watch, tmp_path, run) as said:
        assert healing.wait(60)
        watch.add("other")
        soon(lambda: ("other", "up") in [(line.monitor, line.kind) for line in said])
        assert not ended.is_set()
        [heal] = DBOS.list_workflows(queue_name="discovery")
        assert (heal.status, heal.app_version) == ("PENDING", APP_VERSION)
        managing.set_paused(database, "changed", True, watch.now)
        assert ended.wait(60)
    with runner_name(tmp_path) as again, runner_name(tmp_path) as beside:
        assert again == heal.executor_id != beside
    assert watch.titles() == []


def test_lost_jobs_are_found_and_our_own_bug_is_no_outage(database, tmp_path):
    watch = Watch(database, Clock()).add("begun").add("never queued")
    job = schedule.claim_due(database, watch.now)[0]
    begun, over = threading.Event(), threading.Event()
    with Queues(database.location, "gone", 1, lambda *_: (begun.set(), over.wait(120))) as queues:
        queues.enqueue(job)
        assert begun.wait(60)

    def run(errand, cancelled):
        raise ZeroDivisionError(URL)

    try:
        with running(watch, tmp_path, run) as said:
            soon(lambda: len(said) == 2)
    finally:
        over.set()
    assert [watch.shown(name).status for name in ("begun", "never queued")] == ["error"] * 2
    assert watch.titles() == []


def test_a_runner_outlasts_its_database(tmp_path, hook):
    with Database(fresh("postgresql", tmp_path)) as database:
        watch = Watch(database, Clock()).add(recipients={hook.url: "JSON"})
        name = database.location.url.database
        with running(watch, tmp_path, lambda errand, cancelled: DOWN) as said:
            soon(lambda: said)
            administer(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
            administer(
                f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '{name}'"
            )
            soon(lambda: said[-1].kind == "warning")
            administer(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
            watch.clock.advance(5)
            soon(lambda: hook.posts)
    assert [post["title"] for post in hook.posts] == ["[tillproof] shop: the checkout is down"]
