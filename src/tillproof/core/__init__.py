"""The types that every other part shares. Nothing here does I/O."""
