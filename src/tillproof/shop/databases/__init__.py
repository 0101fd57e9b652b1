"""Copies a database server's data once, and serves the copy to each run."""
