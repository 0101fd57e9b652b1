import json
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from support import need_isolation

HERE = Path(__file__).parent


@pytest.fixture
def offline(tmp_path):
    """Runs a program of clients/ against a new twin, with its `own` variables beneath ours."""
    need_isolation()

    def run(program, client, *arguments, without=(), **own):
        command = [program, str(HERE / "clients" / client), *arguments]
        job = json.dumps({"command": command, "own": own, "without": without})
        done = subprocess.run(
            [sys.executable, HERE / "offline.py", job],
            cwd=tmp_path,
            capture_output=True,
            text=True,
            timeout=180,
            check=False,
        )
        assert done.returncode == 0, done.stderr
        return SimpleNamespace(**json.loads(done.stdout))

    return run


@pytest.fixture
def buys_and_refunds(offline):
    """Each client takes 25.00 and gives 10.00 back, and prints the two statuses that it read."""

    def check(*command, api="Orders v2", **own):
        seen = offline(*command, **own)
        assert seen.code == 0, seen.errors
        assert seen.ledger == [[api, "settled", "25.00", "10.00"]]
        assert [call for call in seen.calls if call != "token"] == ["create", "capture", "refund"]
        assert [line.upper() for line in seen.lines] == ["COMPLETED", "COMPLETED"]

    return check
