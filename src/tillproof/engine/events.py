"""What a proof tells its front end while it runs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from tillproof.core.results import Result


@dataclass(frozen=True)
class Working:
    """What is under way now. It replaces the one before."""

    text: str


@dataclass(frozen=True)
class Notice:
    text: str
    warning: bool = False


@dataclass(frozen=True)
class Attaching:
    """How a shop that tillproof does not start must be started."""

    variables: Mapping[str, str]
    authority: Path
    shell_file: Path
    container_file: Path
    mount: str
    needs_host_network: bool


@dataclass(frozen=True)
class ScenarioStarted:
    scenario: str
    number: int
    count: int


@dataclass(frozen=True)
class ScenarioFinished:
    result: Result


Event = Working | Notice | Attaching | ScenarioStarted | ScenarioFinished
Emit = Callable[[Event], None]
