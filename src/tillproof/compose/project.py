"""The user's compose project, as Docker Compose itself resolves it."""

import json
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tillproof.core.errors import HarnessError, InputError

Json = dict[str, Any]

_STEMS = ("compose", "docker-compose")
_SUFFIXES = (".yaml", ".yml")
_TIMEOUT_S = 120


def find_files(given: Path) -> list[Path]:
    """A file by itself, or what Compose would read in a folder: its file and its override."""
    if given.is_file():
        return [given]
    if not given.is_dir():
        raise InputError(f"There is no file {given}.", "Name a compose file, or its folder.")

    def first(infix: str) -> list[Path]:
        paths = (given / f"{stem}{infix}{suffix}" for stem in _STEMS for suffix in _SUFFIXES)
        return [path for path in paths if path.is_file()][:1]

    if not first(""):
        raise InputError(f"{given.absolute()} has no compose file.", "Name one.")
    return first("") + first(".override")


def find_program() -> list[str]:
    if shutil.which("docker") and _run(["docker", "compose", "version"]).returncode == 0:
        return ["docker", "compose"]
    if shutil.which("docker-compose"):
        return ["docker-compose"]
    raise HarnessError("Docker Compose is not installed.", "Install version 2.24.4 or later.")


def command_for(program: Sequence[str], files: Sequence[Path]) -> list[str]:
    return [*program, *(word for file in files for word in ("-f", str(file)))]


def read_services(program: Sequence[str], files: Sequence[Path]) -> dict[str, Json]:
    """In their long form, with variables filled in and each `$` doubled. No engine is needed."""
    command = [*command_for(program, files), "--profile", "*", "config", "--format", "json"]
    done = _run(command)
    if done.returncode != 0:
        hint = "Mend the file, or install Compose 2.24.4 or later."
        raise InputError(f"Docker Compose cannot read {files[-1]}.", hint, done.stderr.strip())
    return dict(json.loads(done.stdout).get("services", {}))


def _run(command: Sequence[str]) -> "subprocess.CompletedProcess[str]":
    try:
        return subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_TIMEOUT_S,
            check=False,
        )
    except subprocess.TimeoutExpired:
        message = f"Docker Compose gave no answer in {_TIMEOUT_S} s."
        raise HarnessError(message, f"See why by running: {shlex.join(command)}") from None
