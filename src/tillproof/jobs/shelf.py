"""Where registered shops are on this machine.

The database holds only names, so whoever can write it cannot choose what a worker runs.
"""

import contextlib
import re
import secrets
from pathlib import Path

from pydantic import ValidationError
from sqlalchemy import select
from sqlalchemy.orm import Session

from tillproof import demo
from tillproof.core.archive import listed_name
from tillproof.core.errors import HarnessError, InputError
from tillproof.core.jobs import UNDER_WAY
from tillproof.engine.consent import check_reach
from tillproof.engine.job import Options
from tillproof.jobs import board
from tillproof.jobs.places import Place, load_startable
from tillproof.shop.file import ShopFile
from tillproof.shop.setup import folder_name
from tillproof.store.inserting import insert_new
from tillproof.store.job_tables import JobRow, ShopRow
from tillproof.store.location import make_private_file
from tillproof.store.runs import storable
from tillproof.system.files import save_file

_FOLDER = "shops"
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}")
_KEY = re.compile(r"[0-9a-f]{16}")


def places(home: Path) -> dict[str, Place]:
    """Those that are there now, by their keys."""
    file = demo.FOLDER / "tillproof.toml"
    found = {key: Place(file=file, variant=v, is_demo=True) for key, v in board.DEMOS.items()}
    for entry in home.glob(f"{_FOLDER}/*.json"):
        with contextlib.suppress(OSError, ValidationError):
            if (place := Place.model_validate_json(entry.read_bytes())).file.is_file():
                found[entry.stem] = place
    return found


def add(session: Session, home: Path, path: Path, name: str | None, variant: str | None) -> str:
    """Returns its name. To add a registered shop again says where this machine has it."""
    file = load_startable(path, variant)
    check_reach(file, Options())
    name = _name_for(file) if name is None else name
    if not _NAME.fullmatch(name):
        hint = "Give --name up to 64 letters, digits, dots, hyphens and underscores."
        raise InputError(f"A shop cannot be registered as {name!r:.80}.", hint)
    if name in board.DEMOS:
        raise InputError(f"{name} is the name of a built-in shop.", "Choose another with --name.")
    same = {"shop": storable(file.spec.shop.name), "variant": variant}
    listed = listed_name(file.spec.shop.name, variant)
    for other in board.shops(session):
        if other.shop == storable(listed) and other.name != name and not other.is_demo:
            message = f"{other.name} is listed as {listed!r:.80} too, so their runs would mix."
            raise InputError(message, "Give this shop a name of its own, under [shop] in its file.")
    insert_new(session, ShopRow, {"name": name, "key": secrets.token_hex(8), **same})
    row, place = session.get_one(ShopRow, name), Place(file=file.path.absolute(), variant=variant)
    here = places(home).get(row.key, place)
    if (row.shop, row.variant) != tuple(same.values()) or not here.file.samefile(place.file):
        hint = f"Choose another with --name, or first run: tillproof shops remove {name}"
        raise InputError(f"The name {name} is taken by another shop, variant or folder.", hint)
    make_private_file(entry := _entry(home, row.key))
    save_file(entry, place.model_dump_json(), private=True)
    return name


def remove(session: Session, home: Path, name: str) -> None:
    """Cancels its jobs. Its runs stay."""
    if name in board.DEMOS:
        raise InputError(f"{name} is built in, and cannot be removed.")
    key = board.key_of(session, name)
    under_way = select(JobRow.batch).where(JobRow.shop_key == key, JobRow.state.in_(UNDER_WAY))
    for batch in session.scalars(under_way.distinct()).all():
        board.cancel(session, batch)
    session.delete(session.get_one(ShopRow, name))
    with contextlib.suppress(OSError, HarnessError):  # Its key is never used again.
        _entry(home, key).unlink()


def _name_for(file: ShopFile) -> str:
    name, variant = folder_name(file).lstrip("_") or "shop", file.variant
    return f"{name}-{variant}" if variant and variant not in name else name


def _entry(home: Path, key: str) -> Path:
    if not _KEY.fullmatch(key):
        raise HarnessError("The shop's entry in the database is damaged.", "Remove it and add it.")
    return home / _FOLDER / f"{key}.json"
