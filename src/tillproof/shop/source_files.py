"""A shop's own text files, without what it has installed, built or been sent."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path

from tillproof.system.user_files import Unreadable, decoded, read_bytes

_NOT_ITS_OWN = {
    *("node_modules", "vendor", "site-packages", "__pycache__", "bower_components"),
    *("coverage", "storage", "tmp", "log", "logs", "uploads", "media", "docs"),
    *("test", "tests", "spec", "__tests__", "e2e", "cypress"),
}
_MOST_FILES = 20_000
_LARGEST_BYTES = 500_000


def is_a_virtual_environment(folder: Path) -> bool:
    return os.path.isfile(folder / "pyvenv.cfg") or os.path.isdir(folder / "conda-meta")  # noqa: PTH112, PTH113


def own_files(top: Path, endings: Collection[str]) -> Iterator[Path]:
    """A folder's files come before those of the folders in it."""
    count = 0
    for folder, folders, names in os.walk(top):
        folders[:] = sorted(
            name
            for name in folders
            if name not in _NOT_ITS_OWN
            and not name.startswith(".")
            and not is_a_virtual_environment(Path(folder, name))
        )
        for name in sorted(names):
            if name.endswith(tuple(endings)):
                if (count := count + 1) > _MOST_FILES:
                    return
                yield Path(folder, name)


def text_of(path: Path) -> str:
    """Empty for what is missing, unreadable or too large to have been written by a person."""
    try:
        data = read_bytes(path, _LARGEST_BYTES) if path.is_file() else b""
    except (OSError, Unreadable):
        return ""
    return decoded(data, "replace").replace("\r\n", "\n").replace("\r", "\n")
