"""Tries what the environment names: the home, the store and the model."""

import os
from collections.abc import Callable
from pathlib import Path

from tillproof.core.checkup import Part
from tillproof.core.errors import HarnessError, TillproofError
from tillproof.engine.home import home_folder
from tillproof.models import open_model
from tillproof.store.database import Database
from tillproof.store.location import VARIABLE, Location
from tillproof.system.settings import model_name


def examine() -> list[Part]:
    trials: dict[str, Callable[[], str]] = {"Home": _home, "Store": _store, "Model": _model}
    return [_tried(name, trial) for name, trial in trials.items()]


def _tried(name: str, trial: Callable[[], str]) -> Part:
    try:
        return Part(name=name, state="ok", detail=trial())
    except TillproofError as error:
        return Part(name=name, state="broken", detail=error.message, remedy=error.hint)


def _home() -> str:
    home = home_folder()
    nearest = next(place for place in (home, *home.parents) if _exists(place))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
        hint = "Set TILLPROOF_HOME to a folder that you can write."
        raise HarnessError(f"Nothing can be saved in {home}.", hint)
    return str(home)


def _store() -> str:
    location = Location.find(home_folder(), os.environ.get(VARIABLE))
    if location.file and not _exists(location.file):
        return f"{location}, from its first use"
    with Database(location, upgrade=False):
        return str(location)


def _model() -> str:
    if (name := model_name()) is None:
        return "TILLPROOF_MODEL names none, and no proof needs one."
    open_model(name)
    return f"{name} has its settings. It was not called."


def _exists(path: Path) -> bool:
    return os.access(path, os.F_OK)  # Path.exists raises below a folder that cannot be entered.
