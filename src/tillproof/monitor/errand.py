"""What a job asks of the process that drives the browser, and what comes back."""

from decimal import Decimal
from typing import Any

from pydantic import ConfigDict, Field

from tillproof.core.checking import Check
from tillproof.core.monitoring import Stage
from tillproof.core.record import Record
from tillproof.core.spending import Usage

NO_MODEL = "none"


class Seed(Record):
    """What discovery starts from."""

    buyer: dict[str, Any] = Field(default_factory=dict)
    access: dict[str, Any] = Field(default_factory=dict)
    sign_up: bool = True


class Errand(Record):
    stage: Stage
    url: str
    path: str = ""
    """The path file's text. Discovery has `seed` instead."""
    seed: Seed = Field(default_factory=Seed)
    model: str = NO_MODEL
    allowed_usd: Decimal = Decimal(0)
    limit_s: float


class Outcome(Record):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    report: Check | None = None
    path: str = ""
    """The text of a path that was learned or healed."""
    notes: tuple[str, ...] = ()
    """What discovery has to say, such as that it made an account."""
    screenshot: bytes | None = None
    usage: Usage = Usage()
    at_risk_usd: Decimal = Decimal(0)
    """What a model was allowed to spend, in case its cost is not known."""
    error: str = ""
    """Why nothing can be said about the shop."""
    seconds: float = 0
