"""The kinds of purchase that are tried."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

PRICE = Decimal("20.00")
REFUND = Decimal("4.00")
REFUND_CAP = Decimal("10.00")


@dataclass(frozen=True)
class Story:
    faults: tuple[dict[str, object], ...] = ()
    hold: Literal["capture", "void"] | None = None
    """What becomes of its authorization, if it makes one."""
    refund: Literal["once", "by everyone"] | None = None
    """By everyone: each process asks under a key of its own, and only the cap stops them."""
    by_event: bool = False
    """The buyer never returns, and the shop hears of the approval from an event."""


def _fault(operation: str, effect: str, **more: object) -> tuple[dict[str, object], ...]:
    return ({"operation": operation, "effect": effect, **more},)


STORIES = {
    "plain": Story(refund="once"),
    "by event": Story(by_event=True),
    "slow capture": Story(_fault("capture", "delay", wait_s=0.2)),
    "capture never arrives": Story(_fault("capture", "error")),
    "capture's answer lost": Story(_fault("capture", "reset", when="after")),
    "funding declined": Story(_fault("capture", "outcome", outcome="funding-declined")),
    "capture declined": Story(_fault("capture", "outcome", outcome="declined")),
    "pending": Story(_fault("capture", "outcome", outcome="pending")),
    "authorize and capture": Story(hold="capture"),
    "authorize and void": Story(hold="void"),
    "refund's answer lost": Story(_fault("refund", "reset", when="after"), refund="once"),
    "slow refund": Story(_fault("refund", "delay", wait_s=0.2), refund="once"),
    "refunds up to the cap": Story(refund="by everyone"),
}


@dataclass(frozen=True)
class Purchase:
    name: str
    """Its buyer, and its reference."""
    story: Story
    budget: str
    abandoned: bool = False
    """Nobody tries again after the kill, so only the sweeper is left."""
