"""Runs scenarios against a shop. It emits typed events and never prints."""

from tillproof.engine.job import Options
from tillproof.engine.proof import ProofInterrupted, load_shop, prove

__all__ = ["Options", "ProofInterrupted", "load_shop", "prove"]
