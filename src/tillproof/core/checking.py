"""What one check of a live checkout found."""

from datetime import datetime
from typing import Literal

from tillproof.core.errors import ExitCode
from tillproof.core.record import Record
from tillproof.core.spending import Usage

Status = Literal["up", "healed", "degraded", "blocked", "down"]
Cause = Literal[
    "unreachable",
    "error-page",
    "missing-control",
    "unusable-control",
    "unsafe-step",
    "order-placed",
    "sold-out",
    "payment",
    "total",
    "order-button",
    "heal",
    "request",
    "console",
    "bot-wall",
]


class TimedStep(Record):
    step: str
    """Such as `click role:button:Add to basket`. It never holds what was typed."""
    seconds: float
    ok: bool = True


class CheckProblem(Record):
    cause: Cause
    step: str
    message: str
    hint: str = ""


class Heal(Record):
    version: int
    difference: str
    """The steps before and after, as a unified diff."""


class Check(Record):
    status: Status
    url: str
    started: datetime
    seconds: float
    steps: tuple[TimedStep, ...] = ()
    problems: tuple[CheckProblem, ...] = ()
    """The first is what decided the status."""
    notes: tuple[str, ...] = ()
    """Variations that needed no heal, such as a banner that was closed."""
    usage: Usage = Usage()
    heal: Heal | None = None
    healable: bool = False
    """It is down in a way that a heal may mend, and none was tried."""
    outgoing_address: str | None = None

    @property
    def model_calls(self) -> int:
        return self.usage.turns or 0

    def exit_code(self) -> ExitCode:
        if self.status == "blocked":
            return ExitCode.COULD_NOT_TELL
        return ExitCode.OK if self.status in ("up", "healed") else ExitCode.SHOP_AT_FAULT
