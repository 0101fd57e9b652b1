"""A pull request in a real repository, and a runner for the steps of action.yml."""

import io
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import chdir, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import yaml
from github.stand_in import TOKEN
from support import ROOT

from tillproof.github.__main__ import main

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
_STATUSES = {"A": "added", "M": "modified", "D": "removed", "R": "renamed"}


def git(folder, *arguments):
    command = ["git", "-c", "user.name=t", "-c", "user.email=t@example.com", *map(str, arguments)]
    env = {**os.environ, "GIT_CONFIG_GLOBAL": os.devnull}
    return subprocess.check_output(command, cwd=folder, env=env, text=True).strip()


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).unlink() if content is None else (folder / name).write_text(content)


@dataclass
class Outcome:
    code: int
    log: str
    outputs: dict
    summary: str

    @property
    def commands(self):
        """The lines that the runner would obey."""
        obeyed = re.sub(r"(?ms)^::stop-commands::(\w+)$.*?^::\1::$", "", self.log)
        return [line for line in obeyed.splitlines() if re.search(r"^\s*::|##\[", line)]


class Job:
    def __init__(self, folder, github):
        self.folder, self.github = folder, github
        self.origin, self.workspace = folder / "origin", folder / "workspace"
        git(folder, "init", "-q", "-b", "main", self.origin)

    def commit(self, files):
        write(self.origin, files)
        git(self.origin, "add", "-A")
        git(self.origin, "commit", "-q", "--allow-empty", "-m", "Change")
        return git(self.origin, "rev-parse", "HEAD")

    def start(self, files=None):
        self.base = self.sha = self.commit(files or {})

    def push(self, files):
        """Adds a commit to the pull request, and checks out its merge with no history."""
        self.head = self.github.head = self.commit(files)
        parents = ("-p", self.base, "-p", self.head)
        self.sha = git(self.origin, "commit-tree", "HEAD^{tree}", *parents, "-m", "Merge")
        self.check_out(self.sha)
        self.github.files = []
        for line in git(self.origin, "diff", "--name-status", self.base, "HEAD").splitlines():
            status, *names = line.split("\t")
            diff = git(self.origin, "diff", self.base, "HEAD", "--", *names)
            file = {"filename": names[-1], "status": _STATUSES[status[0]]}
            more = {"previous_filename": names[0]} if names[1:] else {}
            self.github.files.append(file | more | {"patch": diff.partition("\n@@")[2]})

    def check_out(self, commit):
        shutil.rmtree(self.workspace, ignore_errors=True)
        git(self.origin, "branch", "-f", "wanted", commit)
        git(self.folder, "clone", "-q", "--depth=1", "-bwanted", self.origin.as_uri(), "workspace")

    def run(self, event="pull_request", *, shell=False, env=None, matrix=None, stop=None, **inputs):
        """`stop` names a step that is killed. Without `shell`, steps run in this process."""
        values = {f"inputs.{n}": each.get("default", "") for n, each in ACTION["inputs"].items()}
        assert {f"inputs.{n.replace('_', '-')}" for n in inputs} <= values.keys()
        values |= {f"inputs.{n.replace('_', '-')}": given for n, given in inputs.items()}
        values |= {"inputs.token": inputs.get("token", TOKEN), "toJSON(matrix)": json.dumps(matrix)}
        values["steps.python.outputs.python-path"] = sys.executable
        temp = Path(tempfile.mkdtemp(dir=self.folder))
        variables, code, log = self._variables(event, temp) | (env or {}), 0, ""
        for step in ACTION["runs"]["steps"][1:]:
            condition = step.get("if", "true")
            if (code and "always()" not in condition) or not _evaluate(condition, values):
                continue
            (temp / "output").write_text("")
            if step["id"] == stop:
                code = code or 137
            elif step["id"] == "install":
                values["steps.install.outputs.python"] = sys.executable
            else:
                own = {name: _filled(value, values) for name, value in step["env"].items()}
                ended, printed = self._step(step, variables | own, shell or step["id"] == "prove")
                code, log = code or ended, log + printed
            written = re.findall(r"(?ms)^(\w+)<<(\w+)\n(.*?)\n\2$", (temp / "output").read_text())
            values |= {f"steps.{step['id']}.outputs.{name}": value for name, _, value in written}
        outputs = {name: _filled(each["value"], values) for name, each in ACTION["outputs"].items()}
        assert TOKEN not in log
        assert "Traceback" not in log
        return Outcome(code, log, outputs, (temp / "summary").read_text())

    def _step(self, step, env, shell):
        if shell:
            bash = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
            streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
            done = subprocess.run(bash, cwd=self.workspace, env=env, check=False, **streams)
            return done.returncode, done.stdout
        with (
            patch.dict(os.environ, env, clear=True),
            chdir(self.workspace),
            redirect_stdout(io.StringIO()) as printed,
        ):
            return main([step["run"].split()[-1]]), printed.getvalue()

    def _variables(self, event, temp):
        payload, sha, ref = {}, self.sha, "refs/heads/main"
        if event.startswith("pull_request"):
            pull = {
                "number": 7,
                "head": {"sha": self.head},
                "changed_files": len(self.github.files),
            }
            payload = {"pull_request": pull}
            sha, ref = (sha, "refs/pull/7/merge") if event == "pull_request" else (self.base, ref)
        write(temp, {"event.json": json.dumps(payload), "summary": ""})
        return {
            **{name: os.environ[name] for name in ("PATH", "HOME", "TILLPROOF_NO_STORE")},
            "RUNNER_TEMP": str(temp),
            "RUNNER_ENVIRONMENT": "self-hosted",
            "GITHUB_ACTION_PATH": str(ROOT),
            "GITHUB_API_URL": self.github.url,
            "GITHUB_EVENT_NAME": event,
            "GITHUB_EVENT_PATH": str(temp / "event.json"),
            "GITHUB_OUTPUT": str(temp / "output"),
            "GITHUB_REF": ref,
            "GITHUB_REPOSITORY": "acme/shop",
            "GITHUB_RUN_ID": "41",
            "GITHUB_SERVER_URL": "https://git.example.com",
            "GITHUB_SHA": sha,
            "GITHUB_STEP_SUMMARY": str(temp / "summary"),
            "GITHUB_WORKFLOW_REF": f"acme/shop/.github/workflows/tillproof.yml@{ref}",
            "GITHUB_WORKSPACE": str(self.workspace),
        }


def _filled(template, values):
    return re.sub(r"\$\{\{ (.*?) \}\}", lambda found: _evaluate(found[1], values), template)


def _evaluate(expression, values):
    if " || " in expression:
        return next(filter(None, (_evaluate(e, values) for e in expression.split(" || "))), "")
    if " && " in expression:
        return all(_evaluate(each, values) for each in expression.split(" && "))
    if found := re.fullmatch("(.*) ([=!])= (.*)", expression):
        return (_evaluate(found[1], values) == _evaluate(found[3], values)) == (found[2] == "=")
    if expression in ("true", "always()") or expression.startswith("'"):
        return expression.strip("'")
    return values.get(expression, "") if expression.startswith("steps.") else values[expression]
