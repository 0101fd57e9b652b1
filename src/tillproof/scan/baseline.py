"""A file of findings that are known, so that only new ones are shown."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from tillproof.core.errors import InputError
from tillproof.core.record import Record
from tillproof.core.scanning import BaselineEntry, Finding
from tillproof.system.files import write_file
from tillproof.system.user_files import MB, Unreadable, decoded, read_bytes

LARGEST_BYTES = 100 * MB


class _Baseline(Record):
    format: Literal[1]
    findings: tuple[BaselineEntry, ...]


def entry_of(finding: Finding) -> BaselineEntry:
    return BaselineEntry(rule=finding.rule, file=finding.file, fingerprint=finding.fingerprint)


def read(path: Path, hint: str) -> tuple[BaselineEntry, ...]:
    try:
        text = decoded(read_bytes(path, LARGEST_BYTES), "replace")
        return _Baseline.model_validate_json(text).findings
    except Unreadable as error:
        raise InputError(f"The baseline {path} cannot be read: {error.why}.", hint) from None
    except ValidationError as error:
        first = error.errors()[0]
        if first["loc"] == ("format",) and isinstance(first["input"], int):
            message = (
                f"The baseline {path} has format {first['input']!r}, and this version reads 1."
            )
            raise InputError(message, "Use the version of tillproof that wrote it.") from None
        where = ".".join(map(str, first["loc"]))
        reason = f"{where}: {first['msg']}" if where else first["msg"]
        raise InputError(f"{path} is not a baseline ({reason}).", hint) from None


def write(path: Path, entries: Iterable[BaselineEntry]) -> None:
    ordered = sorted(set(entries), key=lambda entry: (entry.file, entry.rule, entry.fingerprint))
    text = _Baseline(format=1, findings=tuple(ordered)).model_dump_json(indent=2)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_file(path, f"{text}\n")
    except OSError as error:
        raise InputError(f"The baseline {path} cannot be written: {error.strerror}.") from None
