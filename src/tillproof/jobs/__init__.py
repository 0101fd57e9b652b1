"""Durable queues on DBOS, and the runner that keeps them fed."""
