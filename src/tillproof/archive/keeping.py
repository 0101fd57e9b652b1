"""Stores what a command has found. A store that cannot be reached changes no result."""

import os
from pathlib import Path

from tillproof.archive import backlog
from tillproof.core.errors import TillproofError
from tillproof.core.repair import Repair
from tillproof.store import runs
from tillproof.store.database import Database
from tillproof.store.location import VARIABLE, Location
from tillproof.store.runs import Bundle
from tillproof.system.files import make_unversioned


def keep(bundle: Bundle, home: Path) -> str | None:
    """Returns a warning if it could not be stored."""
    try:
        location = Location.find(home, os.environ.get(VARIABLE))
        with Database(location) as database, database.writing() as session:
            runs.add(session, bundle)
    except TillproofError as error:
        return f"The {bundle.summary.kind} is not in the store. {error} {_fall_back(bundle, home)}"
    except ValueError as error:  # Such as text that UTF-8 cannot hold.
        return f"The {bundle.summary.kind} cannot be stored: {error}"
    return None


def _fall_back(bundle: Bundle, home: Path) -> str:
    kind = bundle.summary.kind
    own = "repairs/{}/repair.json" if isinstance(bundle.whole, Repair) else "runs/{}/run.json"
    try:
        if kind in ("scan", "check"):
            make_unversioned(home)
            backlog.hold(bundle, home)
        else:
            (home / own.format(bundle.summary.id)).stat()
    except OSError:
        return "TILLPROOF_NO_STORE=1 stops these attempts."
    return f"It is kept in {home}, and tillproof serve or tillproof worker will take it from there."
