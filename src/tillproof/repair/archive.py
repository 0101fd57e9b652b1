"""What a repair leaves in TILLPROOF_HOME: its record, its prompts and its patches."""

import hashlib
from pathlib import Path

from pydantic import ValidationError

from tillproof.core.repair import Maker, Repair
from tillproof.engine import home
from tillproof.system.files import save_file

RECORD = "repair.json"
PATCH = "repair.patch"


def folder_for(repair_id: str) -> Path:
    return home.make_folder("repairs", repair_id)


def private_folders() -> tuple[Path, ...]:
    """They hold schedules and rounds that an agent must not see."""
    names = ("runs", "repairs", "tillproof.sqlite", "tillproof.sqlite-wal")
    return tuple(home.home_folder() / name for name in names)


def write(path: Path, data: bytes) -> None:
    save_file(path, data)


def sha256(patch: bytes) -> str:
    return hashlib.sha256(patch).hexdigest()


def makers_of(patch: bytes, path: Path) -> tuple[Maker, ...]:
    """A patch that the loop wrote keeps its makers, and gains a person if it is not the same."""
    records = sorted(home.home_folder().glob(f"repairs/*/{RECORD}"), reverse=True)
    edited: tuple[Maker, ...] = ()
    for record in records:
        try:
            earlier = Repair.model_validate_json(record.read_bytes())
        except (OSError, ValidationError):
            continue  # One damaged record must not hide the others.
        if earlier.sha256 == sha256(patch):
            return earlier.made_by
        if earlier.patch == str(path.resolve()) and not edited:
            edited = tuple(dict.fromkeys((*earlier.made_by, Maker.PERSON)))
    return edited or (Maker.PREPARED,)
