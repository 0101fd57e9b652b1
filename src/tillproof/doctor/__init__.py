"""Finds what is missing on this machine, and says how to get it. It changes nothing."""
