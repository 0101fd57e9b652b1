"""Registered shops, workers and jobs."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "shops",
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("name", "key", "shop")),
        sa.Column("variant", sa.Text()),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_shops")),
    )
    op.create_table(
        "workers",
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("name", "shop_keys")),
        sa.Column("alive_until", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_workers")),
    )
    texts = ("batch", "purpose", "kind", "subject", "wish", "state", "progress", "played", "error")
    flags = ("is_bad_input", "awaits_merging")
    op.create_table(
        "jobs",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        *(sa.Column(name, sa.Text(), nullable=False) for name in texts),
        *(sa.Column(name, sa.Text()) for name in ("shop_key", "worker", "attempt", "run")),
        *(sa.Column(name, sa.Integer(), nullable=False) for name in ("place", "tries")),
        *(sa.Column(name, sa.Boolean(), nullable=False) for name in flags),
        sa.Column("created", sa.DateTime(timezone=True), nullable=False),
        *(sa.Column(name, sa.DateTime(timezone=True)) for name in ("started", "ended")),
        sa.Column("shard", sa.LargeBinary()),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_jobs")),
    )
    for column in ("batch", "state", "awaits_merging"):
        op.create_index(op.f(f"ix_jobs_{column}"), "jobs", [column])
