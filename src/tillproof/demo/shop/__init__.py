"""A small shop on the standard library alone. It knows nothing of tillproof."""
