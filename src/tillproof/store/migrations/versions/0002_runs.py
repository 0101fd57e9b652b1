"""Runs with their files, and the counts of what visitors do."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    texts = ("id", "kind", "shop", "day", "outcome", "headline", "origin")
    counts = ("passed", "failed", "inconclusive", "skipped", "simulated", "bugs", "breadth")
    op.create_table(
        "runs",
        *(sa.Column(name, sa.Text(), nullable=False) for name in texts),
        *(sa.Column(name, sa.Text()) for name in ("backend", "currency", "part_of")),
        *(sa.Column(name, sa.Integer(), nullable=False) for name in counts),
        sa.Column("started", sa.DateTime(timezone=True), nullable=False),
        sa.Column("seconds", sa.Double(), nullable=False),
        sa.Column("stake_minor", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_runs")),
    )
    op.create_index(op.f("ix_runs_started"), "runs", ["started"])
    op.create_index(
        "ix_runs_by_shop", "runs", ["shop", "started", "part_of", "kind", "outcome", "breadth"]
    )
    op.create_table(
        "run_files",
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("run_id", "name", "media_type")),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("packed", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["run_id"], ["runs.id"], name=op.f("fk_run_files_run_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("run_id", "name", name=op.f("pk_run_files")),
    )
    op.create_table(
        "uses",
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("action", "period")),
        sa.Column("times", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("action", "period", name=op.f("pk_uses")),
    )
