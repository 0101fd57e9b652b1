"""Learns a store's checkout, replays and heals it, and infers a shop file from it."""
