"""tillproof shows whether a shop's checkout takes money correctly."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tillproof.core.errors import TillproofError
    from tillproof.core.faults import Fault
    from tillproof.core.results import Run, Verdict
    from tillproof.core.scanning import Scan
    from tillproof.library import load_shop, prove
    from tillproof.scan import scan_code
    from tillproof.server import Twin

__version__ = "0.1.0"
__all__ = [
    "Fault",
    "Run",
    "Scan",
    "TillproofError",
    "Twin",
    "Verdict",
    "load_shop",
    "prove",
    "scan_code",
]

# Imported on first use: pytest loads this package in every run, and so does every command.
_HOMES = {
    "Fault": "core.faults",
    "Run": "core.results",
    "Scan": "core.scanning",
    "TillproofError": "core.errors",
    "Twin": "server",
    "Verdict": "core.results",
    "load_shop": "library",
    "prove": "library",
    "scan_code": "scan",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
