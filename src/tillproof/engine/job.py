"""What the process that runs the scenarios is told, and what it reports."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tillproof.core.results import Problem, Result
from tillproof.engine.events import Emit, Event
from tillproof.scenarios import Scenario
from tillproof.shop.confinement import Confinement
from tillproof.shop.file import ShopFile

if TYPE_CHECKING:
    from tillproof.engine.stage import Stage

Errand = Callable[["Stage", Emit, Callable[[object], Any]], None]
"""Its last argument puts a question to the process that sent it."""

INTERRUPTED = Problem(message="The proof was interrupted.")


@dataclass(frozen=True)
class Options:
    only: tuple[str, ...] = ()
    seed: int = 0
    isolate: bool | None = None
    """True insists on isolation, False does without, and None takes it where it can be had."""
    allow_remote: bool = False
    listen: str = "127.0.0.1"
    """Where the front listens for a shop that is attached."""
    repeat: tuple[str, ...] | None = None
    """The start of the command that repeats a scenario, where it is not `tillproof prove`."""
    backend: str = "twin"
    public_url: str | None = None
    """Where the sandbox can send events. The user leads it to `public_port` on loopback."""
    public_port: int = 8788
    jobs: int = 1
    """How many copies of the shop play side by side."""
    scenario_files: tuple[Path, ...] = ()
    """More of the user's scenarios, beside those that the shop file lists."""
    cache: Path | None = None
    """What `{cache}` stands for, where it is not the usual folder."""
    confinement: Confinement | None = None
    """Walls around every command of the shop file."""
    disguise: bool = False
    """Buyers have names and addresses that no shop could tell from its customers'."""
    is_a_copy: bool = False
    """The shop may have been changed, so that the run says nothing of the original."""


@dataclass(frozen=True)
class Job:
    file: ShopFile
    options: Options
    scenarios: list[Scenario]
    """Those whose products and actions are tried first."""
    run_id: str
    run_folder: Path
    attach_folder: Path
    cache: Path
    scratch: Path
    """Holds the shop's data. The worker makes it and removes it."""
    unisolated_because: str | None
    bridged_ports: frozenset[int]
    setup_only: bool = False
    """Set-up needs the network, and isolation cannot be left, so each has its own worker."""
    errand: Errand | None = None
    """What is done in place of scenarios."""


@dataclass(frozen=True)
class Question:
    content: object


@dataclass(frozen=True)
class Reply:
    content: object


class Ready:
    """The first purchase is made, and scenarios may come."""


@dataclass(frozen=True)
class Ending:
    isolated: bool = False
    refused_hosts: tuple[str, ...] = ()
    problem: Problem | None = None


Message = Event | Ready | Result | Ending | Question
