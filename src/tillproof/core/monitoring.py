"""What is known of a monitor, as it is listed, shown and written as JSON."""

from datetime import datetime
from decimal import Decimal
from typing import Literal

from tillproof.core.checking import Check, Status
from tillproof.core.errors import ExitCode
from tillproof.core.record import Record

Stage = Literal["discover", "check", "heal", "confirm"]
State = Literal["up", "degraded", "blocked", "down"]
"""What two checks in a row agree on."""
Trouble = Literal["degraded", "blocked", "down", "stopped"]
Result = Status | Literal["learned", "error"]
"""`error` is a failure of tillproof's own, which says nothing about the shop."""
DeliveryState = Literal["waiting", "sent", "abandoned"]


class StoredCheck(Record):
    id: int
    started: datetime
    stage: Stage
    result: Result
    seconds: float
    version: int | None
    cost_usd: Decimal | None
    error: str
    report: Check | None


class StoredIncident(Record):
    trouble: Trouble
    opened: datetime
    closed: datetime | None
    ending: str
    """The state that followed it."""
    step: str
    cause: str


class StoredDelivery(Record):
    title: str
    raised: datetime
    recipient: str
    state: DeliveryState
    attempts: int
    error: str


class StoredVersion(Record):
    number: int
    saved: datetime
    origin: str
    difference: str


class Allowlist(Record):
    confirmed: bool
    reason: str
    address: str | None


class MonitorSummary(Record):
    name: str
    url: str
    status: State | Literal["new", "learning", "paused", "stopped", "error"]
    state: State | None
    """The last that was confirmed, whatever has happened to the checks since."""
    detail: str
    every_s: int
    checked: datetime | None
    due: datetime | None
    version: int | None
    recipients: tuple[str, ...]
    undelivered: int
    allowlist: Allowlist

    def exit_code(self) -> ExitCode:
        if self.status in ("down", "degraded"):
            return ExitCode.SHOP_AT_FAULT
        is_well = self.status in ("up", "paused") and not self.undelivered
        return ExitCode.OK if is_well else ExitCode.COULD_NOT_TELL


class MonitorList(Record):
    format: Literal[1] = 1
    runners: int
    monitors: tuple[MonitorSummary, ...]

    def exit_code(self) -> ExitCode:
        codes = {monitor.exit_code() for monitor in self.monitors}
        worst_first = (ExitCode.SHOP_AT_FAULT, ExitCode.COULD_NOT_TELL)
        return next((code for code in worst_first if code in codes), ExitCode.OK)


class StepTiming(Record):
    step: str
    last_s: float
    median_s: float


class MonitorDetail(MonitorSummary):
    format: Literal[1] = 1
    keep_s: int
    model: str
    cap_usd: Decimal
    cost_usd: Decimal
    """Of all the checks that are kept, like `verdicts`."""
    heartbeat: str
    heartbeat_error: str
    verdicts: dict[str, int]
    timings: tuple[StepTiming, ...]
    checks: tuple[StoredCheck, ...]
    incidents: tuple[StoredIncident, ...]
    deliveries: tuple[StoredDelivery, ...]
    versions: tuple[StoredVersion, ...]


class Happening(Record):
    """One line of a runner's log."""

    at: datetime
    monitor: str
    kind: Result | Literal["alert", "sent", "unsent", "warning"]
    text: str
