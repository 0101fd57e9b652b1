"""Lays copies of the user's folders and files in `{data}`, so that a run changes none of them."""

import os
import re
import shutil
from collections.abc import Collection
from pathlib import Path

from tillproof.shop.file import ShopFile
from tillproof.shop.templates import Values, fill
from tillproof.system.files import link
from tillproof.system.settings import home_folder

_NOT_COPIED = (".git", ".hg", ".tillproof")
# What SQLite has committed may still be in one of these.
_BESIDE_A_DATABASE = ("-wal", "-journal")
_SETTINGS_DEPTH = 3  # As far down as apps/shop/.env.
_ASSIGNMENT = re.compile(rb"\s*(?:export\s+)?([\w.]+)\s*=")


def lay_out(file: ShopFile, data: Path, values: Values, *, confined: bool) -> None:
    """Follows `seed.copy` and `seed.link`."""
    seed, names = file.spec.seed, file.spec.shop.env.keys()
    apart = {data / place for place in (*seed.copies, *seed.link)}
    for key, table in (("copy", seed.copies), ("link", seed.link)):
        for place, written in table.items():
            source, target = file.folder / fill(written, values), data / place
            try:
                source = source.resolve(strict=True)
                if confined and not _is_within(source, file.folder, Path(str(values["cache"]))):
                    raise OSError(0, "a confined shop has only its own folder and {cache}")
                if not _is_within(target.parent, data):
                    raise OSError(0, "its place is behind a link that leads out of {data}")
                target.parent.mkdir(parents=True, exist_ok=True)
                if key == "link":
                    link(target, source)
                elif source.is_dir():
                    _Copier(source, apart, follows=not confined).copy(source, target)
                    _drop_settings(target, names)
                else:
                    _copy_with_journal(source, target)
            except OSError as error:
                message = f"{source} cannot be used: {error.strerror or error}."
                hint = "Name a file or a folder that you can read."
                raise file.source.mistake(("seed", key, place), message, hint) from None


def _is_within(path: Path, *folders: Path) -> bool:
    return any(path.resolve().is_relative_to(folder.resolve()) for folder in folders)


class _Copier:
    def __init__(self, top: Path, apart: Collection[Path], *, follows: bool) -> None:
        self._top = top
        self._apart = apart
        self._follows = follows
        self._home = home_folder().resolve()

    def copy(self, folder: Path, copy: Path) -> None:
        copy.mkdir(exist_ok=True)
        for path in folder.iterdir():
            target = copy / path.name
            holds_the_run = path.name.startswith("tillproof-") and copy.is_relative_to(path)
            if path.name in _NOT_COPIED or path == self._home or holds_the_run:
                continue
            if target in self._apart:
                continue
            if path.is_symlink():
                self._copy_link(path, target)
            elif path.is_dir():
                self.copy(path, target)
            elif path.is_file():
                _copy_file(path, target)

    def _copy_link(self, path: Path, target: Path) -> None:
        real = Path(os.path.realpath(path))
        if real.is_relative_to(self._top):
            link(target, Path(os.path.relpath(real, path.parent)))
        elif self._follows and real.is_file() and not os.access(real, os.X_OK):
            _copy_with_journal(real, target)
        else:  # A program finds its libraries from where it really is.
            link(target, real)


def _copy_file(source: Path, target: Path) -> None:
    shutil.copy2(source, target)
    target.chmod(target.stat().st_mode | 0o200)


def _copy_with_journal(source: Path, target: Path) -> None:
    _copy_file(source, target)
    for ending in _BESIDE_A_DATABASE:
        if (journal := Path(f"{source}{ending}")).is_file() and not journal.is_symlink():
            _copy_file(journal, Path(f"{target}{ending}"))


def _drop_settings(copy: Path, names: Collection[str]) -> None:
    """Some loaders let a .env file win over the environment, and it names the real database."""
    for path in (
        found for depth in range(_SETTINGS_DEPTH) for found in copy.glob("*/" * depth + ".env*")
    ):
        if path.is_file() and _is_within(path, copy):
            lines = path.read_bytes().splitlines(keepends=True)
            path.write_bytes(b"".join(line for line in lines if _name_in(line) not in names))


def _name_in(line: bytes) -> str:
    found = _ASSIGNMENT.match(line)
    return found[1].decode() if found else ""
