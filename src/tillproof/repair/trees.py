"""Reads and writes folders in which unread code may have left links, pipes and odd modes."""

import contextlib
import os
import shutil
import stat
from collections.abc import Iterable
from pathlib import Path

from tillproof.engine.copying import is_plain
from tillproof.repair.change import Content, Edit
from tillproof.system.files import open_up as open_up
from tillproof.system.files import remove_tree


def is_inside(root: Path, path: str) -> bool:
    """Whether the path stays under `root` without passing through a link."""
    parts = path.split("/")
    if "\0" in path or {"", ".", ".."} & set(parts) or Path(path).is_absolute():
        return False
    parent = root.resolve().joinpath(*parts[:-1])
    return Path(os.path.realpath(parent)) == parent


def content_at(root: Path, path: str, most_bytes: int = -1) -> Content | None:
    """None where there is neither a file nor a link."""
    place = root / path
    try:
        mode = place.lstat().st_mode
    except OSError:
        return None
    if stat.S_ISLNK(mode):
        return Content(os.fsencode(place.readlink()), "link")
    if not stat.S_ISREG(mode):
        return None
    if not mode & stat.S_IRUSR:
        place.chmod(mode | stat.S_IRUSR)
    with place.open("rb") as file:
        return Content(file.read(most_bytes), "program" if mode & stat.S_IXUSR else "file")


def content_inside(root: Path, path: str, most_bytes: int = -1) -> Content | None:
    """Also None where the path leads out of `root`."""
    return content_at(root, path, most_bytes) if is_inside(root, path) else None


def put(root: Path, path: str, content: Content | None) -> None:
    if not is_inside(root, path):
        raise OSError(0, f"{path} leads out of the copy")
    place = root / path
    remove(place)
    if content is None:
        return
    place.parent.mkdir(parents=True, exist_ok=True)
    if content.kind == "link":
        place.symlink_to(os.fsdecode(content.data))
    else:
        place.write_bytes(content.data)
        place.chmod(0o755 if content.kind == "program" else 0o644)


def make(root: Path, edits: Iterable[Edit]) -> None:
    # Deletions first, since a file may give way to a folder of its name.
    for edit in sorted(edits, key=lambda edit: edit.after is not None):
        if edit.after is not None or not (root / edit.path).is_dir() or _is_link(root, edit):
            put(root, edit.path, edit.after)


def duplicate(source: Path, target: Path) -> None:
    def special(folder: str, names: list[str]) -> list[str]:
        return [name for name in names if not is_plain(Path(folder, name))]

    remove(target)
    shutil.copytree(source, target, symlinks=True, ignore=special)


def remove(place: Path) -> None:
    if place.is_symlink() or not place.is_dir():
        with contextlib.suppress(FileNotFoundError, NotADirectoryError):
            place.unlink()
        return
    remove_tree(place)


def _is_link(root: Path, edit: Edit) -> bool:
    return (root / edit.path).is_symlink()
