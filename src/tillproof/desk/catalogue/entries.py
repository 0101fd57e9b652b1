"""What a file says of each product, before any of it is interpreted."""

from dataclasses import dataclass, field

from tillproof.core.errors import InputError
from tillproof.desk.catalogue.words import printable


class JsonNumber(str):
    """A JSON number as it was written. Its point is always a decimal point."""


@dataclass(frozen=True)
class Entry:
    place: str
    """Such as `line 7`."""
    cells: dict[str, str]
    """By the product's field."""


@dataclass
class Sheet:
    entries: list[Entry] = field(default_factory=list)
    currencies: dict[str, str] = field(default_factory=dict)
    """Each sign or code that the file gives, with the first place that has it."""
    title: str = ""
    notes: list[str] = field(default_factory=list)


class Fault(InputError):
    """A problem in a catalogue. The reader puts the file's name before it."""

    def __init__(self, place: str, message: str, hint: str) -> None:
        super().__init__(message, hint)
        self.place = place


def quoted(value: str) -> str:
    text = printable(value[:200])
    return f"“{text if len(text) <= 60 else text[:59] + '…'}”"


def listed(items: list[str], most: int = 8) -> str:
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(items[:most]) + more
