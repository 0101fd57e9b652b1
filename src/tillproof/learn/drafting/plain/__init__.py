"""Turns what the browser sent into plain requests, where purchases show that they do the same."""
