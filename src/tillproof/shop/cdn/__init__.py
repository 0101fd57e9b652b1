"""Copies, from npm, of what a shop's pages load from public CDNs."""
