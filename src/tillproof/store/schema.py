"""The monitors' tables. A change to any table needs a migration, and a new `REVISION`."""

from datetime import datetime
from decimal import Decimal

from sqlalchemy import ForeignKey, Index, MetaData, Text, UniqueConstraint, text
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship

from tillproof.core.monitoring import DeliveryState, Result, Stage, State, Trouble
from tillproof.store.columns import ID, Dollars, Moment

REVISION = "0003"
VERSION_TABLE = "tillproof_version"

_IS_OPEN = text("closed IS NULL")
# SQLite would hand a deleted row's id to a new one, while a job may still hold the old.
_FRESH_IDS = {"sqlite_autoincrement": True}


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        }
    )
    type_annotation_map = {str: Text, datetime: Moment, Decimal: Dollars}  # noqa: RUF012


class Numbered(Base):
    __abstract__ = True

    id: Mapped[int] = mapped_column(ID, primary_key=True, sort_order=-1)


def _part_of(table: str, *, index: bool = False) -> Mapped[int]:
    return mapped_column(ID, ForeignKey(f"{table}.id", ondelete="CASCADE"), index=index)


class Monitor(Numbered):
    """Whoever changes a monitor, or anything that belongs to it, first locks its row."""

    __tablename__ = "monitors"
    __table_args__ = _FRESH_IDS

    name: Mapped[str] = mapped_column(unique=True)
    url: Mapped[str]
    every_s: Mapped[int]
    keep_s: Mapped[int]
    model: Mapped[str] = mapped_column(default="")
    cap_usd: Mapped[Decimal]
    heartbeat: Mapped[str] = mapped_column(default="")
    heartbeat_error: Mapped[str] = mapped_column(default="")
    paused: Mapped[bool] = mapped_column(default=False)
    version: Mapped[int | None]
    """Of the path in use. None until discovery has found one."""
    seed: Mapped[str] = mapped_column(default="{}")
    """What discovery starts from, as JSON."""

    state: Mapped[State | None] = mapped_column(Text)
    checked: Mapped[datetime | None]
    failure: Mapped[str] = mapped_column(default="")
    """Identifies the way in which the last check failed."""
    rounds: Mapped[int] = mapped_column(default=0)
    errors: Mapped[int] = mapped_column(default=0)
    """Rounds in a row that ended in an error of our own."""
    error: Mapped[str] = mapped_column(default="")

    stage: Mapped[Stage] = mapped_column(Text)
    due: Mapped[datetime]
    job_id: Mapped[str | None]
    """The one job whose result will be accepted."""
    busy: Mapped[datetime | None]
    """When a runner that was getting work done last saw that job."""
    watched: Mapped[bool] = mapped_column(default=False)
    """A lasting runner has taken it up, so a gap in its checks is worth an alert."""
    round_began: Mapped[datetime | None]
    tries: Mapped[int] = mapped_column(default=0)
    suspected: Mapped[State | None] = mapped_column(Text)

    heal_for: Mapped[str] = mapped_column(default="")
    heal_after: Mapped[datetime | None]
    learning_failures: Mapped[int] = mapped_column(default=0)
    """Heals or discoveries in a row."""

    address: Mapped[str | None]
    clean_since: Mapped[datetime | None]
    clean_until: Mapped[datetime | None]
    clean_checks: Mapped[int] = mapped_column(default=0)

    recipients: Mapped[list["Recipient"]] = relationship(
        cascade="all, delete-orphan", passive_deletes=True, order_by="Recipient.id"
    )


class Recipient(Numbered):
    __tablename__ = "recipients"
    __table_args__ = _FRESH_IDS

    monitor_id: Mapped[int] = _part_of("monitors", index=True)
    url: Mapped[str]
    label: Mapped[str]
    """All that is ever shown of `url`."""


class PathVersion(Numbered):
    __tablename__ = "path_versions"
    __table_args__ = (UniqueConstraint("monitor_id", "number"),)

    monitor_id: Mapped[int] = _part_of("monitors")
    number: Mapped[int]
    saved: Mapped[datetime]
    origin: Mapped[str]
    text: Mapped[str]
    difference: Mapped[str]


class CheckRow(Numbered):
    __tablename__ = "checks"
    __table_args__ = (
        # The further columns let uptime and spending be added up from the index alone.
        Index(
            "ix_checks_by_monitor", "monitor_id", "started", "verdict", "cost_usd", "counted_usd"
        ),
        Index(None, "started"),
    )

    monitor_id: Mapped[int] = _part_of("monitors")
    started: Mapped[datetime]
    stage: Mapped[Stage] = mapped_column(Text)
    result: Mapped[Result] = mapped_column(Text)
    verdict: Mapped[State | None] = mapped_column(Text)
    """Set on the check that ended its round."""
    seconds: Mapped[float]
    version: Mapped[int | None]
    cost_usd: Mapped[Decimal | None]
    counted_usd: Mapped[Decimal | None]
    """Against the cap: the cost, or all that was allowed where the cost is not known."""
    address: Mapped[str | None]
    error: Mapped[str]
    report: Mapped[str | None]
    """As JSON, with the step timings. It is text because jsonb refuses some characters."""


class Evidence(Numbered):
    __tablename__ = "evidence"

    check_id: Mapped[int] = _part_of("checks", index=True)
    media_type: Mapped[str]
    content: Mapped[bytes]


class Incident(Numbered):
    __tablename__ = "incidents"
    __table_args__ = (
        Index(None, "monitor_id", "opened"),
        Index(
            "ix_incidents_one_open",
            "monitor_id",
            "subject",
            unique=True,
            sqlite_where=_IS_OPEN,
            postgresql_where=_IS_OPEN,
        ),
    )

    monitor_id: Mapped[int] = _part_of("monitors")
    subject: Mapped[str]
    """`checkout` or `checks`. Each can have one open incident."""
    trouble: Mapped[Trouble] = mapped_column(Text)
    opened: Mapped[datetime]
    closed: Mapped[datetime | None]
    ending: Mapped[str] = mapped_column(default="")
    step: Mapped[str]
    cause: Mapped[str]


class Alert(Numbered):
    __tablename__ = "alerts"
    __table_args__ = (UniqueConstraint("incident_id", "closing"),)

    incident_id: Mapped[int] = _part_of("incidents")
    closing: Mapped[bool]
    raised: Mapped[datetime]
    tone: Mapped[str]
    title: Mapped[str]
    body: Mapped[str]
    check_id: Mapped[int | None] = mapped_column(
        ID, ForeignKey("checks.id", ondelete="SET NULL"), index=True
    )


class Delivery(Numbered):
    __tablename__ = "deliveries"
    __table_args__ = (
        UniqueConstraint("alert_id", "recipient_id"),
        Index(None, "state", "recipient_id"),
        _FRESH_IDS,
    )

    alert_id: Mapped[int] = _part_of("alerts")
    recipient_id: Mapped[int] = _part_of("recipients", index=True)
    state: Mapped[DeliveryState] = mapped_column(Text, default="waiting")
    attempts: Mapped[int] = mapped_column(default=0)
    due: Mapped[datetime]
    held_until: Mapped[datetime | None]
    """A runner is sending it, and no other may."""
    error: Mapped[str] = mapped_column(default="")

    alert: Mapped[Alert] = relationship()
    recipient: Mapped[Recipient] = relationship()


class Runner(Base):
    __tablename__ = "runners"

    id: Mapped[str] = mapped_column(primary_key=True)
    seen: Mapped[datetime]
