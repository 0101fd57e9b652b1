"""The sandbox buyer's login, which the twin's pages lack."""

import sys
from pathlib import Path


def test_the_buyer_logs_in_or_gives_up_in_time(offline):
    run = offline(
        "right", "wrong", program=(sys.executable, str(Path(__file__).with_name("login.py")))
    )
    approved, refused = run.output.splitlines()
    assert approved == "PAYER7"
    assert refused.startswith("The sandbox buyer could not approve within 2 s")
