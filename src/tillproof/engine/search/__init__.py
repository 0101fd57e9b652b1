"""Searches for failures that no scenario was written for.

A `Schedule` is a story with twists: faults from `strikes` and moves from `detours`. The `Planner`
says which to play next, the `Logbook` plays each once and remembers how it went, and `shrinking`
makes each failure as short as it can be. `sharing` splits a search into shards, and `merging`
makes one run of them.
"""

from tillproof.engine.search.exploration import Limits, explore

__all__ = ["Limits", "explore"]
