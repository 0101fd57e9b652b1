"""Loads what copies one kind of database, and puts its failures into words."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType

from tillproof.core.errors import HarnessError
from tillproof.core.redaction import MASK
from tillproof.shop.databases.address import PASSWORD_VARIABLE, Server
from tillproof.shop.readers.rows import missing_driver

_EXTRAS = {"postgresql": "postgres", "mysql": "mysql", "mongodb": "mongo"}


@contextmanager
def driver_for(source: Server) -> Iterator[ModuleType]:
    try:
        driver = import_module(f"{__package__}.{source.kind}")
    except ImportError:
        raise missing_driver(_EXTRAS[source.kind]) from None
    try:
        yield driver
    except driver.FAILURES as error:
        reason = " ".join(str(error).partition(" (configured timeouts")[0].split())
        reason = (reason.replace(source.password, MASK) if source.password else reason)[:300]
        hint = f"It must be running. A password is taken from {PASSWORD_VARIABLE}, or from .env."
        raise HarnessError(f"{source.address()} cannot be copied: {reason}", hint) from None
