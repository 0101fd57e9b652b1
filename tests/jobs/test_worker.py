"""A worker on a thread, as `serve` has it, with real shops in real processes."""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import pytest
from dbos import DBOS
from jobs.working import NEVER_READY, do, ended, passing_run, read, register, soon
from monitor.watching import PATH, Watch
from scan.test_public import World
from store.databases import administer, fresh
from support import TILLPROOF, environment, processes_in, tillproof

from tillproof.core.clock import Clock
from tillproof.core.redaction import OWN_SECRETS
from tillproof.jobs import board, roster
from tillproof.jobs.queues import Queues
from tillproof.jobs.runner import Runner
from tillproof.jobs.worker import Worker
from tillproof.store import runs
from tillproof.store.database import Database

PLAIN = {"only": ["plain-purchase"]}
BUGGY = ('BUG = ""', 'BUG = "error-means-paid"')


@contextmanager
def working(database, folder, jobs=2, **limits):
    said = []
    worker = Worker(database, folder / "home", jobs, said.append, **limits)
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(worker.run)
        try:
            yield said
        finally:
            worker.stop()
            running.result(120)


def shop_runs(folder):
    return any(process.info["cmdline"][:1] == ["sleep"] for process in processes_in(folder))


def test_a_proof_is_stored_and_a_broken_shop_file_fails(store, tmp_path, monkeypatch):
    for name in OWN_SECRETS:
        monkeypatch.setenv(name, "not-for-shops")
    register(store, tmp_path, "good", append='[setup]\nrun = ["env >> seen"]\n')
    register(store, tmp_path, "broken").write_text("format = [")
    batches = [do(store, board.submit_proof, name, **PLAIN) for name in ("good", "broken")]
    with working(store, tmp_path):
        [good], [broken] = (ended(store, batch).jobs for batch in batches)
        assert [flow.name for flow in DBOS.list_workflows()] == ["worker_job"] * 2
    assert (good.progress.done, good.progress.total) == (1, 1)
    assert [(each.scenario, each.verdict) for each in good.progress.played] == [
        ("plain-purchase", "pass")
    ]
    summary = do(store, runs.summary, good.run)
    assert (summary.origin, summary.outcome, summary.shop) == ("worker", "pass", "good")
    assert str(tmp_path) not in do(store, runs.whole, summary).results[0].repeat + broken.error
    assert (broken.state, broken.is_bad_input) == ("failed", True)
    assert "tillproof.toml" in broken.error
    seen = (tmp_path / "good" / "seen").read_text()
    assert "PATH=" in seen and "not-for-shops" not in seen
    home = tmp_path / "home"
    assert [*home.glob("runs/*"), *home.glob("work/*/*")] == []
    assert [*home.glob("setup/*/.tillproof-complete")]


@pytest.mark.long
def test_cancelling_stops_the_shop_and_stopping_hands_the_job_back(store, tmp_path):
    folders = [register(store, tmp_path, name, NEVER_READY).parent for name in ("one", "two")]
    one, two = (do(store, board.submit_proof, name) for name in ("one", "two"))
    with working(store, tmp_path):
        soon(lambda: all(map(shop_runs, folders)))
        do(store, board.cancel, one)
        soon(lambda: not processes_in(folders[0]))
        assert shop_runs(folders[1])
    assert not processes_in(folders[1])
    [job] = read(store, two).jobs
    assert (job.state, job.tries, read(store, two).workers) == ("waiting", 0, 0)


@pytest.mark.long
def test_a_job_that_hangs_fails(store, tmp_path):
    folder = register(store, tmp_path, "hung", NEVER_READY).parent
    with working(store, tmp_path, patience_s=8):
        [job] = ended(store, do(store, board.submit_proof, "hung")).jobs
    assert (job.state, job.run) == ("failed", None) and "no progress" in job.error
    assert not processes_in(folder)


@pytest.mark.long
def test_a_restarted_worker_takes_its_job_up_again_until_its_last_try(store, tmp_path):
    folder = register(store, tmp_path, "deadly", NEVER_READY).parent
    batch = do(store, board.submit_proof, "deadly")
    env = environment(tmp_path, TILLPROOF_DATABASE_URL=f"sqlite:///{store.location}")
    for tries in (1, 2, 3):
        with subprocess.Popen([*TILLPROOF, "worker", "--silence=3600"], env=env) as worker:
            try:
                soon(lambda: shop_runs(folder))
                assert read(store, batch).jobs[0].tries == tries
            finally:
                worker.kill()
        soon(lambda: not processes_in(folder))
    with working(store, tmp_path):
        assert "lost 3 times" in ended(store, batch).jobs[0].error


@pytest.mark.long
def test_a_result_waits_for_its_database_and_a_worker_can_stop_without_one(tmp_path):
    with Database(fresh("postgresql", tmp_path)) as database:
        name = database.location.url.database

        def cut_off():
            administer(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
            administer(
                f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '{name}'"
            )

        folder = register(database, tmp_path, "kiosk").parent
        batch = do(database, board.submit_proof, "kiosk", **PLAIN)
        with working(database, tmp_path) as said:
            soon(lambda: processes_in(folder))
            cut_off()
            soon(lambda: not processes_in(folder))
            administer(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
            [job] = ended(database, batch).jobs
            assert (job.state, job.tries) == ("done", 1)
            said.clear()
            cut_off()
            soon(lambda: any(line.endswith("Trying again.") for line in said))


@pytest.mark.long
def test_the_terminal_waits_for_a_sharded_search_whose_failure_can_be_repeated(store, tmp_path):
    env = environment(tmp_path, TILLPROOF_DATABASE_URL=f"sqlite:///{store.location}")

    def shops(*words):
        return subprocess.run([*TILLPROOF, "shops", *words], env=env, check=False).returncode

    file = register(store, tmp_path, "kiosk", BUGGY)
    with working(store, tmp_path):
        assert shops("prove", "kiosk", "--only", "plain-purchase") == 0
        assert shops("prove", "kiosk", "--only", "no-such-scenario") == 2
        assert shops("explore", "kiosk", "--schedules=60", "--shards=2") == 1
    [run] = do(store, board.batches)[0].runs
    failure = do(store, runs.whole, do(store, runs.summary, run)).coverage.shrunk[0].scenario
    assert tillproof(tmp_path, "replay", failure).verdicts == {failure: "fail"}
    (saved := tmp_path / "failures.toml").write_bytes(do(store, runs.file, run, saved.name)[1])
    elsewhere = tillproof(file.parent, "prove", "--scenarios", saved, "--only", failure)
    assert elsewhere.verdicts == {failure: "fail"}


@pytest.mark.long
def test_a_worker_checks_monitors_and_takes_in_runs_and_a_runner_gets_no_proof(
    store, tmp_path, monkeypatch
):
    monkeypatch.setenv("TILLPROOF_TOKEN", "not-for-checks")
    monkeypatch.setenv("TILLPROOF_CHROMIUM", str(tmp_path / "no-browser"))
    batch = do(store, board.submit_proof, "demo-careful", **PLAIN)
    Runner(store, tmp_path / "home", 1, print).run(once=True)
    assert read(store, batch).jobs[0].state == "waiting" and not do(store, roster.alive)
    (older := tmp_path / "home" / "runs" / "older").mkdir(parents=True)
    (older / "run.json").write_text(passing_run("older").model_dump_json())
    watch = Watch(store, Clock()).add("shop")
    watch.add("nosy", path=PATH + '[access]\nsecret = "{env.TILLPROOF_TOKEN}"\n')
    with working(store, tmp_path) as said:
        assert ended(store, batch).runs
        soon(lambda: {"shop", "nosy"} <= {line.partition(": error")[0] for line in said})
    errors = dict(line.split(": error: ") for line in said if ": error: " in line)
    assert "no-browser" in errors["shop"] and "TILLPROOF_TOKEN" in errors["nosy"]
    assert do(store, runs.summary, "older").origin == "files"
    with Queues(store.location, "tidy", 1, print) as queues:
        assert DBOS.list_workflows()
        queues.forget_ended(())
        assert not DBOS.list_workflows(name="worker_job")


@pytest.mark.long
def test_a_repository_is_scanned(store, tmp_path):
    with ExitStack() as stack, working(store, tmp_path):
        url = f"http://{World(tmp_path, stack).inner}/team/shop"
        [run] = ended(store, do(store, board.submit_scan, url, allow_private=True)).runs
    summary = do(store, runs.summary, run)
    assert (summary.kind, summary.shop, summary.origin) == ("scan", url, "worker")
    assert [each.rule for each in do(store, runs.whole, summary).findings] == ["checkout-js-v4"]
