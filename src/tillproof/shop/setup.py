"""Set-up commands: run once, with the network, and remembered until they or their inputs change."""

import hashlib
import os
import re
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from tillproof.core.redaction import Redactor
from tillproof.shop.commands import Commands, with_path
from tillproof.shop.file import ShopFile
from tillproof.shop.file.schema import Setup
from tillproof.shop.templates import fill

_COMPLETE = ".tillproof-complete"


def folder_name(file: ShopFile) -> str:
    """The shop's name as a folder's."""
    return re.sub(r"[^A-Za-z0-9_-]+", "-", file.spec.shop.name)[:40].strip("-") or "shop"


def setup_values(file: ShopFile, cache: Path) -> dict[str, object]:
    own = {"python": sys.executable, "folder": file.folder, "cache": cache}
    return {**own, **file.borrowed_values}


def cache_folder(file: ShopFile, home: Path) -> Path:
    """What `{cache}` stands for."""
    setup = file.spec.setup
    # A set-up that works in the cache alone serves every copy of the file. Any other changes the
    # shop's own folder, where only its latest run counts.
    portable = setup and setup.cwd.startswith("{cache}") and "{folder}" not in repr(setup.run)
    identity = repr((setup.run, setup.cwd) if setup and portable else file.folder)
    digest = hashlib.sha256(identity.encode()).hexdigest()[:12]
    return home / "setup" / f"{folder_name(file)}-{digest}"


def needs_setup(file: ShopFile, cache: Path) -> bool:
    if file.spec.setup is None:
        return False
    wanted, marker = _fingerprint(file, file.spec.setup), cache / _COMPLETE
    return not marker.exists() or marker.read_bytes() != wanted


def run_setup(file: ShopFile, cache: Path, owner: str, announce: Callable[[str], None]) -> None:
    setup = file.spec.setup
    cache.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{cache}.lock"):
        if setup is None or not needs_setup(file, cache):  # Another run got there first.
            return
        # It is built where it will be used, since installed programs remember their paths.
        shutil.rmtree(cache, ignore_errors=True)
        cache.mkdir(exist_ok=True)
        values = setup_values(file, cache)
        redact = Redactor()
        redact.add_named(os.environ)
        # Installers need the user's proxies, mirrors and registry logins.
        env = with_path(os.environ, file, values)
        commands = Commands(file, owner, file.folder / fill(setup.cwd, values), env, values, redact)
        for index, command in enumerate(setup.run):
            announce(redact(command if isinstance(command, str) else " ".join(command)))
            commands.run(("setup", "run", index), command, setup.timeout_s)
        # Taken afterwards, since an installer may rewrite its own lock file.
        (cache / _COMPLETE).write_bytes(_fingerprint(file, setup))


def _fingerprint(file: ShopFile, setup: Setup) -> bytes:
    digest = hashlib.sha256(repr((setup.run, setup.cwd, file.borrowed_values)).encode())
    for index, name in enumerate(setup.inputs):
        try:
            digest.update((file.folder / name).read_bytes())
        except OSError as error:
            message = f"{name} cannot be read: {error.strerror}."
            hint = "Name a file, relative to the shop file's folder."
            raise file.source.mistake(("setup", "inputs", index), message, hint) from None
    return digest.digest()
