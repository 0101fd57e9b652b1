"""The tables of registered shops, of workers, and of the jobs that wait for them."""

from datetime import datetime

from sqlalchemy import Index, Text
from sqlalchemy.orm import Mapped, mapped_column

from tillproof.core.jobs import JobKind, JobState
from tillproof.store.schema import Base, Numbered


class ShopRow(Base):
    """Its path is not here: each machine keeps its own, under `key`."""

    __tablename__ = "shops"

    name: Mapped[str] = mapped_column(primary_key=True)
    key: Mapped[str]
    shop: Mapped[str]
    variant: Mapped[str | None]


class WorkerRow(Base):
    __tablename__ = "workers"

    name: Mapped[str] = mapped_column(primary_key=True)
    alive_until: Mapped[datetime]
    """By the database's clock."""
    shop_keys: Mapped[str]
    """Of the shops that it has, with spaces between."""


class JobRow(Numbered):
    __tablename__ = "jobs"
    __table_args__ = (Index(None, "batch"), Index(None, "state"), Index(None, "awaits_merging"))

    batch: Mapped[str]
    place: Mapped[int]
    """In its batch, from 0."""
    purpose: Mapped[str]
    """The same for two batches that ask the same."""
    kind: Mapped[JobKind] = mapped_column(Text)
    subject: Mapped[str]
    shop_key: Mapped[str | None]
    wish: Mapped[str]
    """As JSON, like `progress` and `played`."""
    state: Mapped[JobState] = mapped_column(Text)
    created: Mapped[datetime]
    started: Mapped[datetime | None]
    ended: Mapped[datetime | None]
    worker: Mapped[str | None]
    attempt: Mapped[str | None]
    """Only who holds it may write to a running job."""
    tries: Mapped[int] = mapped_column(default=0)
    progress: Mapped[str] = mapped_column(default="{}")
    played: Mapped[str] = mapped_column(default="[]", deferred=True)
    run: Mapped[str | None]
    error: Mapped[str] = mapped_column(default="")
    is_bad_input: Mapped[bool] = mapped_column(default=False)
    awaits_merging: Mapped[bool] = mapped_column(default=False)
    shard: Mapped[bytes | None] = mapped_column(deferred=True)
    """What a shard found, until it is merged."""
