"""Runs the proof. This step has no token, and what the shop prints commands nothing."""

import re
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from tillproof.core.errors import ExitCode
from tillproof.core.results import Problem
from tillproof.github import machine, runner
from tillproof.github.state import State
from tillproof.github.workflow import Workflow

# The runner's own tokens, and the files through which one step steers the next.
_RUNNERS_OWN = re.compile(
    r"ACTIONS_\w+|(GH|GITHUB)_TOKEN|GITHUB_(ENV|PATH|OUTPUT|STATE|STEP_SUMMARY)|INPUT_STATE"
)


def run(workflow: Workflow) -> ExitCode:
    state = State.read(workflow.input("state"))
    env = {
        name: value
        for name, value in workflow.variables.items()
        if name not in state.withheld and not _RUNNERS_OWN.fullmatch(name)
    }
    if kept := [name for name in state.withheld if name in workflow.variables]:
        runner.say(f"These hold the token, and are kept from the shop: {', '.join(kept)}.")
    env.setdefault("TILLPROOF_HOME", str(Path(env["RUNNER_TEMP"], "tillproof-home")))
    reports = (f"--{flag}={path}" for flag, path in state.proof_files.items())
    command = [sys.executable, "-I", "-m", "tillproof", "prove", *state.arguments, *reports]
    with runner.commands_stopped(), machine.namespaces_allowed(workflow.is_hosted, env):
        if state.needs_browser:
            machine.provide_chromium(workflow.is_hosted, env)
        code, errors = _run(command, env)
        print(errors, end="", flush=True)
    problem = None
    if not state.proof_files["json"].exists():
        kind = ExitCode.BAD_INPUT if code == ExitCode.BAD_INPUT else ExitCode.COULD_NOT_TELL
        problem = Problem(message=f"It ended with code {code}.", output=errors, exit_code=kind)
    state.model_copy(update={"exit_code": code, "problem": problem}).write()
    return ExitCode.OK


def _run(command: list[str], env: dict[str, str]) -> tuple[int, str]:
    # A file and not a pipe, which a process that outlives the proof could hold open.
    with tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(command, env=env, stdin=subprocess.DEVNULL, stderr=errors)
        for stop in (signal.SIGINT, signal.SIGTERM):  # A cancelled proof reports what it has.
            signal.signal(stop, lambda *_: process.terminate())
        code = process.wait()
        errors.seek(0)
        return code, errors.read().decode(errors="replace")
