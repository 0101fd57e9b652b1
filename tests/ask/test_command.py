"""`tillproof ask`."""

import json
import sys

import pytest
from ask.stored import CARELESS, careless
from model_servers import ModelServer, Say, call
from support import tillproof
from typer.testing import CliRunner

from tillproof.cli import app

EXTRAS = "anthropic apprise dbos fastapi mcp openai playwright psycopg pydantic_ai".split()  # noqa: SIM905


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("TILLPROOF_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def saved(home):
    """A run that is in no store."""
    (folder := home / "runs" / CARELESS).mkdir(parents=True)
    (folder / "run.json").write_text(careless().model_dump_json(), encoding="utf-8")
    (folder / "failures.json").touch()


def ask(*arguments):
    return CliRunner().invoke(app, ["ask", *map(str, arguments)])


def test_no_store_is_made_where_there_are_no_runs(home):
    done = ask("Why?")
    assert (done.exit_code, "There are no runs" in done.output) == (2, True)
    assert not home.exists()


@pytest.mark.usefixtures("saved")
def test_a_run_in_a_folder_is_asked_about(tmp_path, monkeypatch):
    said = Say(f"[red]Fine[/red]\x1b[2J\nWhat the store says\n[run {CARELESS}]")
    with ModelServer([call("read_run", run=CARELESS), said]) as server:
        server.enter(monkeypatch)
        monkeypatch.setenv("TILLPROOF_MODEL", "openai:scripted")
        plain = ask("why", "cart-grows?", "--model", "none")
        assert (plain.exit_code, server.requests) == (0, [])
        done = ask("Why?", "--json", tmp_path / "answer.json")
    assert "Verdict: fail." in plain.output
    assert "\x1b" not in plain.output + done.output
    assert "  | [red]Fine[/red]" in done.output
    assert done.output.splitlines().count("What the store says") == 1
    assert f"  {CARELESS}  fail  " in done.output
    written = json.loads((tmp_path / "answer.json").read_text(encoding="utf-8"))
    assert (written["model"], written["citations"][0]["outcome"]) == ("openai:scripted", "fail")
    for flags, cause in ((("--run", "x"), "no run 'x'"), (("--max-cost", "x"), "--max-cost")):
        refused = ask(*flags)
        assert (refused.exit_code, cause in refused.output) == (2, True)


@pytest.mark.long
def test_the_core_install_is_enough(database, tmp_path):
    without = f"import sys; sys.modules.update(dict.fromkeys({EXTRAS}))"
    program = (sys.executable, "-c", f"{without}; from tillproof.cli import main; main()")
    env = {"TILLPROOF_DATABASE_URL": f"sqlite:///{database.location.file}"}
    for question, words in (("cart-grows", "Verdict: fail"), ("main street", "Status: down")):
        done = tillproof(tmp_path, "ask", question, "--model", "o3", env=env, program=program)
        assert words in done.output
        assert "needs tillproof's models extra" in done.output
