import re
import subprocess
import sys

import pytest
from support import ROOT, club

import tillproof


def test_every_exported_name_exists_and_is_documented():
    manual = (ROOT / "docs/python.md").read_text("utf-8")
    assert sorted(tillproof._HOMES) == tillproof.__all__
    for name in tillproof.__all__:
        assert getattr(tillproof, name).__name__ == name
        assert f"`{name}" in manual
    assert not hasattr(tillproof, "Twni")
    members = [name for name in dir(tillproof.Twin) if not name.startswith("_")]
    assert [name for name in members if f"`{name}" not in manual] == []


def test_the_manuals_example_runs(tmp_path):
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"), re.S)
    assert subprocess.check_output([sys.executable, "-c", example[1]], text=True) == "settled\n"


def test_the_environment_builds_on_the_callers(twin, monkeypatch):
    monkeypatch.setenv("PAYPAL_SECRET", "a real one")
    monkeypatch.setenv("PYTHONPATH", "mine")
    env = twin.environment()
    assert (env["PAYPAL_SECRET"], env["HTTPS_PROXY"]) == (twin.secret, twin.url)
    assert env["PYTHONPATH"].endswith("mine") and "PATH" in env
    assert "PATH" not in twin.environment({})


def test_mistakes_raise(twin, client):
    with pytest.raises(LookupError, match="NOBODY"):
        twin.approve("NOBODY")
    with pytest.raises(ValueError, match="Decimal"):
        twin.refund(client.buy(), 0.5)


def test_a_shop_is_proved_from_python(tmp_path, monkeypatch):
    monkeypatch.setenv("TILLPROOF_HOME", str(tmp_path / "home"))
    with pytest.raises(tillproof.TillproofError, match="no shop file"):
        tillproof.prove(str(tmp_path))
    run = tillproof.prove(tillproof.load_shop(str(club(tmp_path))), only="plain-purchase", seed=4)
    assert (run.seed, [result.verdict for result in run.results]) == (4, [tillproof.Verdict.PASS])
