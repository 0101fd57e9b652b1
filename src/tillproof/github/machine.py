"""Readies a runner for a proof."""

import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from tillproof.github import runner

RESTRICTION = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
_TIMEOUT_S = 600


@contextmanager
def namespaces_allowed(is_hosted: bool, env: Mapping[str, str]) -> Iterator[None]:
    """Lifts Ubuntu's restriction meanwhile, but never on a machine that someone keeps."""

    def restrict(value: int) -> bool:
        return _ran(["sudo", "-n", "sysctl", "-qw", f"kernel.{RESTRICTION.name}={value}"], env)

    is_lifted = False
    with suppress(OSError):
        is_lifted = is_hosted and RESTRICTION.read_text("ascii").strip() == "1" and restrict(0)
    try:
        yield
    finally:
        if is_lifted:
            restrict(1)


def provide_chromium(is_hosted: bool, env: Mapping[str, str]) -> None:
    """If this fails, the proof says what is missing."""
    from tillproof.browser.chromium import find_chromium

    if find_chromium() is None:
        runner.say("The shop needs a browser, so Chromium is installed.")
        install = [sys.executable, "-I", "-m", "playwright", "install", "--only-shell"]
        _ran([*install, *(["--with-deps"] if is_hosted else []), "chromium"], env)


def _ran(command: list[str], env: Mapping[str, str]) -> bool:
    try:
        return subprocess.run(command, env=env, timeout=_TIMEOUT_S, check=False).returncode == 0
    except (OSError, subprocess.TimeoutExpired):
        return False
