"""The action's and Docker's files, as far as they can be checked with no runner or engine."""

import json
import os
import re
import shutil
import subprocess

import pytest
import yaml
from support import ROOT, missing, need
from typer.main import get_command

from tillproof.cli import app
from tillproof.compose.project import find_program
from tillproof.core.errors import HarnessError

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
EXAMPLE = (ROOT / "examples/github/tillproof.yml").read_text()
DOCKERFILE = (ROOT / "Dockerfile").read_text()
SCRIPTS = [step for step in ACTION["runs"]["steps"] if "run" in step]
SECRETS = {"POSTGRES_PASSWORD": "p" * 24, "TILLPROOF_TOKEN": "t" * 24}


def run(*command, **more):
    done = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False, **more)
    return done.returncode, done.stdout + done.stderr


def actionlint(folder, workflow):
    need("actionlint", "git")
    run("git", "init", folder)
    shutil.copy(ROOT / "action.yml", folder)
    (folder / ".github/workflows").mkdir(parents=True, exist_ok=True)
    (folder / ".github/workflows/check.yml").write_text(workflow)
    return run("actionlint", cwd=folder)


def test_the_example_passes_actionlint_and_fits_the_action(tmp_path):
    assert actionlint(tmp_path, EXAMPLE) == (0, "")
    every = "".join(f"\n          {name}: x" for name in ACTION["inputs"])
    local = EXAMPLE.replace("OWNER/tillproof@REF", f"./\n        with:{every}")
    assert actionlint(tmp_path, local) == (0, "")
    code, said = actionlint(tmp_path, local.replace("always:", "ever:").replace(".html", ".page"))
    assert code == 1
    assert 'input "ever" is not defined' in said
    assert 'property "page" is not defined' in said


def test_the_actions_own_steps_pass_actionlint(tmp_path):
    """It reads the steps of workflows only, so they are put into one."""
    need("shellcheck")
    job = {
        "runs-on": "ubuntu-24.04",
        "strategy": {"matrix": {"shop": ["a"]}},
        "outputs": {name: each["value"] for name, each in ACTION["outputs"].items()},
        "steps": ACTION["runs"]["steps"],
    }
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    workflow = yaml.safe_dump({"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"a": job}})
    assert actionlint(tmp_path, workflow) == (0, "")


def test_no_expression_is_part_of_a_script_and_the_proof_has_no_token():
    assert [step["id"] for step in SCRIPTS if "${{" in step["run"]] == []
    holders = [step["id"] for step in SCRIPTS if "token" in str(step["env"])]
    assert holders == ["plan", "report", "retract"]


def test_every_input_is_used_and_the_manual_names_every_input_and_output():
    used = set(re.findall(r"inputs\.([\w-]+)", str(ACTION["runs"])))
    assert used == ACTION["inputs"].keys()
    named = set(re.findall(r"`([\w-]+)`", (ROOT / "docs/github-action.md").read_text()))
    assert {*ACTION["inputs"], *ACTION["outputs"]} - named == set()


@pytest.mark.long  # CI does not install hadolint.
def test_the_dockerfile_passes_hadolint():
    need("hadolint")
    assert run("hadolint", ROOT / "Dockerfile") == (0, "")


def test_the_build_gets_what_it_copies_and_nothing_else():
    copied = {n for line in re.findall("^COPY (.*)", DOCKERFILE, re.M) for n in line.split()[:-1]}
    assert set(re.findall("^!(.*)", (ROOT / ".dockerignore").read_text(), re.M)) == copied
    assert all((ROOT / name).exists() for name in copied)


def compose(tmp_path, **variables):
    try:
        program = find_program()
    except HarnessError:
        missing("docker compose")
    env = {name: os.environ[name] for name in ("PATH", "HOME")} | variables
    files = ("--file", ROOT / "compose.yaml", "--env-file", os.devnull)
    return run(
        *program, *files, "config", "--format=json", env={**env, "TILLPROOF_SHOPS": tmp_path}
    )


def test_compose_publishes_on_loopback_and_lets_workers_scale(tmp_path):
    code, said = compose(tmp_path, **SECRETS)
    assert code == 0, said
    services = json.loads(said)["services"]
    ports = [(n, port["host_ip"]) for n, each in services.items() for port in each.get("ports", ())]
    assert ports == [("dashboard", "127.0.0.1")]
    worker, dashboard = services["worker"], services["dashboard"]
    assert "container_name" not in worker
    assert worker["volumes"] == dashboard["volumes"]
    assert SECRETS["TILLPROOF_TOKEN"] not in str(worker)
    assert SECRETS["POSTGRES_PASSWORD"] in worker["environment"]["TILLPROOF_DATABASE_URL"]


@pytest.mark.parametrize("secret", SECRETS)
def test_compose_has_no_default_for_a_secret(tmp_path, secret):
    code, said = compose(tmp_path, **SECRETS | {secret: ""})
    assert code != 0
    assert f"required variable {secret}" in said


def test_the_containers_commands_are_ones_that_tillproof_takes():
    services = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]
    default = json.loads(re.findall("^CMD (.*)", DOCKERFILE, re.M)[0])
    commands = get_command(app).commands
    for name, *flags in (default, services["dashboard"]["command"], services["worker"]["command"]):
        assert commands[name].make_context(name, flags).args == []
