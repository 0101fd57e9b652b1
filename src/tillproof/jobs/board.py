"""Where work is asked for and followed. All of it happens in the caller's transaction."""

import hashlib
import json
import secrets
from collections.abc import Mapping, Sequence
from typing import get_args

from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session, undefer

from tillproof.core.archive import listed_name
from tillproof.core.errors import InputError, UnknownError, suggest
from tillproof.core.jobs import (
    UNDER_WAY,
    Batch,
    Job,
    JobKind,
    JobState,
    Progress,
    RegisteredShop,
    Wish,
)
from tillproof.jobs import roster
from tillproof.store.job_tables import JobRow, ShopRow
from tillproof.store.runs import storable

DEMOS = {"demo-careless": "careless", "demo-careful": "careful"}
"""The variant of each. Their names are their keys too."""
MOST_WAITING = 500
MOST_SHARDS = 64
_SUBMITTING_LOCK = int.from_bytes(b"tilljob")
_NO_WORKER = "No worker is running. Start one with: tillproof worker"
_NOBODY_HAS_IT = "No running worker has this shop. On a worker's machine, run: tillproof shops add"


class BoardFull(InputError):
    pass


def shops(session: Session) -> list[RegisteredShop]:
    rows = session.scalars(select(ShopRow).order_by(ShopRow.name))
    demos = (RegisteredShop(name=name, shop=name, is_demo=True) for name in DEMOS)
    own = (RegisteredShop(name=row.name, shop=listed_name(row.shop, row.variant)) for row in rows)
    return [*own, *demos]


def key_of(session: Session, shop: str) -> str:
    if shop in DEMOS:
        return shop
    if row := session.get(ShopRow, storable(shop)):
        return row.key
    hint = suggest(shop[:80], (each.name for each in shops(session)))
    raise UnknownError(f"There is no registered shop {shop!r:.80}.", hint)


def submit_proof(session: Session, shop: str, *, only: Sequence[str] = (), seed: int = 0) -> str:
    return _submit(session, "proof", [(shop, Wish(only=tuple(map(storable, only)), seed=seed))])


def submit_demo(session: Session) -> str:
    return _submit(session, "proof", [(name, Wish()) for name in DEMOS])


def submit_search(session: Session, shop: str, *, schedules: int, shards: int, seed: int) -> str:
    if not 1 <= shards <= MOST_SHARDS:
        raise InputError(f"A search cannot have {shards} shards.", f"Give 1 to {MOST_SHARDS}.")
    if schedules < shards:
        message = f"{schedules} schedules cannot be split into {shards} shards."
        raise InputError(message, "Give at least one schedule for each shard.")
    wishes = (Wish(seed=seed, schedules=schedules, shard=n, shards=shards) for n in range(shards))
    return _submit(session, "search", [(shop, wish) for wish in wishes])


def submit_scan(session: Session, url: str, *, allow_private: bool) -> str:
    from tillproof.scan.public import checked_address

    address = checked_address(url, allow_private=allow_private)
    return _submit(session, "scan", [(address, Wish(allow_private=allow_private))])


def batch(session: Session, id: str) -> Batch:
    rows = _rows_of(session, id, select(JobRow).options(undefer(JobRow.played)))
    return _batch(rows, roster.alive(session), with_played=True)


def batches(session: Session, limit: int = 30) -> list[Batch]:
    """The newest first, without `progress.played`."""
    newest = select(JobRow.batch).filter_by(place=0).order_by(JobRow.id.desc()).limit(limit)
    found: dict[str, list[JobRow]] = {name: [] for name in session.scalars(newest)}
    for row in session.scalars(select(JobRow).where(JobRow.batch.in_(found)).order_by(JobRow.id)):
        found[row.batch].append(row)
    workers = roster.alive(session)
    return [_batch(rows, workers, with_played=False) for rows in found.values() if rows]


def cancel(session: Session, id: str) -> None:
    """Nothing comes of a cancelled search, even if some of its shards have ended."""
    rows = _rows_of(session, id, select(JobRow).with_for_update())
    if not any(row.state in UNDER_WAY for row in rows):
        return
    now = roster.now(session)
    for row in rows:
        if row.state in UNDER_WAY or row.awaits_merging:
            row.state, row.ended, row.attempt = "cancelled", now, None
            row.awaits_merging, row.shard = False, None


def counts(session: Session) -> dict[JobState, int]:
    found = session.execute(select(JobRow.state, func.count()).group_by(JobRow.state))
    return dict.fromkeys(get_args(JobState), 0) | dict(found.all())


def _submit(session: Session, kind: JobKind, wishes: Sequence[tuple[str, Wish]]) -> str:
    """What is under way already is not asked for again."""
    if roster.is_shared(session):  # Two clicks at once must see each other.
        session.execute(select(func.pg_advisory_xact_lock(_SUBMITTING_LOCK)))
    asked = [
        (subject, None if kind == "scan" else key_of(session, subject), wish.model_dump_json())
        for subject, wish in wishes
    ]
    purpose = hashlib.sha256(json.dumps([kind, asked]).encode()).hexdigest()
    same = select(JobRow.batch).where(JobRow.state.in_(UNDER_WAY), JobRow.purpose == purpose)
    if found := session.scalar(same.limit(1)):
        return found
    waiting = session.scalar(select(func.count(JobRow.id)).where(JobRow.state == "waiting")) or 0
    if waiting + len(asked) > MOST_WAITING:
        message = f"{waiting} jobs are waiting already, and there is room for {MOST_WAITING}."
        raise BoardFull(message, "Try again when some have ended.")
    name, now = secrets.token_hex(8), roster.now(session)
    shared = {"batch": name, "purpose": purpose, "kind": kind, "state": "waiting", "created": now}
    session.add_all(
        JobRow(place=place, subject=subject, shop_key=key, wish=wish, **shared)
        for place, (subject, key, wish) in enumerate(asked)
    )
    session.flush()
    return name


def _rows_of(session: Session, name: str, query: Select[JobRow]) -> Sequence[JobRow]:
    query = query.filter_by(batch=storable(name)).order_by(JobRow.id)
    if rows := session.scalars(query.execution_options(populate_existing=True)).all():
        return rows
    raise UnknownError(f"There is no batch {name!r:.80}.")


def _batch(rows: Sequence[JobRow], workers: Mapping[str, set[str]], *, with_played: bool) -> Batch:
    return Batch(
        id=rows[0].batch,
        jobs=tuple(_job(row, workers, with_played=with_played) for row in rows),
        is_over=not any(row.state in UNDER_WAY or row.awaits_merging for row in rows),
        runs=tuple(dict.fromkeys(row.run for row in rows if row.run)),
        workers=len(workers),
    )


def _job(row: JobRow, workers: Mapping[str, set[str]], *, with_played: bool) -> Job:
    progress = json.loads(row.progress) | {"played": json.loads(row.played) if with_played else ()}
    if row.state in UNDER_WAY and not workers:
        progress["text"] = _NO_WORKER
    elif row.state == "waiting" and row.shop_key not in {None}.union(*workers.values()):
        progress["text"] = _NOBODY_HAS_IT
    fields = {name: getattr(row, name) for name in Job.model_fields.keys() - {"id", "progress"}}
    return Job(id=f"{row.batch}-{row.place + 1}", progress=Progress(**progress), **fields)
