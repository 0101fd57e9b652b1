"""The board, and the claims that workers make on it."""

import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from unittest.mock import Mock

import pytest
from jobs.working import START, bundle, claim_next, do, read, register
from sqlalchemy import select, update
from sqlalchemy.orm import Session
from support import copy_shop

from tillproof.core.errors import InputError, UnknownError
from tillproof.core.jobs import Played, Progress
from tillproof.jobs import board, claims, lookout, rooms, roster, shelf
from tillproof.jobs.foreman import Foreman
from tillproof.jobs.places import Place
from tillproof.store.job_tables import JobRow
from tillproof.store.run_tables import RunRow
from tillproof.store.schema import Runner


def stored(database):
    return do(database, lambda session: session.scalars(select(RunRow.id)).all())


def test_clicks_at_once_make_one_batch_and_the_board_is_bounded(database, monkeypatch):
    with ThreadPoolExecutor(4) as pool:
        [demo] = set(pool.map(lambda _: do(database, board.submit_demo), range(4)))
    monkeypatch.setattr(board, "MOST_WAITING", 3)
    proof = do(database, board.submit_proof, "demo-careful")
    with pytest.raises(board.BoardFull, match="3 jobs are waiting"):
        do(database, board.submit_proof, "demo-careless")
    do(database, board.cancel, demo)
    again = do(database, board.submit_demo)
    assert [each.id for each in do(database, board.batches)] == [again, proof, demo]
    assert do(database, board.counts) == {
        **dict.fromkeys(("running", "done", "failed"), 0),
        "waiting": 3,
        "cancelled": 2,
    }
    for act in (board.submit_proof, board.batch, board.cancel):
        with pytest.raises(UnknownError):
            do(database, act, "../no\0\ud800")


def test_only_the_attempt_that_holds_a_job_records_it(database):
    batch = do(database, board.submit_proof, "demo-careful")
    played = Progress(done=1, played=[Played(scenario="a", title="\0", verdict="pass")])
    claim_next(database, "first")
    do(database, claims.show, "first", played)
    assert read(database, batch).jobs[0].progress.played == played.played
    do(database, claims.lose_those_of_the_dead)
    do(database, roster.sign_on, "other", board.DEMOS, 600)
    claim_next(database, "second", "other")
    assert do(database, claims.lose_those_of_the_dead) == []
    do(database, claims.show, "first", played)
    assert not do(database, claims.finish, "first", bundle("late"), None)
    assert do(database, claims.finish, "second", bundle("kept"), None)
    assert not do(database, claims.finish, "second", bundle("twice"), None)
    [job] = read(database, batch).jobs
    assert (job.state, job.run, job.tries, job.progress.played) == ("done", "kept", 2, ())

    cancelled = do(database, board.submit_proof, "demo-careful")
    claim_next(database, "third")
    do(database, board.cancel, cancelled)
    assert not do(database, claims.finish, "third", bundle("unwanted"), None)
    assert stored(database) == ["kept"]

    long_ago = datetime.now(UTC) - claims.KEPT - timedelta(days=1)
    do(database, lambda s: s.execute(update(JobRow).filter_by(batch=batch).values(ended=long_ago)))
    do(database, claims.prune)
    assert [each.id for each in do(database, board.batches)] == [cancelled]
    assert stored(database) == ["kept"]


def test_a_job_that_keeps_killing_workers_fails_but_handing_back_is_free(store):
    batch = do(store, board.submit_proof, "demo-careful")
    for cause in (None, None, None, "its worker died", "its worker died", "its worker died"):
        claim_next(store, "attempt")
        do(store, claims.lose, JobRow.worker == "w", cause)
    [job] = read(store, batch).jobs
    assert (job.state, job.error) == (
        "failed",
        "It was lost 3 times. The last time, its worker died.",
    )


def test_a_worker_retries_one_lost_job_at_a_time(store, tmp_path):
    lost = do(store, board.submit_demo)
    for attempt in "ab":
        claim_next(store, attempt)
    do(store, claims.lose_those_of_the_dead)
    fresh = do(store, board.submit_proof, "demo-careful")
    foreman = Foreman(store, tmp_path, 3, print, silence_s=30, patience_s=60)
    foreman._claim(shelf.places(tmp_path), Mock())
    for attempt in foreman._current():
        attempt.room.leave()
    states = [job.state for batch in (lost, fresh) for job in read(store, batch).jobs]
    assert states == ["running", "waiting", "running"]


def test_after_an_outage_the_silent_get_time_to_show_themselves(store, tmp_path, monkeypatch):
    batch = do(store, board.submit_proof, "demo-careful")
    claim_next(store, "attempt", "silent")
    foreman = Foreman(store, tmp_path, 1, print, silence_s=30, patience_s=60)
    states = {}
    for second in (0, 10, 20, 100, 110, 120, 129, 135):
        with monkeypatch.context() as patch:
            patch.setattr(time, "monotonic", lambda second=second: second)
            foreman._beat(set())
        states[second] = read(store, batch).jobs[0].state
    assert states == {**dict.fromkeys(states, "running"), 135: "waiting"}


def test_a_runner_whose_clock_is_behind_is_alive_while_it_beats(store):
    watch, now = lookout.Lookout(store), datetime.now(UTC)
    do(store, lambda session: session.add(Runner(id="dead", seen=now - timedelta(hours=1))))
    for behind in (3600, 3595):
        do(store, Session.merge, Runner(id="late", seen=now - timedelta(seconds=behind)))
        alive = watch.alive(now)
    assert alive == {"late"}


def test_each_machine_registers_its_own_folder_and_a_waiting_job_says_why(store, tmp_path):
    here, there = tmp_path / "home", tmp_path / "other-home"
    register(store, tmp_path, "kiosk")
    batch = do(store, board.submit_proof, "kiosk")

    def says(home):
        if home:
            do(store, roster.sign_on, "w", shelf.places(home), 600)
        return read(store, batch).jobs[0].progress.text

    assert says(None).startswith("No worker is running")
    assert says(there).startswith("No running worker has this shop")
    assert do(store, claims.waiting, shelf.places(there)) == []
    register(store, tmp_path / "elsewhere", "kiosk", home=there)
    assert says(there) == ""
    with pytest.raises(InputError, match="taken by another"):
        register(store, tmp_path / "third", "kiosk", home=here)
    for name, edits, cause in [
        ("demo-careful", (), "built-in"),
        ("a b", (), "cannot be registered"),
        ("copy", [('name = "copy"', 'name = "kiosk"')], "would mix"),
        ("attached", [(START, 'url = "http://127.0.0.1:1"')], "starts itself"),
    ]:
        with pytest.raises(InputError, match=cause):
            register(store, tmp_path, name, *edits)

    do(store, shelf.remove, here, "kiosk")
    assert read(store, batch).jobs[0].state == "cancelled"
    register(store, tmp_path / "new", "kiosk", home=here)
    assert do(store, board.key_of, "kiosk") not in shelf.places(there)


@pytest.mark.parametrize(
    ("edits", "append", "side_by_side"),
    [
        ((), "", True),
        ([(START, f'{START}\nurl = "http://127.0.0.1:18731"')], "", False),
        ([("sqlite:///{data}/", "sqlite:///")], "", False),
        ((), '[setup]\nrun = ["true"]\n', False),
    ],
)
def test_jobs_that_would_collide_take_turns(tmp_path, edits, append, side_by_side):
    place = Place(file=copy_shop("shops/kiosk", tmp_path / "shop", *edits, append=append))
    first, second = (rooms.enter(place, tmp_path / home) for home in ("one", "another"))
    assert bool(second) == side_by_side
    first.leave()
    (second or rooms.enter(place, tmp_path / "another")).leave()


def test_on_windows_all_jobs_for_one_folder_take_turns(tmp_path, monkeypatch):
    monkeypatch.setattr(rooms, "sys", Mock(platform="win32"))
    monkeypatch.setattr(rooms, "tempfile", Mock(gettempdir=lambda: tmp_path))
    place, other = (Place(file=copy_shop("shops/kiosk", tmp_path / name)) for name in "ab")
    first = rooms.enter(place, tmp_path)
    assert rooms.enter(place, tmp_path) is None
    rooms.enter(other, tmp_path).leave()
    with ThreadPoolExecutor(1) as pool:
        pool.submit(first.leave).result()
    rooms.enter(place, tmp_path).leave()
