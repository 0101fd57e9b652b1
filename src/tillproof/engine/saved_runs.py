"""Reads the runs that are saved in a home folder."""

import contextlib
from pathlib import Path

from pydantic import ValidationError

from tillproof.core.errors import InputError
from tillproof.core.results import Run
from tillproof.engine.home import RUN


def run_ids(home: Path) -> list[str]:
    """The run that ended last comes first."""
    ended: dict[str, float] = {}
    for path in home.glob(f"runs/*/{RUN}"):
        with contextlib.suppress(OSError):  # It was removed meanwhile.
            ended[path.parent.name] = path.stat().st_mtime
    return sorted(ended, key=lambda run_id: (ended[run_id], run_id), reverse=True)


def read_run(home: Path, run_id: str | None = None) -> Run:
    """By default the latest. If that is damaged, an older one never stands in for it."""
    saved = run_ids(home)
    if not saved:
        raise InputError(f"No run is saved in {home}.", "Prove a shop first.")
    if run_id is not None and run_id not in saved:
        raise InputError(f"There is no run {run_id!r} in {home}.", f"The latest is {saved[0]}.")
    path = home / "runs" / (run_id or saved[0]) / RUN
    try:
        return Run.model_validate_json(path.read_bytes())
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    except ValidationError:
        message = f"{path} is damaged, or was saved by a newer tillproof."
        raise InputError(message, "Name another run, or prove the shop again.") from None
