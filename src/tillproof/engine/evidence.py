"""Keeps a failed scenario's screenshots and trace, without credentials."""

import shutil
import zipfile
from collections.abc import Callable
from pathlib import Path


def keep(source: Path, target: Path, redact: Callable[[str], str]) -> tuple[str, ...]:
    """Copies what a browser left in `source`, and returns the paths of the copies."""
    kept = []
    for file in sorted(source.glob("*")):
        target.mkdir(parents=True, exist_ok=True)
        if file.suffix == ".zip":
            _copy_redacted(file, target / file.name, redact)
        else:
            shutil.copyfile(file, target / file.name)
        kept.append(str(target / file.name))
    return tuple(kept)


def _copy_redacted(source: Path, target: Path, redact: Callable[[str], str]) -> None:
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            # Pictures and fonts pass through this unchanged.
            text = old.read(name).decode(errors="surrogateescape")
            new.writestr(name, redact(text).encode(errors="surrogateescape"))
