"""Finds and runs a database's own programs."""

import os
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NoReturn

from tillproof.core.errors import HarnessError

_TIMEOUT_S = 1500


def find_program(*names: str) -> str | None:
    """Distributions keep servers off an ordinary user's PATH."""
    versions = Path("/usr/lib/postgresql").glob("*/bin")
    newest_first = sorted(versions, key=lambda path: path.parent.name.zfill(4), reverse=True)
    beside = [Path(found).resolve().parent for found in [shutil.which("postgres")] if found]
    folders = [*beside, os.environ.get("PATH", os.defpath), *newest_first, "/usr/sbin"]
    path = os.pathsep.join(map(str, folders))
    return next(filter(None, (shutil.which(name, path=path) for name in names)), None)


def program(*names: str) -> str:
    if found := find_program(*names):
        return found
    raise HarnessError(f"{names[0]} was not found.", "Install it, or add its folder to shop.path.")


def run(command: Sequence[object], env: Mapping[str, str] | None = None) -> None:
    words = list(map(str, command))
    try:
        done = subprocess.run(
            words, env=env, capture_output=True, errors="replace", timeout=_TIMEOUT_S, check=False
        )
    except subprocess.TimeoutExpired:
        raise HarnessError(f"{Path(words[0]).name} did not end in {_TIMEOUT_S} s.") from None
    if done.returncode:
        raise HarnessError(f"{Path(words[0]).name} failed: {(done.stderr or done.stdout).strip()}")


def become(command: Sequence[object]) -> NoReturn:
    words = list(map(str, command))
    if sys.platform == "win32":
        sys.exit(subprocess.call(words))
    os.execv(words[0], words)


def is_root() -> bool:
    return sys.platform != "win32" and os.geteuid() == 0


def check_is_the_copy(served: str, data: Path) -> None:
    """Nothing is ever written to a server that this run did not start."""
    if Path(served).resolve() != data.resolve():
        raise HarnessError("The server on that port is not the copy's, so it was left alone.")
