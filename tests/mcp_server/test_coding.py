"""The work behind the tools, without the protocol."""

import os
import sys
from pathlib import Path

import pytest
from runs import failure, run
from support import club
from typer.testing import CliRunner

from tillproof.cli import app
from tillproof.core.errors import InputError
from tillproof.core.results import Problem, Result
from tillproof.mcp.coding.explaining import explained
from tillproof.mcp.coding.proof_answer import answer_for
from tillproof.mcp.coding.proving import Proving
from tillproof.mcp.coding.root import checked_root


def result(verdict, name="some"):
    return Result(scenario=name, title="", verdict=verdict, reason=f"Because {name}.")


def save(home, *runs):
    for age, each in enumerate(runs):
        (folder := home / "runs" / each.id).mkdir(parents=True)
        (folder / "run.json").write_text(each.model_dump_json())
        os.utime(folder / "run.json", (age, age))


@pytest.mark.parametrize(
    ("verdicts", "stopped", "outcome"),
    [
        (["pass", "skipped"], False, "pass"),
        (["pass", "inconclusive"], False, "inconclusive"),
        (["skipped"], False, "inconclusive"),
        (["pass"], True, "stopped"),
    ],
)
def test_only_a_whole_pass_is_called_one(verdicts, stopped, outcome):
    problem = Problem(message="It died.") if stopped else None
    assert answer_for(run(*map(result, verdicts), problem=problem)).outcome == outcome


def test_a_failure_counts_though_the_run_stopped_and_long_lists_are_cut():
    unsure = (result("inconclusive", f"s{n}") for n in range(18))
    answer = answer_for(run(failure("one"), *unsure, problem=Problem(message="It died.")))
    assert (answer.outcome, answer.stopped.message) == ("fail", "It died.")
    assert (answer.counts.inconclusive, len(answer.inconclusive), answer.left_off) == (18, 15, 3)


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        (('start = "{python} app.py"', 'url = "http://localhost:9"'), "only a shop that it starts"),
        (("sqlite:///{data}/club.db", "postgresql://db.invalid/club"), "no shop elsewhere"),
    ],
)
def test_only_a_shop_that_is_started_here_is_proved(tmp_path, monkeypatch, edit, said):
    monkeypatch.chdir(club(tmp_path, edit).parent)
    with pytest.raises(InputError, match=said):
        Proving(Path(), (), None, 0, ())(print)


def test_a_shop_file_that_is_a_link_out_of_the_root_is_refused(tmp_path, monkeypatch):
    (root := tmp_path / "root").mkdir()
    (root / "tillproof.toml").symlink_to(club(tmp_path / "outside"))
    monkeypatch.chdir(root)
    with pytest.raises(InputError, match="leads outside"):
        Proving(Path(), (), None, 0, ())(print)


def test_a_root_is_a_folder_and_by_default_not_the_whole_disk(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="There is no folder"):
        checked_root(tmp_path / "missing")
    monkeypatch.chdir("/")
    with pytest.raises(InputError, match="would confine nothing"):
        checked_root(None)


def test_a_scenario_is_looked_for_in_the_latest_run_or_the_one_named(tmp_path):
    save(tmp_path, run(failure("two-tabs"), id="older"), run(result("pass"), id="newer"))
    assert explained(tmp_path, "", None).run == "newer"
    assert explained(tmp_path, "older", None).run == "older"
    assert "Verdict: fail" in explained(tmp_path, "two-tabs", "older").text
    unplayed = explained(tmp_path, "two-tabs", None).text
    assert "steps = [" in unplayed
    assert "Run newer did not play it." in unplayed
    with pytest.raises(InputError, match="The latest is newer"):
        explained(tmp_path, "two-tabs", "../runs/older")
    with pytest.raises(InputError, match="Did you mean two-tabs"):
        explained(tmp_path, "two-tab", None)


def test_an_older_run_never_stands_in_for_a_damaged_one(tmp_path):
    with pytest.raises(InputError, match="No run is saved"):
        explained(tmp_path, "", None)
    save(tmp_path, run(result("pass"), id="older"), run(id="newer"))
    (tmp_path / "runs/newer/run.json").write_text("{")
    with pytest.raises(InputError, match="is damaged"):
        explained(tmp_path, "", None)
    assert "One purchase makes one charge" in explained(tmp_path, "once", None).text


@pytest.mark.parametrize(
    ("name", "kinds"),
    [("amount-unchecked", ["Cause", "Scan rule"]), ("token-expired", ["Scenario", "Cause"])],
)
def test_a_name_with_two_meanings_gets_both(tmp_path, name, kinds):
    text = explained(tmp_path, name, None).text
    assert [kind for kind in kinds if f"{kind} {name}" in text] == kinds
    assert "{provider}" not in text


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    done = CliRunner().invoke(app, ["mcp"])
    assert (done.exit_code, done.stdout) == (2, "")
    assert 'pip install ".[mcp]"' in done.stderr
