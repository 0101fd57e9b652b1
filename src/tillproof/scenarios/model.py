"""The form of a scenario."""

from typing import Literal

from pydantic import ConfigDict, PositiveInt

from tillproof.core.faults import Fault, Forgery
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
    as_ordered: bool = False
    """True where the user vouches that the shop sells the basket just as it is added."""
    watches: Literal["effects", "tax"] | None = None
    """What it must be able to see in order to pass. It can still fail without."""

    def title_for(self, provider: str) -> str:
        return self.title.replace("{provider}", provider)


def purchase(*filling: Move) -> Scenario:
    """The buyer fills the cart and pays, and nothing goes wrong."""
    paying = (Move(do="checkout"), Move(do="approve"), Move(do="finish"))
    return Scenario(id=PLAIN_PURCHASE, title="", steps=(*filling, *paying))
