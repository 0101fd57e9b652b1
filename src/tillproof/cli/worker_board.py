"""What the `shops` commands do."""

import os
import time
from collections.abc import Callable
from pathlib import Path

from rich.console import Console
from sqlalchemy.orm import Session

from tillproof.cli.output import open_console
from tillproof.cli.prove import print_run
from tillproof.core.errors import ExitCode, HarnessError, InputError
from tillproof.core.jobs import Batch
from tillproof.core.results import Run
from tillproof.engine.home import home_folder
from tillproof.jobs import board, roster, shelf
from tillproof.report.findings import count
from tillproof.report.lines import STYLES, say, text
from tillproof.store import runs
from tillproof.store.database import Database
from tillproof.store.location import VARIABLE, Location

_POLL_S = 0.5
_OUTAGE_S = 300


def add_shop(path: Path, name: str | None, variant: str | None) -> None:
    with _open() as database, database.writing() as session:
        name = shelf.add(session, home_folder(), path, name, variant)
    say(open_console(), f"Registered {name} for the workers that use {home_folder()}.")


def remove_shop(name: str) -> None:
    with _open() as database, database.writing() as session:
        shelf.remove(session, home_folder(), name)
    say(open_console(), f"Removed {name}. Its runs stay.")


def print_shops() -> None:
    console, places = open_console(), shelf.places(home_folder())
    with _open() as database, database.reading() as session:
        shops, workers = board.shops(session), roster.alive(session).values()
        width = max(len(shop.name) for shop in shops) + 2
        for shop in shops:
            key = board.key_of(session, shop.name)
            having = count(sum(key in keys for keys in workers), "worker")
            where = str(places[key].file) if key in places else "not on this machine"
            where = "built in" if shop.is_demo else where
            say(console, text(shop.name.ljust(width), "bold"), f"{having:<12}", text(where, "dim"))


def cancel_batch(batch: str) -> None:
    with _open() as database, database.writing() as session:
        board.cancel(session, batch)
        is_cancelled = any(job.state == "cancelled" for job in board.batch(session, batch).jobs)
    say(open_console(), f"Cancelled {batch}." if is_cancelled else f"{batch} had already ended.")


def queue(submit: Callable[[Session], str], *, wait: bool) -> int:
    console = open_console()
    with _open() as database:
        with database.writing() as session:
            name = submit(session)
        say(console, text(f"Queued as batch {name}", "bold"))
        if not wait:
            return ExitCode.OK
        try:
            batch = _follow(database, name, console)
        except KeyboardInterrupt:  # Somebody else may have asked for the same.
            say(console, f"The work goes on. To stop it, run: tillproof shops cancel {name}")
            raise
        if not batch.runs:
            job = next((job for job in batch.jobs if job.error), batch.jobs[0])
            error = InputError if job.is_bad_input else HarnessError
            raise error(job.error or "It was cancelled.")
        with database.reading() as session:
            run = runs.whole(session, runs.summary(session, batch.runs[0]))
    assert isinstance(run, Run)
    print_run(console, run)
    say(console, text(f"Stored as run {run.id}", "dim"))
    return run.exit_code()


def _follow(database: Database, name: str, console: Console) -> Batch:
    said: dict[str, str] = {}
    shown: set[tuple[int, str]] = set()
    last_read = time.monotonic()
    while True:
        try:
            with database.reading() as session:
                batch, last_read = board.batch(session, name), time.monotonic()
        except HarnessError:
            if time.monotonic() - last_read > _OUTAGE_S:
                raise
            time.sleep(_POLL_S)
            continue
        for number, job in enumerate(batch.jobs, 1):
            news = f"{job.state} on {job.worker}" if job.worker else job.state
            news += f". {job.progress.text}" if not job.worker or not batch.workers else ""
            if said.get(job.id) != news and not batch.is_over:
                shard = f"Shard {number}: " if job.kind == "search" else ""
                say(console, text(f"{shard}{news}".rstrip(". "), "dim"))
            said[job.id] = news
            for each in job.progress.played:
                if (job.tries, each.scenario) not in shown:
                    shown.add((job.tries, each.scenario))
                    mark = " (simulated)" if each.simulated else ""
                    verdict = text(f"{each.verdict:<14}", STYLES[each.verdict])
                    say(console, verdict, f"{each.scenario}{mark}")
        if batch.is_over:
            return batch
        time.sleep(_POLL_S)


def _open() -> Database:
    return Database(Location.find(home_folder(), os.environ.get(VARIABLE)))
