"""Saves a run whole, with its evidence, and reads it back."""

import re
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC
from decimal import Decimal
from pathlib import PurePosixPath
from typing import Any

from pydantic import ValidationError
from sqlalchemy import select, update
from sqlalchemy.orm import Session

from tillproof.core.archive import WHOLES, RunSummary, StoredFile, Whole
from tillproof.core.errors import HarnessError, UnknownError
from tillproof.core.money import Money, minor_unit
from tillproof.store.inserting import insert_new
from tillproof.store.run_tables import RunFile, RunRow

RECORD = "record.json"
PATCH = "repair.patch"
SCREENSHOT = "screenshot.jpg"
"""A single check's. A proof's are under the names in each result's `evidence`."""

_MEDIA_TYPES = {
    ".jpg": "image/jpeg",
    ".png": "image/png",
    ".json": "application/json",
    ".zip": "application/zip",
    ".patch": "text/plain",
}
_PLAIN_FIELDS = tuple(name for name in RunSummary.model_fields if name != "at_stake")
_MOST_MINOR = 2**62
# PostgreSQL takes no NUL, and UTF-8 no lone surrogate.
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


@dataclass(frozen=True)
class Bundle:
    """All that is stored of one run."""

    summary: RunSummary
    whole: Whole
    files: Mapping[str, bytes] = field(default_factory=dict)
    parts: tuple["Bundle", ...] = ()
    """The runs that it made, such as a repair's proofs."""


def add(session: Session, bundle: Bundle) -> bool:
    """False if it is there already."""
    run_id = bundle.summary.id
    if not insert_new(session, RunRow, row_of(bundle.summary)):
        return False
    record = bundle.whole.model_dump_json().encode()
    for name, content in {**bundle.files, RECORD: record}.items():
        media_type = _MEDIA_TYPES.get(PurePosixPath(name).suffix, "application/octet-stream")
        file = {"name": name, "media_type": media_type, "size": len(content)}
        insert_new(session, RunFile, {"run_id": run_id, "packed": zlib.compress(content), **file})
    for part in bundle.parts:
        add(session, part)
        session.execute(update(RunRow).filter_by(id=part.summary.id).values(part_of=run_id))
    return True


def summary(session: Session, run_id: str) -> RunSummary:
    if row := session.get(RunRow, storable(run_id)):
        return summary_of(row)
    raise UnknownError(f"There is no run {run_id!r:.80}.")


def whole(session: Session, run: RunSummary) -> Whole:
    try:
        return WHOLES[run.kind].model_validate_json(file(session, run.id, RECORD)[1])
    except (ValidationError, zlib.error):
        message = f"Run {run.id} is damaged, or was saved by a newer tillproof."
        raise HarnessError(message, "Upgrade tillproof on this machine.") from None


def files(session: Session, run_id: str) -> list[StoredFile]:
    query = select(RunFile.name, RunFile.media_type, RunFile.size).filter_by(run_id=run_id)
    return [StoredFile(**row) for row in session.execute(query.order_by(RunFile.name)).mappings()]


def file(session: Session, run_id: str, name: str) -> tuple[str, bytes]:
    """Its media type and its content."""
    # Somebody may have deleted the run in a SQLite client, which cascades only when told to.
    if row := session.get(RunFile, (summary(session, run_id).id, storable(name))):
        return row.media_type, zlib.decompress(row.packed)
    raise UnknownError(f"Run {run_id!r:.80} has no file {name!r:.80}.")


def storable(text: str) -> str:
    return _UNSTORABLE.sub("\N{REPLACEMENT CHARACTER}", text)


def row_of(run: RunSummary) -> dict[str, Any]:
    stake = run.at_stake
    minor = int(stake.amount / minor_unit(stake.currency) + Decimal("0.5")) if stake else 0
    row = run.model_dump(exclude={"at_stake"}) | {
        "day": run.started.astimezone(UTC).date().isoformat(),
        "stake_minor": min(minor, _MOST_MINOR),
        "currency": stake and stake.currency,
    }
    return {name: storable(v) if isinstance(v, str) else v for name, v in row.items()}


def summary_of(row: Any) -> RunSummary:
    fields = {name: getattr(row, name) for name in _PLAIN_FIELDS}
    stake = money_of(row.stake_minor, row.currency) if row.currency else None
    return RunSummary(**fields, at_stake=stake)


def money_of(minor: int, currency: str) -> Money:
    return Money(amount=minor * minor_unit(currency), currency=currency)
