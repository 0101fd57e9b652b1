"""A tea shop that leaves its money to tillproof.guard."""
