"""The steps of action.yml, with a real shop."""

import json
import re
import sys
from pathlib import Path

import pytest
from github.stand_in import TOKEN
from support import ROOT, club, copy_shop, quirk

from tillproof.github import machine

APP = (ROOT / "tests/club/app.py").read_text()
CARELESS = APP.replace('"PENDING": "held"', '"PENDING": "paid"')
UNSCANNED = {"exclude": "app.py"}  # Its scan is most of what these tests would cost.
PLAIN = "--only plain-purchase"


def open_pull_request(job, *edits, append="", app=APP + "\n"):
    club(job.origin / "store", *edits, append=append)
    job.start({"README.md": "A club"})
    job.push({"store/app.py": app})


@pytest.mark.parametrize("shell", [False, pytest.param(True, marks=pytest.mark.long)])
def test_a_failing_push_and_a_mended_one_share_one_comment(job, github, shell):
    # The set-up is the one command that gets the job's variables.
    setup = "[setup]\nrun = [\"sh -c 'env > {folder}/seen'\"]\n"
    open_pull_request(job, append=setup, app=CARELESS)
    inputs = {"path": "store", "arguments": "--only capture-pending", "shell": shell}
    env = {"NPM_LOGIN": f"x:{TOKEN}", "ACTIONS_RUNTIME_TOKEN": "runner", "MIRROR": "kept"}

    failed = job.run(env=env, **inputs)
    assert (failed.code, failed.outputs["verdict"], failed.outputs["bugs"]) == (1, "fail", "1")
    assert github.comment.split("\n", 1)[1] == failed.summary
    assert failed.summary.startswith("### tillproof (`store`): failed, with 1 bug proved")
    assert "| The shop's record | PayPal's record |" in failed.summary
    assert "120.00 EUR paid" in failed.summary
    assert job.head[:10] in failed.summary
    assert json.loads(Path(failed.outputs["json"]).read_text())["summary"]["bugs"] == 1
    assert all(Path(failed.outputs[name]).stat().st_size for name in ("html", "junit", "sarif"))
    seen = (job.workspace / "store/seen").read_text()
    assert "MIRROR=kept" in seen
    assert [w for w in (TOKEN, "ACTIONS_RUNTIME_TOKEN", "GITHUB_OUTPUT") if w in seen] == []

    job.push({"store/app.py": APP + "\n"})
    mended = job.run(**inputs)
    assert (mended.code, mended.outputs["verdict"]) == (0, "pass")
    assert len(github.comments) == 1
    assert "passed, with no bugs" in github.comment
    assert job.head[:10] in github.comment
    last = github.uploads[-1]
    assert (last["ref"], last["commit_sha"]) == ("refs/pull/7/merge", job.sha)


@pytest.mark.long
def test_scan_warnings_fail_only_those_who_ask(job, github):
    open_pull_request(job)
    assert job.run(prove="false").code == 0
    assert re.search(r"scanned only, and found \d+ scan warning", github.comment)
    outcome = job.run(prove="false", fail_on="warnings")
    assert (outcome.code, outcome.outputs["verdict"]) == (1, "fail")


def test_pull_request_target_runs_none_of_the_shops_code(job, github):
    open_pull_request(job, append='[setup]\nrun = ["touch ran"]\n')
    outcome = job.run("pull_request_target", **UNSCANNED)
    assert (outcome.code, outcome.outputs["verdict"]) == (3, "inconclusive")
    assert "could take this repository's secrets" in github.comment
    assert not (job.workspace / "store/ran").exists()
    assert github.uploads[0]["ref"] == "refs/pull/7/merge"


@pytest.mark.long
def test_pull_request_target_proves_for_one_who_insists(job):
    open_pull_request(job)
    outcome = job.run("pull_request_target", allow_untrusted="true", arguments=PLAIN)
    assert (outcome.code, bool(outcome.outputs["json"])) == (0, True)


@pytest.mark.long
def test_a_mistake_in_the_shop_file_is_told_and_never_softened(job, github):
    open_pull_request(job, ("currency =", "curency ="))
    assert job.run(fail_on="never", **UNSCANNED).code == 2
    assert "could not tell" in github.comment
    assert "curency" in github.comment


def test_a_proof_that_is_killed_is_no_pass(job, github):
    open_pull_request(job)
    assert job.run(stop="prove", **UNSCANNED).outputs["verdict"] == "inconclusive"
    assert "ran out of time" in github.comment


@pytest.mark.long
def test_what_a_dying_shop_prints_commands_nothing(job, github):
    dying = 'print("::error::forged ##[error]forged\\n```\\n@team"); raise SystemExit(1)\n'
    open_pull_request(job, app=dying)
    outcome = job.run(arguments=PLAIN)
    assert (outcome.code, "forged" in outcome.log) == (3, True)
    assert [line for line in outcome.commands if "forged" in line] == []
    assert "````text\n" in github.comment


@pytest.mark.long
def test_a_shop_that_needs_a_browser_is_proved(job, github):
    copy_shop("boutique", job.origin)
    job.start()
    job.push({"cart.css": ""})
    assert job.run(arguments=PLAIN, fail_on="bugs inconclusive").code == 0
    assert "1 passed" in github.comment


@pytest.mark.long
def test_a_wrong_flag_is_bad_input(job, github):
    open_pull_request(job)
    assert job.run(arguments="--stricct", fail_on="never").code == 2
    assert "--stricct" in github.comment


@pytest.mark.long
def test_known_bugs_pass_and_are_shown(job, github):
    known = '[[known]]\nscenario = "capture-pending*"\nreason = "Ticket #4"\n'
    open_pull_request(job, append=known, app=CARELESS)
    assert job.run(arguments="--only capture-pending").code == 0
    assert "passed, with no new bugs" in github.comment
    assert "Ticket `#4`" in github.comment


@pytest.mark.long
def test_an_inconclusive_proof_can_be_softened(job, github):
    open_pull_request(job, quirk("asks-for-tax"))
    assert job.run(arguments=PLAIN).code == 3
    outcome = job.run(arguments=PLAIN, fail_on="bugs")
    assert (outcome.code, outcome.outputs["verdict"]) == (0, "inconclusive")
    assert "tax.example.com" in github.comment


@pytest.mark.parametrize(
    ("is_hosted", "setting", "values"), [(True, "1", "01"), (True, "0", ""), (False, "1", "")]
)
def test_namespaces_are_allowed_only_on_githubs_machines_and_only_meanwhile(
    monkeypatch, tmp_path, is_hosted, setting, values
):
    ran, file = [], tmp_path / machine.RESTRICTION.name
    file.write_text(f"{setting}\n")
    monkeypatch.setattr(machine, "RESTRICTION", file)
    monkeypatch.setattr(machine, "_ran", lambda command, _: ran.append(command[-1]) or True)
    with machine.namespaces_allowed(is_hosted, {}):
        assert len(ran) == len(values) / 2
    assert ran == [f"kernel.apparmor_restrict_unprivileged_userns={value}" for value in values]


@pytest.mark.parametrize("found", ["/usr/bin/google-chrome", None])
def test_chromium_is_installed_only_where_there_is_none(monkeypatch, found):
    ran = []
    monkeypatch.setattr("tillproof.browser.chromium.find_chromium", lambda: found)
    monkeypatch.setattr(machine, "_ran", lambda command, _: ran.append(command))
    machine.provide_chromium(False, {})
    install = [sys.executable, "-I", "-m", "playwright", "install", "--only-shell", "chromium"]
    assert ran == ([] if found else [install])
