"""Runs scripts/crash_guard.py, and shows that its audit can fail."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from store.databases import KINDS, fresh_url
from support import ROOT

pytestmark = pytest.mark.skipif(os.name == "nt", reason="It needs fork and SIGKILL.")


def crash(*flags, env=None):
    command = [sys.executable, ROOT / "scripts" / "crash_guard.py", *map(str, flags)]
    done = subprocess.run(command, capture_output=True, text=True, env=env, check=False)
    assert done.stdout, done.stderr
    report = json.loads(done.stdout)
    assert done.returncode == bool(report["faults"])
    return report


def database(kind, folder):
    return "--database", folder / "shop.db" if kind == "sqlite" else fresh_url(kind, folder)


@pytest.mark.parametrize(("seed", "kind"), list(enumerate(KINDS)))
def test_some_kills_and_races_leave_the_money_right(tmp_path, seed, kind):
    report = crash(*database(kind, tmp_path), "--kills", 24, "--races", 4, "--seed", seed)
    assert report["faults"] == []
    assert report["kills"]["all"] >= 20


@pytest.mark.long
@pytest.mark.parametrize("kind", KINDS)
def test_every_kill_and_a_thousand_purchases(tmp_path, kind):
    report = crash(*database(kind, tmp_path))
    assert report["faults"] == []
    assert report["purchases"]["all"] >= 1000


@pytest.mark.long
@pytest.mark.parametrize(
    ("file", "safeguard", "without", "fault"),
    [
        ("budgets.py", "commitment.amount > budget.left", "False", "overspent budget"),
        ("deciding.py", "if new.reference is not None:", "if False:", "double charge"),
        ("following.py", "for commitment_id in due:", "for commitment_id in ():", "lost payment"),
        ("refunding.py", "used + money.amount > cap", "False", "wrong refund"),
    ],
)
def test_a_guard_without_a_safeguard_is_caught(tmp_path, file, safeguard, without, fault):
    shutil.copytree(ROOT / "src" / "tillproof", tmp_path / "tillproof")
    source = tmp_path / "tillproof" / "guard" / file
    assert safeguard in source.read_text()
    source.write_text(source.read_text().replace(safeguard, without))
    report = crash("--kills", 60, "--races", 25, env={**os.environ, "PYTHONPATH": str(tmp_path)})
    assert any(found.startswith(fault) for found in report["faults"])
