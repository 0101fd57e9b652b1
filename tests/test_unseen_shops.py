"""Shops written without sight of tillproof's source, described by the core shop file alone."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import need

SHOPS = Path(__file__).parent / "shops"

BUGS = [
    ("kiosk", "negative-quantity", "negative-quantity", "exact"),
    ("kiosk", "float-cents", "awkward-total-lost-cent", "exact"),
    ("kiosk", "trusts-order-status", "capture-declined", "backed"),
    ("kiosk", "ignores-amount", "capture-wrong-amount", "exact"),
    ("kiosk", "ships-again", "finish-repeated", "once"),
    ("kiosk", "error-means-unpaid", "capture-lost-504-once", "accounted"),
    ("kiosk", "error-means-paid", "finish-without-approving", "backed"),
    ("kiosk", "drops-payer-action", "payer-action-required", "payable"),
    ("kiosk", "thousands-separator", "awkward-total-above-1000", "payable"),
    ("stall", "ignores-sale-state", "capture-pending", "backed"),
    ("stall", "totals-the-cart", "cart-changed-after-approval", "exact"),
    ("stall", "any-payment", "foreign-payment-cheaper", "backed"),
    ("stall", "never-looks-up", "capture-lost-reset-once", "accounted"),
    ("stall", "orders-again", "return-reloaded", "once"),
    ("stall", "no-lock", "finish-at-once", "once"),
]


def prove(tmp_path, shop, *options, bug=""):
    """Proves a copy of the shop, and returns the process and its results by scenario."""
    if shop == "stall":
        need("node")
    folder = shutil.copytree(SHOPS / shop, tmp_path / shop)
    shop_file = folder / "tillproof.toml"
    shop_file.write_text(shop_file.read_text().replace('BUG = ""', f'BUG = "{bug}"'))
    report = tmp_path / "report.json"
    run = subprocess.run(
        [sys.executable, "-m", "tillproof", "prove", folder, "--json", report, *options],
        env={**os.environ, "TILLPROOF_HOME": str(tmp_path / "home")},
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )
    assert report.exists(), run.stdout + run.stderr
    return run, {result["scenario"]: result for result in json.loads(report.read_text())["results"]}


@pytest.mark.parametrize("shop", ["kiosk", "stall"])
def test_correct_shop_raises_no_alarm(tmp_path, shop):
    run, results = prove(tmp_path, shop)

    assert {result["verdict"] for result in results.values()} <= {"pass", "skipped"}, run.stdout
    assert run.returncode == 0
    # A scenario that catches one of the bugs must really have run here, not been skipped.
    catching = {scenario for owner, _, scenario, _ in BUGS if owner == shop}
    assert {results[scenario]["verdict"] for scenario in catching} == {"pass"}, run.stdout


@pytest.mark.parametrize(("shop", "bug", "scenario", "rule"), BUGS)
def test_bug_fails_its_scenario(tmp_path, shop, bug, scenario, rule):
    run, results = prove(tmp_path, shop, "--only", scenario, bug=bug)

    assert results[scenario]["verdict"] == "fail", run.stdout
    assert rule in {violation["rule"] for violation in results[scenario]["violations"]}
    assert run.returncode == 1
