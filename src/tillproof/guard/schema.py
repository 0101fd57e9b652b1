"""The guard's tables, which stand beside the shop's own. Times are UTC, and sums in minor units."""

from datetime import UTC, datetime
from decimal import Decimal

from sqlalchemy import BigInteger, Column, DateTime, Index, Integer, MetaData, Table, Text

from tillproof.core.money import minor_unit

FORMAT = 1
metadata = MetaData()

formats = Table("guard_format", metadata, Column("format", Integer, nullable=False))

# `document` is the commitment. The other columns repeat parts of it, for queries.
commitments = Table(
    "guard_commitments",
    metadata,
    Column("id", Text, primary_key=True),
    Column("buyer", Text, nullable=False, index=True),
    Column("reference", Text, index=True),
    Column("state", Text, nullable=False),
    Column("currency", Text, nullable=False),
    Column("amount_minor", BigInteger, nullable=False),
    Column("refunded_minor", BigInteger, nullable=False),
    Column("refunding_minor", BigInteger, nullable=False),
    Column("budget", Text, index=True),
    Column("held_minor", BigInteger, nullable=False),
    Column("payment_id", Text),
    Column("created_at", DateTime, nullable=False, index=True),
    Column("expires_at", DateTime, nullable=False),
    Column("look_at", DateTime, index=True),
    Column("document", Text, nullable=False),
    Index("ix_guard_commitments_state", "state", "expires_at"),
)

# The provider's ids of payments, authorizations, captures and refunds.
names = Table(
    "guard_names",
    metadata,
    Column("name", Text, primary_key=True),
    Column("commitment_id", Text, nullable=False),
    Column("payment_id", Text, nullable=False),
)

refunds = Table(
    "guard_refunds",
    metadata,
    Column("id", Text, primary_key=True),
    Column("commitment_id", Text, nullable=False, index=True),
    Column("role", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("currency", Text, nullable=False),
    Column("amount_minor", BigInteger, nullable=False),
    Column("at", DateTime, nullable=False, index=True),
)

budgets = Table(
    "guard_budgets",
    metadata,
    Column("name", Text, primary_key=True),
    Column("currency", Text, nullable=False),
    Column("limit_minor", BigInteger, nullable=False),
)

events = Table(
    "guard_events",
    metadata,
    Column("id", Text, primary_key=True),
    Column("at", DateTime, nullable=False),
)

log = Table(
    "guard_log",
    metadata,
    # SQLite numbers rows by itself only in a column that is declared INTEGER.
    Column("number", BigInteger().with_variant(Integer(), "sqlite"), primary_key=True),
    Column("subject", Text, nullable=False, index=True),
    Column("at", DateTime, nullable=False),
    Column("actor", Text, nullable=False),
    Column("state_before", Text),
    Column("state_after", Text),
    Column("note", Text, nullable=False),
)


def stored_time(at: datetime) -> datetime:
    return at.astimezone(UTC).replace(tzinfo=None)


def to_minor(amount: Decimal, currency: str) -> int:
    return int(amount / minor_unit(currency))


def from_minor(amount_minor: int, currency: str) -> Decimal:
    return int(amount_minor) * minor_unit(currency)
