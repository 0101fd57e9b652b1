"""Set-up commands: run once, with the network, and remembered until they or their inputs change."""

import contextlib
import hashlib
import os
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from tillproof.core.errors import HarnessError
from tillproof.core.redaction import Redactor
from tillproof.shop.commands import Commands, inherited_environment, shop_path, with_path
from tillproof.shop.confinement import Confinement, Needs, walls_for
from tillproof.shop.file import ShopFile
from tillproof.shop.file.schema import Setup
from tillproof.shop.installers import OFFLINE, files_named_in, installer_settings
from tillproof.shop.processes import kill_marked
from tillproof.shop.secrets import secrets_of
from tillproof.shop.templates import fill
from tillproof.system.files import remove_tree
from tillproof.system.locks import locked
from tillproof.system.scratch import scratch_folder

_COMPLETE = ".tillproof-complete"
_NO_SOURCE = {".git", ".tillproof", "__pycache__", "node_modules"}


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
    return not marker.is_file() or _first_bytes(marker, len(wanted) + 1) != wanted


def run_setup(file: ShopFile, cache: Path, owner: str, announce: Callable[[str], None]) -> None:
    setup = file.spec.setup
    with _alone_in(cache, announce):
        if setup is None or not needs_setup(file, cache):  # Another run got there first.
            return
        # It is built where it will be used, since installed programs remember their paths.
        _unmark(cache)  # First, since the removal may be cut short.
        remove_tree(cache)
        cache.mkdir(exist_ok=True)
        values = setup_values(file, cache)
        redact = Redactor()
        redact.add(secrets_of(file))
        redact.add_named(os.environ)
        # Installers need the user's proxies, mirrors and registry logins.
        env = with_path(os.environ, file, values)
        commands = Commands(file, owner, file.folder / fill(setup.cwd, values), env, values, redact)
        _run_commands(commands, setup, announce, setup.timeout_s)
        _mark_complete(file, setup, cache)


def build(
    file: ShopFile,
    cache: Path,
    owner: str,
    announce: Callable[[str], None],
    confinement: Confinement | None,
    *,
    online: bool,
    timeout_s: float | None = None,
) -> None:
    """Runs the set-up of code that nobody has read, on top of what the cache holds.

    It gets none of the user's logins. `timeout_s` is for each command, in place of the file's.
    """
    cache.mkdir(parents=True, exist_ok=True)
    if (setup := file.spec.setup) is None:
        return
    with _alone_in(cache, announce):
        _unmark(cache)
        with contextlib.ExitStack() as stack:
            stack.callback(kill_marked, f"{owner}/build/")
            values, settings = setup_values(file, cache), installer_settings()
            env, walls = inherited_environment(), None
            if confinement:
                folder, readable = stack.enter_context(scratch_folder()), files_named_in(settings)
                needs = Needs(f"{owner}/build", folder, [cache], readable, online)
                walls = stack.enter_context(walls_for(confinement, needs, shop_path(file, values)))
                env, values["python"] = walls.environment(env), walls.python
                settings |= {} if online else OFFLINE
            redact = Redactor()
            redact.add(secrets_of(file))
            redact.add_named(settings)
            cwd, env = (
                file.folder / fill(setup.cwd, values),
                with_path(env | settings, file, values),
            )
            commands = Commands(file, f"{owner}/build", cwd, env, values, redact, walls=walls)
            _run_commands(commands, setup, announce, timeout_s or setup.timeout_s)
        _mark_complete(file, setup, cache)


@contextlib.contextmanager
def _alone_in(cache: Path, announce: Callable[[str], None]) -> Iterator[None]:
    try:
        cache.parent.mkdir(parents=True, exist_ok=True)
        with locked(Path(f"{cache}.lock"), lambda: announce("waiting for another run's set-up")):
            yield
    except OSError as error:
        message = f"The set-up cannot be kept in {cache.parent}: {error.strerror}."
        raise HarnessError(message, "Set TILLPROOF_HOME to a folder that you can write.") from None


def _run_commands(
    commands: Commands, setup: Setup, announce: Callable[[str], None], timeout_s: float
) -> None:
    for index, command in enumerate(setup.run):
        announce(commands.redact(command if isinstance(command, str) else " ".join(command)))
        commands.run(("setup", "run", index), command, timeout_s)


def _mark_complete(file: ShopFile, setup: Setup, cache: Path) -> None:
    # Taken afterwards, since an installer may rewrite its own lock file.
    fingerprint = _fingerprint(file, setup)
    _unmark(cache)  # A link left in its place must not be written through.
    with (cache / _COMPLETE).open("xb") as marker:
        marker.write(fingerprint)


def _unmark(cache: Path) -> None:
    marker = cache / _COMPLETE
    if marker.is_dir():
        remove_tree(marker)
    marker.unlink(missing_ok=True)


def _first_bytes(path: Path, count: int) -> bytes:
    with path.open("rb") as opened:
        return opened.read(count)


def _fingerprint(file: ShopFile, setup: Setup) -> bytes:
    digest = hashlib.sha256(repr((setup.run, setup.cwd, file.borrowed_values)).encode())
    for index, name in enumerate(setup.inputs):
        try:
            path = file.folder / name
            digest.update(_digest_of_folder(path) if path.is_dir() else _content(path))
        except OSError as error:
            message = f"{name} cannot be read: {error.strerror}."
            hint = "Name a file or a folder, relative to the shop file's folder."
            raise file.source.mistake(("setup", "inputs", index), message, hint) from None
    return digest.digest()


def _content(path: Path) -> bytes:
    # A pipe or a device in its place would be read for ever.
    endless = path.is_fifo() or path.is_char_device() or path.is_block_device()
    return b"" if endless else path.read_bytes()


def _digest_of_folder(top: Path) -> bytes:
    """Covers names too, since a file's place decides what a build makes of it."""
    digest = hashlib.sha256()
    for folder, folders, names in os.walk(top):
        folders[:] = sorted(set(folders) - _NO_SOURCE)
        for path in filter(Path.is_file, (Path(folder, name) for name in sorted(names))):
            with path.open("rb") as opened:
                digest.update(os.fsencode(path.relative_to(top)) + b"\0")
                digest.update(hashlib.file_digest(opened, "sha256").digest())
    return digest.digest()
