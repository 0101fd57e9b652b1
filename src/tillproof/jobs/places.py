"""A shop as one machine has it."""

from pathlib import Path

from tillproof.core.record import Record
from tillproof.engine import load_shop
from tillproof.shop.file import ShopFile


class Place(Record):
    file: Path
    variant: str | None = None
    is_demo: bool = False


def load_startable(path: Path, variant: str | None) -> ShopFile:
    file = load_shop(path, variant)
    if file.attached:
        message = "A worker can only prove a shop that it starts itself."
        raise file.source.mistake(("shop",), message, "Give it a start command.")
    return file
