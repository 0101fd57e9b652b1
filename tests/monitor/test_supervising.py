"""An errand's process, and all that it starts, ends with the errand."""

import subprocess
import sys
import threading
from decimal import Decimal

import psutil
from monitor.watching import URL

from tillproof.monitor.errand import Errand
from tillproof.monitor.supervising import run_errand

ERRAND = Errand(stage="check", url=URL, limit_s=1, allowed_usd=Decimal("0.5"))


def is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_hung_errand_is_killed_with_what_it_has_detached(tmp_path):
    script = f"(setsid sleep 300 & echo $! $TMPDIR > {tmp_path}/left); sleep 300"
    outcome = run_errand(ERRAND, threading.Event(), ["sh", "-c", script])
    assert outcome.error == "The browser did not finish within 1s, and was killed."
    assert (outcome.report, outcome.at_risk_usd) == (None, Decimal("0.5"))
    pid, folder = (tmp_path / "left").read_text().split()
    assert not is_alive(int(pid))
    assert subprocess.run(["test", "-e", folder], check=False).returncode == 1


def test_a_crash_is_our_error_and_tells_no_secret(monkeypatch):
    monkeypatch.setenv("SHOP_SECRET", "open-sesame")
    crash = [sys.executable, "-c", "import os; raise KeyError(os.environ['SHOP_SECRET'])"]
    outcome = run_errand(ERRAND.model_copy(update={"limit_s": 60}), threading.Event(), crash)
    assert outcome.error.endswith("exited with code 1. KeyError: '[redacted]'")
