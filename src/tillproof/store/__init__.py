"""The SQL store: its schema, its migrations and its queries, on SQLite or PostgreSQL."""

# Whoever has the schema has all of its tables.
from tillproof.store import job_tables, run_tables

__all__ = ["job_tables", "run_tables"]
