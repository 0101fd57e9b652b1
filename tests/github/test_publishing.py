"""The comment, the SARIF and the exit code, with a shop that is only scanned."""

import os
import time

import pytest
from github.job import git
from github.stand_in import BOT, TOKEN
from support import club

from tillproof.github import checkout, comment
from tillproof.github.api import Api
from tillproof.github.workflow import Workflow
from tillproof.scan import scan_code

CAPTURE = "paypal.Buttons({ onApprove: (data, actions) => actions.order.capture() });\n"


@pytest.fixture
def job(job):
    job.start({"web/a.js": CAPTURE, "README.md": "A shop"})
    job.push({"web/z.js": CAPTURE})
    return job


def test_with_no_shop_file_it_scans_and_says_so(job, github):
    outcome = job.run(path="web")
    assert (outcome.code, outcome.outputs["findings"], outcome.outputs["json"]) == (1, "2", "")
    assert "there is no tillproof.toml" in github.comment
    assert github.comment.index("`web/z.js:1` (changed)") < github.comment.index("`web/a.js:1` |")
    [run] = github.uploads[0]["sarif"]["runs"]
    places = [r["locations"][0]["physicalLocation"]["artifactLocation"] for r in run["results"]]
    assert {place["uri"] for place in places} == {"web/a.js", "web/z.js"}
    assert run["automationDetails"] == {"id": "tillproof/web/"}
    assert all("primaryLocationLineHash" in r["partialFingerprints"] for r in run["results"])


def test_removing_the_shop_file_is_no_pass(job, github):
    github.files = [{"filename": "web/tillproof.toml", "status": "removed"}]
    assert job.run(fail_on="inconclusive").code == 3
    assert "removes tillproof.toml" in github.comment


@pytest.mark.long
def test_a_baseline_and_fail_on_soften_it(job, github):
    softened = job.run(fail_on="bugs, warnings")
    assert (softened.code, softened.outputs["verdict"]) == (0, "fail")
    scan_code(job.workspace, write_baseline=job.workspace / "known.json")
    assert job.run(baseline="known.json").outputs["verdict"] == "pass"
    assert "No new findings" in github.comment
    assert github.uploads[-1]["sarif"]["runs"][0]["results"] == []


def test_a_push_that_touches_nothing_corrects_a_comment_and_makes_none(job, github):
    job.run()
    job.push({"web/z.js": None, "README.md": "A fine shop"})
    outcome = job.run()
    assert (outcome.code, outcome.outputs["verdict"]) == (0, "skipped")
    assert "no checkout code is touched" in github.comment
    github.comments.clear()
    assert (job.run().code, github.comments) == (0, [])
    assert job.run(always="true").code == job.run(paths="*.md").code == 1


@pytest.mark.parametrize("how", [{"stop": "install", "shell": True}, {"stop": "report"}])
def test_a_run_that_breaks_withdraws_the_earlier_verdict(job, github, how):
    job.run(path="web", matrix={"node": 20})
    outcome = job.run(path="web", matrix={"node": 20}, **how)
    assert outcome.outputs["verdict"] == "inconclusive"
    assert f"commit `{job.head[:10]}` has no verdict" in github.comment


@pytest.mark.long
def test_bad_inputs_are_named(job, github):
    mistakes = {
        "always": ("yes", "true or false"),
        "fail_on": ("bug", "Did you mean bugs"),
        "path": ("../origin", "The input path"),
        "shop_file": ("gone.toml", "gone.toml"),
        "arguments": ("'", "The input arguments"),
        "baseline": ("gone.json", "gone.json"),
        "token": (f"{TOKEN}\nx", "The input token"),
    }
    for name, (given, said) in mistakes.items():
        outcome = job.run(**{name: given})
        assert (outcome.code, said in outcome.commands[0]) == (2, True), name
    assert github.comments == []


@pytest.mark.long
def test_several_shops_are_not_chosen_among(job):
    job.push({"a/tillproof.toml": "", "b/tillproof.toml": ""})
    assert "2 shop files, in folders such as a, b" in job.run().commands[0]
    assert job.run(prove="false").code == 1


@pytest.mark.long
def test_each_key_has_its_comment_and_its_category(job, github):
    for more in ({"matrix": {"node": 20}}, {"matrix": {"node": 22}}, {"matrix": {"node": 20}}):
        job.run(**more)
    job.run(path="./web/", matrix={"shop": "web"})
    job.run(key="web")
    assert len(github.comments) == 3
    assert len({u["sarif"]["runs"][0]["automationDetails"]["id"] for u in github.uploads}) == 3


def test_a_read_only_token_warns_and_keeps_the_verdict(job, github):
    github.read_only = True
    outcome = job.run()
    assert (outcome.code, "2 scan errors" in outcome.summary) == (1, True)
    said = "\n".join(outcome.commands)
    assert "pull-requests: write" in said
    assert "security-events: write" in said
    assert "::error file=web/z.js,line=1" in said


@pytest.mark.long
def test_sarif_that_github_cannot_process_is_told(job, github):
    github.processing = {"processing_status": "failed", "errors": ["too many rules"]}
    assert "could not process the SARIF: too many rules" in job.run().commands[0]


@pytest.mark.parametrize("event", ["push", "merge_group"])
def test_other_events_always_run_and_never_comment(job, github, event):
    assert job.run(event).code == 1
    assert {request.split()[1].split("/")[0] for request in github.requests} == {"code-scanning"}
    assert github.uploads[0]["ref"] == "refs/heads/main"


def test_the_sarif_belongs_to_the_commit_that_is_checked_out(job, github):
    job.check_out(job.head)
    job.run()
    assert [(u["ref"], u["commit_sha"]) for u in github.uploads] == [("refs/pull/7/head", job.head)]
    job.check_out(job.base)
    job.run("pull_request_target")
    assert len(github.uploads) == 1
    assert "is not this pull request's code" in github.comment


def test_it_runs_when_the_changes_are_on_a_late_page_or_not_all_known(job, github):
    pages = [{"filename": f"{n}.md", "status": "added"} for n in range(3001)]
    github.files = pages[:250] + github.files
    assert "Ran because web/z.js" in job.run().summary
    github.files = pages
    assert "lists only 3,000" in job.run().summary
    github.fail("files", 404)
    assert "could not be listed" in job.run().summary


def test_a_files_name_commands_nothing(job, github):
    github.files = [{"filename": "cart\n::error::x ##[error]y.js", "status": "added"}]
    outcome = job.run()
    assert "##[" not in outcome.log
    assert len(outcome.commands) == 1


@pytest.mark.long
def test_a_token_left_in_the_checkout_is_pointed_out(job):
    club(job.workspace)
    git(job.workspace, "config", "http.https://git.example.com/.extraheader", "AUTHORIZATION: x")
    assert "persist-credentials: false" in job.run(stop="prove").commands[0]


@pytest.fixture
def publish(github):
    def publish(words, head="new"):
        variables = {
            "INPUT_TOKEN": TOKEN,
            "GITHUB_API_URL": github.url,
            "GITHUB_REPOSITORY": "acme/shop",
        }
        workflow = Workflow(variables, {"pull_request": {"number": 7, "head": {"sha": head}}})
        waits = []
        comment.publish(Api(workflow, waits.append), workflow, words, only_to_correct=False)
        return waits

    github.head = "new"
    return publish


@pytest.mark.parametrize("login", [BOT, "release-app[bot]", "maria"])
def test_it_edits_its_own_comment_on_any_page_and_no_other(github, publish, login):
    github.login = login
    publish("first")
    marked = github.comments.pop()["body"]
    for _ in range(150):
        github.add_comment(marked, "someone")
    github.add_comment(f"Quoted: {marked}", login)
    publish("second")
    publish("third")
    assert [each["body"].split("\n")[-1] for each in github.comments] == ["first"] * 151 + ["third"]


def test_an_older_commits_late_run_leaves_the_comment(github, publish):
    publish("newer")
    publish("older", head="old")
    assert github.comment.endswith("newer")


def test_a_lost_answer_makes_no_second_comment(github, publish):
    github.fail("POST issues", 502, after_the_work=True)
    assert publish("once") == [1]
    assert github.comment.endswith("once")


def test_it_waits_as_long_as_a_rate_limit_asks(github, publish):
    spent = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(int(time.time()) + 100)}
    github.fail("comments", 429, headers={"Retry-After": "7"})
    github.fail("comments", 403, "You have exceeded a secondary rate limit")
    github.fail("comments", 403, headers=spent)
    assert publish("at last") == [7, 60, pytest.approx(80, abs=21)]
    assert github.comment.endswith("at last")


def test_it_gives_up_on_a_long_limit_or_a_lasting_fault(github, publish, capsys):
    github.fail("comments", 429, headers={"Retry-After": "3000"})
    assert publish("never") == []
    for _ in range(4):
        github.fail("comments", 500, f"Echo of {TOKEN}")
    assert publish("never") == [1, 2, 4]
    printed = capsys.readouterr().out
    assert (printed.count("::warning"), TOKEN in printed, github.comments) == (2, False, [])


def test_a_git_that_hangs_is_stopped_and_gives_no_verdict(job, monkeypatch):
    monkeypatch.setattr(checkout, "_TIMEOUT_S", 0.2)
    (head := job.workspace / ".git/HEAD").unlink()
    os.mkfifo(head)  # Git waits for its writer, as it would for a dead mount.
    outcome = job.run(fail_on="never")
    assert (outcome.code, outcome.outputs["verdict"]) == (3, "inconclusive")
    assert "git rev-parse did not end within 0.2 s" in outcome.log
