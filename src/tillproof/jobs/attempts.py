"""One try at one job: a process of its own, and then one transaction."""

import contextlib
import os
import shutil
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from sqlalchemy.orm import Session

from tillproof.archive import bundles
from tillproof.core.durations import written
from tillproof.core.errors import HarnessError, TillproofError
from tillproof.core.jobs import Progress, Wish
from tillproof.core.redaction import OWN_SECRETS
from tillproof.core.results import Run
from tillproof.core.scanning import Scan
from tillproof.engine.home import FAILURES
from tillproof.engine.search.sharing import Shard
from tillproof.jobs import claims, shards
from tillproof.jobs.parenting import Child, Gone
from tillproof.jobs.places import Place
from tillproof.jobs.rooms import Room
from tillproof.jobs.tasks import Task, carry_out
from tillproof.shop.processes import describe_exit
from tillproof.store.database import Database
from tillproof.store.job_tables import JobRow
from tillproof.store.runs import Bundle
from tillproof.system.files import remove_tree

FOR_REPLAY = "runs/worker-"
"""The start of a folder that holds only a job's failures, and so is never listed as a run."""
_POLL_S = 0.1
_RETRY_S = 0.5
_MOST_REFUSALS = 10


@dataclass(frozen=True)
class Harvest:
    bundle: Bundle | None = None
    shard: bytes | None = None


Outcome = Harvest | TillproofError | str
"""A string says how the try was lost."""


class Attempt:
    def __init__(self, job: JobRow, place: Place | None, room: Room, home: Path, desk: Path):
        assert job.attempt
        self.id, self.job, self.room = job.attempt, job, room
        self.claimed = time.monotonic()
        self.has_begun = False
        self.progress = self.shown = Progress()
        self.called_off = threading.Event()
        self._place, self._home, self._folder = place, home, desk / job.attempt

    def make(self, database: Database, patience_s: float) -> str | None:
        """Says what became of the job, unless it was taken away."""
        try:
            outcome = self._play(patience_s + self.room.setup_s)
        except TillproofError as error:
            outcome = error
        except Exception as error:
            outcome = HarnessError(f"tillproof could not carry the job out: {error!r:.300}")
        finally:
            self.room.leave()
            remove_tree(self._folder)
        if outcome is None:
            return None
        try:
            return self._insist(database, partial(self._record, outcome))
        except Exception as error:
            # The cause can name the database, so only the worker's log gets it.
            refusal = HarnessError("Its result could not be stored.")
            said = self._insist(database, partial(self._record, refusal))
            return said and f"{said} {error}"

    def _play(self, patience_s: float) -> Outcome | None:
        job, place = self.job, self._place
        wish = Wish.model_validate_json(job.wish)
        task = Task(job.kind, job.subject, wish, place, self._home, self._folder)
        self._folder.mkdir(parents=True)
        env = {name: value for name, value in os.environ.items() if name not in OWN_SECRETS}
        env["TILLPROOF_HOME"] = str(self._folder)
        child = Child(place.file.parent if place else self._folder, env, self.room.locks)
        try:
            child.give(partial(carry_out, task))
            last_heard = time.monotonic()
            while not self.called_off.is_set():
                heard = child.hear(_POLL_S)
                if isinstance(heard, Progress):
                    self.progress, last_heard = heard, time.monotonic()
                elif isinstance(heard, Run | Shard | Scan):
                    return self._gather(heard)
                elif isinstance(heard, TillproofError):
                    return heard
                elif isinstance(heard, Gone):
                    return f"its process {describe_exit(child.stop())}"
                elif time.monotonic() - last_heard > patience_s:
                    silence = written(round(patience_s))
                    return HarnessError(f"It made no progress for {silence}, and was stopped.")
        finally:
            child.stop()
        return None

    def _gather(self, found: Run | Shard | Scan) -> Harvest:
        if isinstance(found, Scan):
            return Harvest(bundles.of_scan(found, found.target))
        self._keep_for_replay()
        if isinstance(found, Shard):
            return Harvest(shard=shards.pack(found, self._folder, self.job.place))
        return Harvest(bundles.of_run(found, self._folder))

    def _record(self, outcome: Outcome, session: Session) -> str | None:
        if isinstance(outcome, str):
            lost = claims.lose(session, JobRow.attempt == self.id, outcome)
            return what_now(lost[0], outcome) if lost else None
        claims.show(session, self.id, self.progress.model_copy(update={"text": ""}))
        if isinstance(outcome, TillproofError):
            return f"failed: {outcome}" if claims.fail(session, self.id, outcome) else None
        bundle = outcome.bundle and bundles.coming_from("worker", outcome.bundle)
        if not claims.finish(session, self.id, bundle, outcome.shard):
            return None
        return f"is run {bundle.summary.id}: {bundle.summary.headline}" if bundle else "is done."

    def _insist(self, database: Database, write: Callable[[Session], str | None]) -> str | None:
        """For as long as the database is away. One that answers and refuses is believed."""
        refusals = 0
        while True:
            try:
                with claims.writing(database) as session:
                    return write(session)
            except HarnessError:
                with contextlib.suppress(HarnessError), database.reading() as session:
                    session.connection()
                    refusals += 1
                if refusals == _MOST_REFUSALS:
                    raise
            if self.called_off.wait(_RETRY_S):
                return None

    def _keep_for_replay(self) -> None:
        with contextlib.suppress(OSError):  # The run is worth storing without it.
            for failures in self._folder.glob(f"runs/*/{FAILURES}"):
                (folder := self._home / f"{FOR_REPLAY}{self.id}").mkdir(parents=True)
                shutil.copy(failures, folder)


def title(job: JobRow) -> str:
    what = f"Shard {job.place + 1} of the search" if job.kind == "search" else f"The {job.kind}"
    return f"{what} of {job.subject} ({job.batch})"


def what_now(lost: JobRow, cause: str) -> str:
    return f"failed: {lost.error}" if lost.state == "failed" else f"waits again, since {cause}."
