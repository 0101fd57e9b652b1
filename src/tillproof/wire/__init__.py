"""What stands between a shop and its provider: the TLS front, the faults and the isolation."""
