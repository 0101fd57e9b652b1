"""Brings proofs, scans, repairs and checks into the store, with their evidence."""
