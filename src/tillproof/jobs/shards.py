"""Keeps what each shard found in its job, until all have ended and one run is stored."""

import io
import zipfile
from collections.abc import Sequence
from pathlib import Path

from sqlalchemy import select
from sqlalchemy.orm import undefer

from tillproof.archive import bundles, summaries
from tillproof.core.jobs import UNDER_WAY
from tillproof.engine.scenario_files import as_toml
from tillproof.engine.search.merging import merge
from tillproof.engine.search.sharing import Shard
from tillproof.jobs.claims import writing
from tillproof.store import runs
from tillproof.store.database import Database
from tillproof.store.job_tables import JobRow
from tillproof.store.runs import Bundle

SCENARIOS = "failures.toml"
"""Among a search's files: its shortest failures, for `prove --scenarios`."""
_SHARD = "shard.json"
_UNREADABLE = "What it found is damaged, or from a newer tillproof."


def pack(shard: Shard, home: Path, index: int) -> bytes:
    """With its evidence, under names that no other shard has."""
    bundle, folder = bundles.of_run(shard.run, home), f"shard-{index + 1}"
    record = shard.model_copy(update={"run": bundle.whole}).model_dump()
    for result in record["run"]["results"]:
        result["evidence"] = [f"{folder}/{name}" for name in result["evidence"]]
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(_SHARD, Shard.model_validate(record).model_dump_json())
        for name, content in bundle.files.items():
            archive.writestr(f"{folder}/{name}", content)
    return packed.getvalue()


def merge_ended(database: Database) -> list[str]:
    """Returns the runs that it has stored."""
    under_way = select(JobRow.batch).where(JobRow.state.in_(UNDER_WAY))
    ended = select(JobRow.batch).filter_by(awaits_merging=True).except_(under_way)
    with database.reading() as session:
        batches = session.scalars(ended).all()
    return [run for batch in batches if (run := _merge(database, batch))]


def _merge(database: Database, batch: str) -> str | None:
    jobs = select(JobRow).filter_by(batch=batch).order_by(JobRow.id)
    with database.reading() as session:
        rows = session.scalars(jobs.options(undefer(JobRow.shard))).all()
    bundle = _bundle(rows)  # It may take long, so nothing is locked meanwhile.
    with writing(database) as session:
        waiting = [row for row in session.scalars(jobs.with_for_update()) if row.awaits_merging]
        for row in waiting:
            row.awaits_merging, row.shard = False, None
            if bundle:
                row.run = bundle.summary.id
            else:
                row.state, row.error = "failed", _UNREADABLE
        is_stored = waiting and bundle and runs.add(session, bundles.coming_from("worker", bundle))
    return bundle.summary.id if bundle and is_stored else None


def _bundle(rows: Sequence[JobRow]) -> Bundle | None:
    shards, lost = [], []
    files: dict[str, bytes] = {}
    for row in rows:
        try:
            with zipfile.ZipFile(io.BytesIO(row.shard or b"")) as archive:
                files |= {name: archive.read(name) for name in archive.namelist()}
            shards.append(Shard.model_validate_json(files[_SHARD]))
        except Exception:  # Whatever the cause, it must not be tried again for good.
            lost.append(row.error or _UNREADABLE)
    if not shards:
        return None
    started = min(row.started or row.created for row in rows)
    ended = max(row.ended or started for row in rows)
    run = merge(shards, lost, started, (ended - started).total_seconds())
    files = {name: files[name] for result in run.results for name in result.evidence}
    if shortest := {each.id: each for shard in shards for each in shard.shortest}:
        files[SCENARIOS] = "\n".join(map(as_toml, shortest.values())).encode()
    return Bundle(summaries.of_run(run), run, files)
