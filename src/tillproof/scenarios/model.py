"""The form of a scenario."""

from typing import Literal

from pydantic import ConfigDict, PositiveInt

from tillproof.core.faults import Fault, Forgery
from tillproof.core.pricing import Basket
from tillproof.core.record import Record

PLAIN_PURCHASE = "plain-purchase"

Role = Literal[
    "usual", "cheap", "dear", "extra", "inexact", "truncating", "taxed", "large", "negative"
]
"""A product, and how many of it, chosen from the shop's own: see `picks`."""


class Move(Record):
    model_config = ConfigDict(extra="forbid")

    do: Literal[
        "add",
        "remove",
        "change",
        "checkout",
        "cancel",
        "approve",
        "finish",
        "plant",
        "restart",
        "seek-way-back",
        "retry",
    ]
    buyer: str = "buyer"
    product: Role = "usual"
    sku: str | None = None
    """A particular product, in place of a role."""
    quantity: int | None = None
    tab: str | None = None
    """Names the tab that `checkout` or `plant` opens, or the one to use. Default: the latest."""
    presenting: str | None = None
    """Finish with the payment of this other tab."""
    forgery: Forgery | None = None
    times: PositiveInt = 1
    at_once: bool = False
    cookies: bool = True
    must_finish: bool = True
    """False where a shop may honestly turn the buyer away for good."""


class Scenario(Record):
    model_config = ConfigDict(extra="forbid")

    id: str
    title: str
    """`{provider}` stands for the provider's name."""
    steps: tuple[Move, ...]
    faults: tuple[Fault, ...] = ()
    honest: bool = True
    """False when the basket is one that the shop is right to refuse."""
    watches: Literal["effects", "tax"] | None = None
    """What it must be able to see in order to pass. It can still fail without."""

    def title_for(self, provider: str) -> str:
        return self.title.replace("{provider}", provider)


def purchase_of(basket: Basket, scenario_id: str = PLAIN_PURCHASE, title: str = "") -> Scenario:
    adding = (Move(do="add", sku=sku, quantity=count) for sku, count in basket)
    paying = (Move(do="checkout"), Move(do="approve"), Move(do="finish"))
    return Scenario(id=scenario_id, title=title, steps=(*adding, *paying))
