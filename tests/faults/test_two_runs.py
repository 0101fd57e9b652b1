"""Two runs in one folder, with one home."""

import json
import sqlite3
from contextlib import closing

from faults.ordeal import PLAIN
from support import club

from tillproof.shop.processes import wait_until

HELD = "echo >> starts; until [ -e go ]; do sleep 0.05; done"


def test_they_share_one_set_up_one_new_store_and_one_report(ordeal):
    club(ordeal.folder, append=f'[setup]\nrun = ["{HELD}"]')
    words, env = (*PLAIN, "--json", "r.json"), {"TILLPROOF_NO_STORE": "0"}
    first = ordeal.start(*words, env=env)
    assert wait_until((ordeal.folder / "starts").exists, 120)
    ordeal.await_words(second := ordeal.start(*words, env=env), "waiting for another run")
    (ordeal.folder / "go").touch()
    assert [ordeal.end(run)[0] for run in (first, second)] == [0, 0]
    assert (ordeal.folder / "starts").read_text() == "\n"
    saved = {path.parent.name for path in ordeal.home.glob("runs/*/run.json")}
    with closing(sqlite3.connect(ordeal.home / "tillproof.sqlite")) as store:
        assert {row[0] for row in store.execute("select id from runs")} == saved
    assert len(saved) == 2
    assert json.loads((ordeal.folder / "r.json").read_text())["id"] in saved
    ordeal.check_is_tidy()


def test_they_take_turns_on_a_shop_that_has_one_database(ordeal):
    one_file = [("{data}/club.db", "club.db")] * 2
    club(ordeal.folder, *one_file, ("{python} app.py", f"{HELD}; {{python}} app.py"))
    first = ordeal.start(*PLAIN)
    assert wait_until((ordeal.folder / "starts").exists, 120)
    ordeal.await_words(second := ordeal.start(*PLAIN), "Waiting for another run of this shop")
    assert (ordeal.folder / "starts").read_text() == "\n"
    (ordeal.folder / "go").touch()
    assert [ordeal.end(run)[0] for run in (first, second)] == [0, 0]
