"""Writes a shop file by running a copy of the shop against the twin."""
