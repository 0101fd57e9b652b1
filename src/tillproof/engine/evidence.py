"""Keeps a failed scenario's screenshots and trace, without credentials."""

import io
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from tillproof.system.files import replace_file


def keep(source: Path, target: Path, redact: Callable[[str], str]) -> tuple[str, ...]:
    """Copies what a browser left in `source`, and returns the paths of the copies."""
    kept = []
    for file in sorted(source.glob("*")):
        with suppress(OSError, zipfile.BadZipFile):  # A full disk must not cost the verdicts.
            target.mkdir(parents=True, exist_ok=True)
            content = _redacted(file, redact) if file.suffix == ".zip" else file.read_bytes()
            replace_file(target / file.name, content)
            kept.append(str(target / file.name))
    return tuple(kept)


def _redacted(source: Path, redact: Callable[[str], str]) -> bytes:
    target = io.BytesIO()
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            # Pictures and fonts pass through this unchanged.
            text = old.read(name).decode(errors="surrogateescape")
            new.writestr(name, redact(text).encode(errors="surrogateescape"))
    return target.getvalue()
