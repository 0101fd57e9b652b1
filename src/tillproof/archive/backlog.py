"""What a home folder holds and the store lacks: older runs, and those that could not be sent."""

import shutil
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from pydantic import ValidationError
from sqlalchemy import select

from tillproof.archive import bundles
from tillproof.core.archive import WHOLES, RunSummary
from tillproof.core.repair import Repair
from tillproof.core.results import Run, Verdict
from tillproof.engine.home import FAILURES, UNLISTED
from tillproof.store import runs
from tillproof.store.database import Database
from tillproof.store.run_tables import RunRow
from tillproof.store.runs import RECORD, SCREENSHOT, Bundle
from tillproof.system.files import replace_file

_UNSENT = "unsent"
_SUMMARY = "summary.json"


def hold(bundle: Bundle, home: Path) -> None:
    """For a scan or a check, which has no folder of its own. Raises OSError."""
    folder = home / _UNSENT / bundle.summary.id
    folder.mkdir(parents=True)
    for name, content in bundle.files.items():
        replace_file(folder / name, content)
    replace_file(folder / RECORD, bundle.whole.model_dump_json())
    replace_file(folder / _SUMMARY, bundle.summary.model_dump_json())  # Last: it marks a whole one.


def take_in(database: Database, home: Path, passed_over: set[Path]) -> Iterator[str]:
    """Yields a warning for each file that cannot be read, and adds it to `passed_over`."""
    # Repairs come first, so that their proofs are never listed as the shop's own.
    readers: dict[str, Callable[[Path], Bundle | None]] = {
        "repairs/*/repair.json": partial(_repair, home),
        "runs/*/run.json": partial(_run, home),
        f"{_UNSENT}/*/{_SUMMARY}": _unsent,
    }
    for pattern, read in readers.items():
        with database.reading() as session:
            stored = set(session.scalars(select(RunRow.id)))
        for path in sorted(home.glob(pattern), reverse=True):
            if path.parent.name in stored or path in passed_over or _has(path, UNLISTED):
                continue
            try:
                bundle = read(path)
            except (OSError, ValidationError):
                bundle = None
                yield f"{path} is damaged, or from a newer tillproof, so it is not listed."
            if bundle:
                with database.writing() as session:
                    runs.add(session, bundles.coming_from("files", bundle))
            if bundle and read is _unsent:
                shutil.rmtree(path.parent, ignore_errors=True)
            passed_over.add(path)


def _repair(home: Path, path: Path) -> Bundle:
    return bundles.of_repair(Repair.model_validate_json(path.read_bytes()), home)


def _run(home: Path, path: Path) -> Bundle | None:
    run = Run.model_validate_json(path.read_bytes())
    # For a home from before UNLISTED.
    # Failures that `replay` is not offered are those of a changed copy, or the demo's.
    repeats = [each.repeat or "" for each in run.having(Verdict.FAIL)]
    is_changed = repeats and not (repeats[0].startswith("tillproof demo") or _has(path, FAILURES))
    return None if is_changed else bundles.of_run(run, home)


def _has(run_file: Path, name: str) -> bool:
    return run_file.with_name(name).exists()


def _unsent(path: Path) -> Bundle:
    summary = RunSummary.model_validate_json(path.read_bytes())
    whole = WHOLES[summary.kind].model_validate_json(path.with_name(RECORD).read_bytes())
    picture = path.with_name(SCREENSHOT)
    return Bundle(summary, whole, {SCREENSHOT: picture.read_bytes()} if picture.exists() else {})
