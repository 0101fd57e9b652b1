"""A stored run of any kind, as it is listed."""

from datetime import date, datetime
from typing import Literal

from tillproof.core.checking import Check
from tillproof.core.money import Money
from tillproof.core.record import Record
from tillproof.core.repair import Repair
from tillproof.core.results import Run
from tillproof.core.scanning import Scan

Kind = Literal["proof", "search", "scan", "repair", "check"]
Outcome = Literal["pass", "fail", "inconclusive"]
Origin = Literal["command", "worker", "files"]
Whole = Run | Scan | Repair | Check
WHOLES: dict[Kind, type[Whole]] = {
    "proof": Run,
    "search": Run,
    "scan": Scan,
    "repair": Repair,
    "check": Check,
}


class RunSummary(Record):
    id: str
    kind: Kind
    shop: str
    """A shop's name, what was scanned, or the host that was checked."""
    started: datetime
    seconds: float
    outcome: Outcome
    headline: str
    backend: str | None = None
    breadth: int = 0
    """How many of the catalogue's scenarios a proof holds."""
    passed: int = 0
    failed: int = 0
    """Without the failures that the shop file knows of."""
    inconclusive: int = 0
    skipped: int = 0
    simulated: int = 0
    """How many of the failures are simulated."""
    bugs: int = 0
    """Distinct causes; a scan's errors and warnings; what a repair leaves; a check's problems."""
    at_stake: Money | None = None
    """The largest sum that each bug lost in one test purchase, added up."""
    origin: Origin = "command"
    part_of: str | None = None
    """The repair or the search that it was made for."""


def listed_name(shop: str, variant: str | None) -> str:
    """Variants that share a name must not pass for each other."""
    return f"{shop} ({variant})" if variant and variant not in shop else shop


class StoredFile(Record):
    name: str
    media_type: str
    size: int


class RunList(Record):
    total: int
    runs: tuple[RunSummary, ...]


class Tally(Record):
    runs: int
    passed: int
    failed: int
    inconclusive: int


class Group(Tally):
    key: str
    latest: datetime


class Day(Tally):
    day: date
    """In UTC."""
    most_at_stake: tuple[Money, ...]
    """In one run, for each currency."""


class ShopRuns(Record):
    shop: str
    total: int
    recent: tuple[RunSummary, ...]
    """Newest first."""
