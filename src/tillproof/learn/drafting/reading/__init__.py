"""Infers the order reader from what purchases leave in the database."""
