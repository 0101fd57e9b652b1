"""What a model may use, and what it has used."""

from decimal import Decimal

from tillproof.core.record import Record


class Usage(Record):
    """None stands for a figure that was not reported."""

    turns: int | None = None
    tokens: int | None = None
    cost_usd: Decimal | None = None

    def __add__(self, other: "Usage") -> "Usage":
        pairs = {name: (own, getattr(other, name)) for name, own in self}
        reported = {name: [n for n in pair if n is not None] for name, pair in pairs.items()}
        return Usage.model_validate({name: sum(some) for name, some in reported.items() if some})


class Allowance(Record):
    seconds: float
    tokens: int
    cost_usd: Decimal
    turns: int | None = None
    """How many answers a model may give. An outside agent is not held to it."""
