"""Buys from the running copy, to learn its actions. All of it runs in the isolated worker."""
