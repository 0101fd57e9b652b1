"""How the monitor's commands reach the store."""

import os
from importlib.util import find_spec

from tillproof.core.errors import InputError
from tillproof.core.extras import missing_extra
from tillproof.engine.home import home_folder
from tillproof.store.database import Database
from tillproof.store.location import VARIABLE, Location

HOW_TO_ADD = "Add one with: tillproof monitor add PATH_OR_URL"


def need_the_extra() -> None:
    if not all(map(find_spec, ("apprise", "dbos"))):
        raise missing_extra(InputError, "Monitoring", "monitor")


def find_store() -> Location:
    need_the_extra()
    return Location.find(home_folder(), os.environ.get(VARIABLE))


def is_missing(location: Location) -> bool:
    return location.file is not None and not os.path.exists(location.file)  # noqa: PTH110


def open_existing() -> Database:
    """A command that is run in the wrong folder must not leave an empty store there."""
    if is_missing(location := find_store()):
        raise InputError(f"There are no monitors in {location}.", HOW_TO_ADD)
    return Database(location)
