"""The desk's pages. They are plain forms, with no script."""

from tillproof.desk.web.serving import Running, running_desk

__all__ = ["Running", "running_desk"]
