"""What runs leave in TILLPROOF_HOME: their reports, and what it takes to repeat a failure."""

from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path

from pydantic import ValidationError

from tillproof.core.errors import HarnessError, InputError
from tillproof.core.record import Record
from tillproof.engine.events import Emit, Notice
from tillproof.scenarios import Scenario
from tillproof.system.files import make_unversioned, replace_file
from tillproof.system.settings import home_folder as home_folder

RUN = "run.json"
FAILURES = "failures.json"
UNLISTED = "unlisted"
"""An empty file beside a run that is not to be taken into the store as the shop's own."""

_RUNS = "runs"


class Failures(Record):
    shop_file: Path
    variant: str | None
    seed: int
    scenarios: tuple[Scenario, ...]


def run_folder(run_id: str) -> Path:
    return home_folder() / _RUNS / run_id


def make_run_folder(run_id: str) -> Path:
    return make_folder(_RUNS, run_id)


def keep_unlisted(folder: Path) -> None:
    with suppress(OSError):
        (folder / UNLISTED).touch()


def make_folder(kind: str, name: str) -> Path:
    home = home_folder()
    folder = home / kind / name
    try:
        make_unversioned(home)
        folder.mkdir(parents=True)
    except OSError as error:
        message = f"Runs cannot be saved in {home}: {error.strerror}."
        raise HarnessError(message, "Set TILLPROOF_HOME to a folder that you can write.") from None
    return folder


def save(record: Record, path: Path, emit: Emit) -> None:
    try:
        replace_file(path, record.model_dump_json())
    except OSError as error:
        text = f"The run could not be saved in {path.parent}: {error.strerror}."
        emit(Notice(text, warning=True))


def find_failure(scenario_id: str) -> tuple[Failures, Scenario]:
    """From the latest run in which it failed."""
    seen: list[str] = []
    saved = home_folder().glob(f"{_RUNS}/*/{FAILURES}")
    for path in sorted(saved, key=lambda path: path.stat().st_mtime, reverse=True):
        try:
            failures = Failures.model_validate_json(path.read_bytes())
        except (OSError, ValidationError):
            continue  # One damaged run must not hide the others.
        for scenario in failures.scenarios:
            if scenario.id == scenario_id:
                return failures, scenario
            seen.append(scenario.id)
    hint = "Give the id on a receipt, in the folder or with the TILLPROOF_HOME of its run."
    near = "".join(
        f"Did you mean {like}? " for like in get_close_matches(scenario_id, seen, 1, 0.8)
    )
    raise InputError(f"No run in {home_folder()} has a failure {scenario_id!r}.", near + hint)
