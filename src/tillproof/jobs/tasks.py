"""What a job's own process does. It never touches the store."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from tillproof import demo
from tillproof.core.errors import HarnessError, TillproofError
from tillproof.core.jobs import JobKind, Played, Progress, Wish
from tillproof.core.redaction import Redactor
from tillproof.core.results import Result, Run, Verdict
from tillproof.core.scanning import Scan
from tillproof.engine import Options, prove
from tillproof.engine.events import Event, Notice, ScenarioFinished, ScenarioStarted, Working
from tillproof.engine.job import INTERRUPTED
from tillproof.engine.search.exploration import Limits, explore_share
from tillproof.engine.search.sharing import Shard, Share
from tillproof.jobs.places import Place, load_startable
from tillproof.shop.setup import cache_folder
from tillproof.system.files import remove_tree

Tell = Callable[[Progress], None]


@dataclass(frozen=True)
class Task:
    kind: JobKind
    subject: str
    wish: Wish
    place: Place | None
    home: Path
    """The worker's, which keeps set-up caches."""
    folder: Path
    """The process's TILLPROOF_HOME, so that a lost attempt leaves no run behind."""


def carry_out(task: Task, tell: Tell) -> Run | Shard | Scan:
    try:
        return _play(task, task.place, tell) if task.place else _scan(task, tell)
    except TillproofError:
        raise
    except Exception as error:
        cause = Redactor()(f"{type(error).__name__}: {error}")
        raise HarnessError(f"tillproof itself failed: {cause}") from None
    except KeyboardInterrupt:  # The worker may be dead.
        remove_tree(task.folder)
        raise


def _scan(task: Task, tell: Tell) -> Scan:
    from tillproof.scan.public import scan_public

    tell(Progress(text="Fetching and reading the repository"))
    return scan_public(task.subject, allow_private=task.wish.allow_private)


def _play(task: Task, place: Place, tell: Tell) -> Run | Shard:
    # By its bare name, from its folder, so that no command on a receipt shows this machine's path.
    file, wish = load_startable(Path(place.file.name), place.variant), task.wish
    options = Options(wish.only, wish.seed, cache=cache_folder(file, task.home))
    found: Run | Shard
    if task.kind == "search":
        limits, share = Limits(schedules=wish.schedules), Share(wish.shard, wish.shards)
        found = explore_share(file, options, limits, share, _Teller(tell))
    else:
        if place.is_demo:
            options = replace(options, only=wish.only or demo.TOUR, repeat=("tillproof", "demo"))
        found = prove(file, options, _Teller(tell))
    # As when a machine shuts down. Another try may do better.
    if (found.run if isinstance(found, Shard) else found).problem == INTERRUPTED:
        raise KeyboardInterrupt
    return found


class _Teller:
    def __init__(self, tell: Tell) -> None:
        self._tell, self._progress = tell, Progress()
        self(Working("Starting the shop"))

    def __call__(self, event: Event) -> None:
        changes: dict[str, object] = {}
        match event:
            case Working() | Notice():
                changes = {"text": event.text}
            case ScenarioStarted():
                changes = {"text": event.scenario, "done": event.number - 1, "total": event.count}
            case ScenarioFinished():
                done = self._progress.done + (self._progress.total is not None)
                changes = {"done": done, "played": (*self._progress.played, _played(event.result))}
        self._progress = self._progress.model_copy(update=changes)
        self._tell(self._progress)


def _played(result: Result) -> Played:
    has_failed = result.verdict is Verdict.FAIL and result.violations
    new = tuple(violation for violation in result.violations if not violation.known)
    return Played(
        scenario=result.scenario,
        title=result.title,
        verdict=result.verdict,
        simulated=result.simulated,
        at_stake=result.model_copy(update={"violations": new}).at_stake,
        message=result.violations[0].message if has_failed else result.reason or "",
    )
