"""Gathers a run and the files that it names, so that it needs no machine's disk any more."""

from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path, PurePath

from pydantic import ValidationError

from tillproof.archive import summaries
from tillproof.core.archive import Origin
from tillproof.core.checking import Check
from tillproof.core.ids import new_run_id
from tillproof.core.repair import Repair
from tillproof.core.results import Run
from tillproof.core.scanning import Scan
from tillproof.store.runs import PATCH, SCREENSHOT, Bundle, storable

LARGEST_FILE_BYTES = 50_000_000


def of_run(run: Run, home: Path) -> Bundle:
    """Each result's `evidence` becomes the names of stored files."""
    files: dict[str, bytes] = {}
    results = []
    for result in run.results:
        names = []
        for path in map(PurePath, result.evidence):
            # By its place in the run's folder, since the home may have moved since.
            inside = path.parts[path.parts.index(run.id) + 1 :] if run.id in path.parts else ()
            if (content := _read(home / "runs" / run.id, *inside)) is not None:
                names.append(storable("/".join(inside)))
                files[names[-1]] = content
        results.append(result.model_copy(update={"evidence": tuple(names)}))
    whole = run.model_copy(update={"results": tuple(results)})
    return Bundle(summaries.of_run(whole), whole, files)


def of_repair(repair: Repair, home: Path) -> Bundle:
    judged = (
        *(repair.before, repair.after, repair.search),
        *(each for one in repair.rounds for each in (one.after, one.search)),
    )
    made = [*(each.run for each in judged if each), *(step.run for step in repair.steps)]
    parts = []
    for run_id in dict.fromkeys(filter(None, made)):
        with suppress(ValidationError):
            run = Run.model_validate_json(_read(home / "runs", run_id, "run.json") or b"")
            parts.append(of_run(run, home))
    patch = _read(home / "repairs", repair.id, PATCH) if repair.patch else None
    files = {} if patch is None else {PATCH: patch}
    return Bundle(summaries.of_repair(repair), repair, files, tuple(parts))


def of_scan(scan: Scan, name: str) -> Bundle:
    """For one that has just ended. It is listed under `name`."""
    started = datetime.now(UTC) - timedelta(seconds=scan.seconds)
    return Bundle(summaries.of_scan(scan, new_run_id(started), started, name), scan)


def of_check(check: Check, screenshot: bytes | None) -> Bundle:
    files = {SCREENSHOT: screenshot} if screenshot else {}
    return Bundle(summaries.of_check(check, new_run_id(check.started)), check, files)


def coming_from(origin: Origin, bundle: Bundle) -> Bundle:
    parts = tuple(coming_from(origin, part) for part in bundle.parts)
    summary = bundle.summary.model_copy(update={"origin": origin})
    return replace(bundle, summary=summary, parts=parts)


def _read(folder: Path, *inside: str) -> bytes | None:
    """A saved run may have come with a repository, so it can name nothing outside its folder."""
    with suppress(OSError, ValueError):
        path = folder.joinpath(*inside).resolve()
        is_own = path.is_relative_to(folder.parent.resolve() / folder.name) and path.is_file()
        if is_own and path.stat().st_size <= LARGEST_FILE_BYTES:
            return path.read_bytes()
    return None
