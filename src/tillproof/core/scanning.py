"""What a scan of source code found."""

from enum import StrEnum
from typing import Literal

from pydantic import Field

from tillproof.core.errors import ExitCode
from tillproof.core.record import Record

UNNAMED_API = "API not identified"
AGE_RULES = (
    "deprecated-server-sdk",
    "v1-payments-api",
    "classic-api",
    "checkout-js-v4",
    "js-sdk-v5",
)
"""The rules that find old code."""


class Severity(StrEnum):
    """How bad it is if the finding is true."""

    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"


class Confidence(StrEnum):
    """How likely it is to be true."""

    HIGH = "high"
    MEDIUM = "medium"
    LOW = "low"


class Place(Record):
    file: str
    """Relative to the scanned folder, with forward slashes."""
    line: int
    column: int = 1
    end_column: int = 1
    """Just past the marked part of that line."""
    source: str = ""
    """The line itself, without secrets. A long one is cut around the marked part."""
    mark: tuple[int, int] = (0, 0)
    """The marked part, as a slice of `source`."""
    label: str = ""


class Finding(Place):
    rule: str
    severity: Severity
    confidence: Confidence
    message: str
    related: tuple[Place, ...] = ()
    fingerprint: str = ""
    """Stays the same when the line moves."""


class RuleEntry(Record):
    id: str
    severity: Severity
    """The worst that it reports."""
    title: str
    risk: str
    remedy: str
    scenario: str | None
    """The scenario of `prove` that would confirm a finding."""
    further: tuple[str, ...] = ()
    """The scenarios for its other kinds of finding."""


class ApiUse(Record):
    provider: str
    api: str
    provable: bool
    """Whether `prove` supports it."""
    files: tuple[str, ...]


class Unread(Record):
    file: str
    reason: str


class Notice(Record):
    """A mistake in a comment that is meant for the scanner."""

    file: str
    line: int
    message: str


class Crash(Record):
    """A part of the scanner that failed, so that findings may be missing."""

    part: str
    error: str


class BaselineEntry(Record):
    rule: str
    file: str
    fingerprint: str


class Scan(Record):
    format: Literal[1] = 1
    target: str
    commit: str | None = None
    """What was cloned."""
    folder: str | None = None
    """Where the scanned folder lies in its git repository: empty, or ending in a slash."""
    found_payment_code: bool = False
    """Whether there is any code that the rules apply to."""
    findings: tuple[Finding, ...] = ()
    rules: tuple[RuleEntry, ...] = ()
    apis: tuple[ApiUse, ...] = ()
    unread: tuple[Unread, ...] = ()
    """Files that may matter and were not read, or only in part."""
    notices: tuple[Notice, ...] = ()
    crashes: tuple[Crash, ...] = ()
    ignored: dict[str, int] = Field(default_factory=dict)
    """Findings that are not shown, by `comment`, `baseline` or `threshold`."""
    stale: tuple[BaselineEntry, ...] = ()
    """Entries of the baseline that match no finding."""
    skipped: dict[str, int] = Field(default_factory=dict)
    """How many files and folders were left out, by reason."""
    files: int = 0
    parsed: int = 0
    seconds: float = 0

    def having(self, severity: Severity) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity is severity]

    def exit_code(self) -> ExitCode:
        if self.having(Severity.ERROR) or self.having(Severity.WARNING):
            return ExitCode.SHOP_AT_FAULT
        return ExitCode.COULD_NOT_TELL if self.crashes else ExitCode.OK
