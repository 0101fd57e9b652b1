"""The SQL store: its schema, its migrations and its queries, on SQLite or PostgreSQL."""
