"""The tables of proofs, searches, scans, repairs and single checks."""

from datetime import datetime

from sqlalchemy import BigInteger, ForeignKey, Index, Text
from sqlalchemy.orm import Mapped, mapped_column

from tillproof.core.archive import Kind, Origin, Outcome
from tillproof.store.schema import Base


class RunRow(Base):
    """What lists need. The run itself is among its files."""

    __tablename__ = "runs"
    __table_args__ = (
        Index(None, "started"),
        # The further columns let each shop's verdict be found from the index alone.
        Index("ix_runs_by_shop", "shop", "started", "part_of", "kind", "outcome", "breadth"),
    )

    id: Mapped[str] = mapped_column(primary_key=True)
    kind: Mapped[Kind] = mapped_column(Text)
    shop: Mapped[str]
    started: Mapped[datetime]
    day: Mapped[str]
    """Of `started`, since the two databases share no function for it."""
    seconds: Mapped[float]
    outcome: Mapped[Outcome] = mapped_column(Text)
    headline: Mapped[str]
    backend: Mapped[str | None]
    breadth: Mapped[int]
    passed: Mapped[int]
    failed: Mapped[int]
    inconclusive: Mapped[int]
    skipped: Mapped[int]
    simulated: Mapped[int]
    bugs: Mapped[int]
    stake_minor: Mapped[int] = mapped_column(BigInteger)
    currency: Mapped[str | None]
    origin: Mapped[Origin] = mapped_column(Text)
    part_of: Mapped[str | None]


class RunFile(Base):
    __tablename__ = "run_files"

    run_id: Mapped[str] = mapped_column(ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)
    media_type: Mapped[str]
    size: Mapped[int]
    packed: Mapped[bytes]
    """Compressed with zlib."""


class Use(Base):
    """How often visitors have done something that is capped."""

    __tablename__ = "uses"

    action: Mapped[str] = mapped_column(primary_key=True)
    period: Mapped[str] = mapped_column(primary_key=True)
    """A day or a month, in UTC."""
    times: Mapped[int]
