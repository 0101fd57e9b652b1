"""Work that waits for a worker, and what has become of it."""

from datetime import datetime
from typing import Literal

from tillproof.core.money import Money
from tillproof.core.record import Record
from tillproof.core.results import Verdict

JobKind = Literal["proof", "search", "scan"]
JobState = Literal["waiting", "running", "done", "failed", "cancelled"]
UNDER_WAY: tuple[JobState, ...] = ("waiting", "running")


class RegisteredShop(Record):
    name: str
    shop: str
    """The name under which its runs are listed."""
    is_demo: bool = False


class Wish(Record):
    """What a job is to do with its subject."""

    only: tuple[str, ...] = ()
    seed: int = 0
    schedules: int = 0
    """Of all shards together."""
    shard: int = 0
    shards: int = 1
    allow_private: bool = False


class Played(Record):
    scenario: str
    title: str
    verdict: Verdict
    simulated: bool = False
    at_stake: Money | None = None
    message: str = ""


class Progress(Record):
    text: str = ""
    done: int = 0
    total: int | None = None
    played: tuple[Played, ...] = ()


class Job(Record):
    id: str
    batch: str
    kind: JobKind
    subject: str
    """A registered shop's name, or a repository's address."""
    state: JobState
    created: datetime
    started: datetime | None = None
    ended: datetime | None = None
    worker: str | None = None
    tries: int = 0
    progress: Progress = Progress()
    run: str | None = None
    error: str = ""
    is_bad_input: bool = False
    """It failed for a mistake in the shop file or the address."""


class Batch(Record):
    """What was asked for at once: one proof or scan, the demo's two proofs, a search's shards."""

    id: str
    jobs: tuple[Job, ...]
    is_over: bool
    runs: tuple[str, ...]
    """What came of it. A search's shards make one."""
    workers: int
    """How many are alive. With none, it waits."""
