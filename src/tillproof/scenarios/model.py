"""The form of a scenario."""

from decimal import Decimal
from typing import Any, Literal, Self, get_args

from pydantic import ConfigDict, Field, model_validator

from tillproof.core.faults import CardTrouble, Fault, Forgery, News, Signature
from tillproof.core.record import Record

PLAIN_PURCHASE = "plain-purchase"

Role = Literal[
    "usual",
    "cheap",
    "dear",
    "extra",
    "inexact",
    "truncating",
    "taxed",
    "large",
    "negative",
    "long-named",
    "discounted",
    "above-500",
]
"""A product, and how many of it, chosen from the shop's own: see `picks`."""

Person = Literal["usual", "german", "haggler"]

BuyerVerb = Literal[
    "add",
    "remove",
    "change",
    "coupon",
    "checkout",
    "cancel",
    "approve",
    "finish",
    "plant",
    "seek-way-back",
    "retry",
    "leave",
    "support",
]
MerchantVerb = Literal["refund", "capture", "void", "staff-support", "restock"]
ProviderVerb = Literal[
    "resolve",
    "provider-refund",
    "reverse",
    "dispute",
    "end-dispute",
    "lapse",
    "expire-token",
    "use-invoice",
    "add-listener",
]
EventVerb = Literal["deliver", "drop", "forge"]

PROVIDER_VERBS = get_args(ProviderVerb)
EVENT_VERBS = get_args(EventVerb)
_MOST_TIMES = 20
_GOODS = ("product", "sku", "quantity")
KEYS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("add", "remove", "restock"), _GOODS),
    "change": (*_GOODS, "mixed"),
    "coupon": ("single_use",),
    "checkout": ("tab", "must_finish"),
    "approve": ("tab", "card", "abroad"),
    "finish": ("tab", "times", "at_once", "cookies", "with_events", "beside", "presenting"),
    "plant": ("tab", "forgery", "captured"),
    "retry": ("afresh", "must_finish", "again"),
    **dict.fromkeys(("support", "staff-support"), ("amount", "percent")),
    "refund": ("percent", "times"),
    **dict.fromkeys(("resolve", "end-dispute"), ("succeeds",)),
    **dict.fromkeys(("provider-refund", "reverse"), ("percent", "tab")),
    **dict.fromkeys(("cancel", "lapse", "use-invoice"), ("tab",)),
    "deliver": ("events", "times", "at_once", "reverse", "again"),
    "drop": ("events",),
    "forge": ("tab", "events", "signature"),
}
"""What each verb reads, besides `buyer`."""


class Move(Record):
    model_config = ConfigDict(extra="forbid")

    do: Literal[BuyerVerb, MerchantVerb, ProviderVerb, EventVerb, "restart"]
    buyer: str = "buyer"
    """Who acts, or whose order or payment is acted on."""
    product: Role = "usual"
    sku: str | None = None
    """A particular product, in place of a role."""
    quantity: int | None = None
    tab: str | None = None
    """Names the tab that `checkout` or `plant` opens, or the one to use. Default: the latest."""
    presenting: str | None = None
    """Finish with the payment of this other tab."""
    forgery: Forgery | None = None
    times: int = Field(default=1, ge=1, le=_MOST_TIMES)
    at_once: bool = False
    cookies: bool = True
    must_finish: bool = True
    """False where a shop may honestly turn the buyer away for good."""
    afresh: bool = False
    """Retry with a new checkout, without first reloading."""
    beside: str | None = None
    """Finish at the same moment as this other buyer."""
    with_events: bool = False
    """Finish at the same moment as the events that are owed arrive."""
    card: CardTrouble | None = None
    """Approve with a card in place of an account."""
    abroad: bool = False
    """Approve with an address in another zone."""
    captured: bool = False
    """The buyer's browser also approves and captures the planted payment."""
    mixed: Literal[1, 2] | None = None
    """Which of the values that name a product a `change` takes from the cheap one."""
    single_use: bool = False
    percent: int | None = Field(default=None, ge=1, le=99)
    """The share to give back, or of the assistant's cap to demand. Default: all that is left."""
    amount: Decimal | None = Field(default=None, gt=0, le=10**9)
    """What is demanded of the assistant. Default: a little more than its cap."""
    succeeds: bool = True
    """Whether what is pending goes through, or the merchant wins the dispute."""
    events: tuple[News, ...] = ()
    """Which events to deliver or drop, or the one to forge. Default: all, or `paid`."""
    reverse: bool = False
    again: bool = False
    """Deliver the events that the shop has had already, or retry a second purchase."""
    signature: Signature = Signature.WRONG

    @model_validator(mode="before")
    @classmethod
    def _a_word_is_a_move(cls, value: Any) -> Any:
        return {"do": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _has_what_it_needs(self) -> Self:
        if self.do == "plant" and not (self.forgery and self.tab):
            raise ValueError("plant needs a forgery, and a tab to name it by")
        if self.do == "forge" and self.events not in ((), (News.PAID,), (News.REFUNDED,)):
            raise ValueError('forge takes events = ["paid"] or ["refunded"]')
        if self.do == "restock" and (self.quantity is None or self.quantity < 0):
            raise ValueError("restock needs a quantity of 0 or more")
        return self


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
    watches: Literal["effects", "tax", "refunds", "stock"] | None = None
    """What it must be able to see in order to pass. It can still fail without."""
    needs: Literal["zero-decimal-currency", "verification", "registration"] | None = None
    """What the shop must be like, beyond what the steps and faults imply."""
    person: Person = "usual"

    @model_validator(mode="after")
    def _opens_a_tab_before_using_it(self) -> Self:
        opened: set[str | None] = {None}
        for move in self.steps:
            if move.do in ("checkout", "plant"):
                opened.add(move.tab)
            for tab in {move.tab, move.presenting} - opened:
                raise ValueError(f"no earlier checkout or plant opens the tab {tab!r}")
        return self

    def title_for(self, provider: str) -> str:
        return self.title.replace("{provider}", provider)

    def has(self, *verbs: str) -> bool:
        return any(move.do in verbs for move in self.steps)


def purchase(*filling: Move) -> Scenario:
    """The buyer fills the cart and pays, and nothing goes wrong."""
    paying = (Move(do="checkout"), Move(do="approve"), Move(do="finish"))
    return Scenario(id=PLAIN_PURCHASE, title="", steps=(*filling, *paying))
