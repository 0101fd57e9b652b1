"""The twin by itself: its listeners, its controls and its page."""

from tillproof.server.twin import Twin

__all__ = ["Twin"]
