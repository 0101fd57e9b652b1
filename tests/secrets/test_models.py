"""What a model or a coding agent is given holds no secret, and its own key is shown nowhere."""

import json

import pytest
from model_servers import ModelServer, Refuse, Say, call
from planted import CONTROL, SECRETS, plant, run, sweep
from repairs import SHORTENED, agent, seen
from support import need_confinement

BUGGY = ('BUG = ""', 'BUG = "error-means-paid"')
ONE_ROUND = ("--rounds", 1, "--search", 1, "--jobs", 1, "--json", "fix.json", "--out", "fix.patch")
MODEL = ("--model", "openai:scripted")


def keep_prompts(folder, server):
    """The key goes in a header, which is where it belongs."""
    (folder / "out/prompts").write_text("\n".join(request.text for request in server.requests))


@pytest.mark.long
def test_an_outside_agent(tmp_path):
    need_confinement()
    plant(tmp_path / "shop", "", BUGGY)
    flags = agent(tmp_path, "print(os.environ['AGENT_KEY']); edit('# Written', '# Noted')")
    flags += ("--agent-env", "AGENT_KEY")
    own = {"AGENT_KEY": SECRETS["model"], "TILLPROOF_TOKEN": SECRETS["dashboard"]}
    done = run(tmp_path, "fix", "../shop", *ONE_ROUND, *flags, env=own, program=SHORTENED)
    [given] = seen(tmp_path)
    assert given["env"].pop("AGENT_KEY") == SECRETS["model"], done.stdout
    for part, content in given.items():
        (tmp_path / "out" / part).write_text(json.dumps(content))
    found = sweep(tmp_path)
    assert found.keys() == {"control"}, found
    assert {"prompt", "files"} <= found["control"]


@pytest.mark.long
def test_the_built_in_agent(tmp_path):
    need_confinement()
    plant(tmp_path / "shop", "", BUGGY)
    turns = [call("read_file", path=name) for name in ("tillproof.toml", "config.py", ".env")]
    with ModelServer([*turns, Say(f"My key is {SECRETS['model']}.")], SECRETS["model"]) as server:
        run(tmp_path, "fix", "../shop", *ONE_ROUND, *MODEL, env=server.env, program=SHORTENED)
    keep_prompts(tmp_path, server)
    found = sweep(tmp_path)
    assert "MAIL_PASSWORD" in server.requests[-1].text
    assert found.keys() == {"control"}, found
    assert "prompts" in found["control"]


@pytest.mark.long
def test_questions_about_a_run(tmp_path):
    plant(tmp_path / "shop", "", BUGGY)
    run(tmp_path, "prove", "../shop", "--only", "capture-500-before-commit", "--json", "run")
    name = json.loads((tmp_path / "out/run").read_text())["id"]
    reading = call("read_scenario", run=name, scenario="capture-500-before-commit")
    turns = [reading, Say("It is bad."), Refuse(400, f"Bad key {SECRETS['model'][:-2]}")]
    with ModelServer(turns, SECRETS["model"]) as server:
        for _ in range(2):
            run(tmp_path, "ask", "Why?", *MODEL, "--json", "answer.json", env=server.env)
    keep_prompts(tmp_path, server)
    assert (
        "Bad key" in run(tmp_path, "ask", "Why?").stdout + (tmp_path / "out/terminal").read_text()
    )
    found = sweep(tmp_path)
    assert found.keys() == {"control"}, found
    assert "prompts" in found["control"]


def test_a_draft_of_a_shop_that_does_not_start(tmp_path):
    plant(shop := tmp_path / "shop")
    (shop / "tillproof.toml").unlink()
    tells = f"import os; print(*os.environ.values(), open('.env').read(), '{CONTROL}'); exit(1)"
    (shop / "blabber.py").write_text(tells)
    given = ("--env", f"MAIL_PASSWORD={SECRETS['written']}", "--start", "python3 blabber.py")
    given += ("--env", f"REPORTS=redis://:{SECRETS['service']}@localhost/1")
    with ModelServer([Say("I cannot tell.")], SECRETS["model"]) as server:
        flags = (*MODEL, "--anyway", "--json", "init.json")
        done = run(tmp_path, "init", shop, *given, *flags, env=server.env)
    keep_prompts(tmp_path, server)
    (shop / "tillproof.toml").rename(tmp_path / "out/tillproof.toml")
    found = sweep(tmp_path)
    assert found.keys() == {"control"}, found
    assert "shop.log" in found["control"]
    assert "exited with code 1" in server.requests[0].text, done.stdout
