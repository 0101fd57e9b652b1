"""What the user has said about the shop."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path

Ask = Callable[[str], str]
"""Puts a question to the user. The answer is empty where there is nobody to ask."""


@dataclass(frozen=True)
class Wishes:
    folder: Path
    out: Path
    start: str | None = None
    database: str | None = None
    env: Mapping[str, str] = field(default_factory=dict)
    seed: tuple[str, ...] = ()
    page: str = "/"
    model: str | None = None
    cap_usd: Decimal = Decimal(1)
    isolate: bool | None = None
    allow_remote: bool = False
    anyway: bool = False
    """Go on though the scan finds no checkout that can be proved."""
    browser_steps: bool = False
    """Keep them even where plain requests do the same."""
