"""Tries the programs and the rights that some features need."""

import os
import platform
import shutil
import subprocess
import sys

from tillproof.core.checkup import Part
from tillproof.core.errors import TillproofError
from tillproof.core.extras import how_to_install
from tillproof.doctor import extras
from tillproof.doctor.getting import for_program
from tillproof.shop.confinement.fence import fenced
from tillproof.system.scratch import NoScratchError, scratch_folder

CHROMIUM = "Chromium"
_TRIAL_S = 30
# Isolation cannot be left, so another process tries it.
_TRY_ISOLATION = (
    "import pathlib, sys; from tillproof.wire.isolation import why_not_isolated; "
    "print(why_not_isolated(pathlib.Path(sys.argv[1])) or '')"
)
_ALLOW_NAMESPACES = (
    "Allow user namespaces. On Ubuntu 24.04: "
    "sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0"
)


def examine() -> list[Part]:
    system = f"{platform.python_version()}, on {platform.system()} {platform.machine()}"
    return [
        Part(name="Python", state="ok", detail=system),
        _isolation(),
        _walls(),
        _git(),
        _browser(),
    ]


def _isolation() -> Part:
    try:
        with scratch_folder() as folder:
            (hosts := folder / "hosts").touch()
            trial = [sys.executable, "-P", "-c", _TRY_ISOLATION, str(hosts)]
            done = subprocess.run(trial, capture_output=True, timeout=_TRIAL_S, check=True)
        why = done.stdout.decode(errors="replace").strip()
    except NoScratchError:
        why = "no temporary folder can be written"
    except (OSError, subprocess.SubprocessError):
        why = "its trial did not end"
    if not why:
        return Part(name="Isolation", state="ok", detail="A shop has no route off this machine.")
    detail = f"A shop under proof keeps the network, since {why}."
    remedy = (
        _ALLOW_NAMESPACES if sys.platform == "linux" else "Give shops made-up credentials only."
    )
    return Part(name="Isolation", state="absent", detail=detail, remedy=remedy)


def _walls() -> Part:
    if fenced(["true"], writable=(), read_only=(), hidden=()):
        return Part(name="bubblewrap", state="ok", detail=shutil.which("bwrap") or "")
    remedy = _ALLOW_NAMESPACES if shutil.which("bwrap") else for_program("bwrap")
    remedy = remedy if sys.platform == "linux" else "Give fix and upgrade a --container."
    detail = "fix and upgrade confine changed code with it."
    return Part(name="bubblewrap", state="absent", detail=detail, remedy=remedy)


def _git() -> Part:
    if found := shutil.which("git"):
        return Part(name="git", state="ok", detail=found)
    detail = "It is for scanning a URL, and for patches."
    return Part(name="git", state="absent", detail=detail, remedy=for_program("git"))


def _browser() -> Part:
    if not extras.has("browser"):
        detail = "It is driven by the browser extra."
        return Part(name=CHROMIUM, state="absent", detail=detail, remedy=how_to_install("browser"))
    from tillproof.browser.chromium import find_chromium, launch_for_the_web

    try:
        with launch_for_the_web() as browser:
            return Part(name=CHROMIUM, state="ok", detail=browser.version)
    except TillproofError as error:
        if named := os.environ.get("TILLPROOF_CHROMIUM"):
            remedy = f"TILLPROOF_CHROMIUM names {named}. Name a Chromium there, or unset it."
            return Part(name=CHROMIUM, state="broken", detail=error.message, remedy=remedy)
        if find_chromium() or "Executable doesn't exist" not in error.message:
            return Part(name=CHROMIUM, state="absent", detail=error.message, remedy=error.hint)
        detail = "It is for init, discover, monitors and browser steps."
        remedy = f"Run: playwright install chromium. Or: {for_program('chromium')}"
        return Part(name=CHROMIUM, state="absent", detail=detail, remedy=remedy)
