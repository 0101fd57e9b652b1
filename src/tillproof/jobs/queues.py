"""All that tillproof asks of DBOS. One process can have one `Queues` open at a time."""

import logging
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Self

from dbos import DBOS, DBOSConfig, DBOSPortableJSONSerializer, SetEnqueueOptions, SetWorkflowID

from tillproof.core.errors import HarnessError
from tillproof.core.redaction import Redactor
from tillproof.monitor.schedule import Job
from tillproof.store.location import Location, make_private_file

CHECKS, DISCOVERY = "checks", "discovery"
# By default DBOS hashes the source, and an upgrade would strand every unfinished job.
# Change this only when the steps of a workflow change.
APP_VERSION = "1"
# A place that a job has left stays empty until the next poll, and a check may take only a second.
_POLL_S = {CHECKS: 0.25, DISCOVERY: 1.0}
_MOST_RECOVERIES = 3
_ENDED = ["SUCCESS", "ERROR", "CANCELLED", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"]
_DELETED_AT_ONCE = 1000
_WORKFLOWS = ["monitor_job", "worker_job"]


@dataclass(frozen=True)
class Whereabouts:
    runner: str | None
    """Who has begun it."""
    has_ended: bool
    keeps_dying: bool


class Queues:
    def __init__(
        self,
        location: Location,
        runner: str,
        jobs: int,
        work: Callable[[int, str], None],
        make_attempt: Callable[[str], None] = lambda _attempt: None,
    ) -> None:
        self._location, self._runner, self._jobs = location, runner, jobs

        @DBOS.step(name="monitor_stage")
        def stage(monitor_id: int, job_id: str) -> None:
            work(monitor_id, job_id)

        @DBOS.workflow(name="monitor_job", max_recovery_attempts=_MOST_RECOVERIES)
        def job(monitor_id: int, job_id: str) -> None:
            stage(monitor_id, job_id)

        @DBOS.step(name="worker_attempt")
        def step(attempt: str) -> None:
            make_attempt(attempt)

        @DBOS.workflow(name="worker_job", max_recovery_attempts=_MOST_RECOVERIES)
        def worker_job(attempt: str) -> None:
            step(attempt)

        self._workflow, self._worker_job = job, worker_job

    def __enter__(self) -> Self:
        # It logs with tracebacks. What matters to a user reaches the runner as an exception.
        logger = logging.getLogger("dbos")
        logger.handlers, logger.propagate = [logging.NullHandler()], False
        try:
            DBOS(config=self._config())
            DBOS.listen_queues([CHECKS, DISCOVERY])
            DBOS.launch()
            for name, jobs in ((CHECKS, self._jobs), (DISCOVERY, max(self._jobs // 2, 1))):
                DBOS.register_queue(
                    name,
                    worker_concurrency=jobs,
                    polling_interval_sec=_POLL_S[name],
                    on_conflict="always_update",
                )
        except Exception as error:
            self.__exit__()
            cause = Redactor()(str(error)).partition("\n")[0]
            raise HarnessError(f"The queues in {self._location} cannot be used: {cause}") from None
        return self

    def __exit__(self, *_: object) -> None:
        DBOS.destroy(destroy_registry=True)

    def enqueue(self, job: Job) -> None:
        """Does nothing if the job is known already."""
        queue = DISCOVERY if job.stage in ("discover", "heal") else CHECKS
        priority = 1 if job.stage in ("confirm", "heal") else 2  # An alert may be waiting on it.
        with SetWorkflowID(job.id), SetEnqueueOptions(priority=priority):
            DBOS.enqueue_workflow(queue, self._workflow, job.monitor_id, job.id)

    def start(self, attempt: str) -> None:
        """In this process, since a shared queue could hand it to a machine without the shop."""
        with SetWorkflowID(attempt):
            DBOS.start_workflow(self._worker_job, attempt)

    def find(self, jobs: Sequence[Job]) -> dict[str, Whereabouts]:
        if not (ids := [job.id for job in jobs]):
            return {}
        found = DBOS.list_workflows(workflow_ids=ids, load_input=False, load_output=False)
        return {
            one.workflow_id: Whereabouts(
                runner=one.executor_id if one.status == "PENDING" else None,
                has_ended=one.status in _ENDED,
                keeps_dying=one.status == "MAX_RECOVERY_ATTEMPTS_EXCEEDED",
            )
            for one in found
        }

    def forget_ended(self, live_runners: Collection[str]) -> None:
        """Results are in the store, and DBOS would keep a record of each job for good."""
        begun = DBOS.list_workflows(
            name=_WORKFLOWS, status="PENDING", load_input=False, load_output=False
        )
        DBOS.cancel_workflows([j.workflow_id for j in begun if j.executor_id not in live_runners])
        while ended := DBOS.list_workflows(
            name=_WORKFLOWS,
            status=_ENDED,
            limit=_DELETED_AT_ONCE,
            load_input=False,
            load_output=False,
        ):
            DBOS.delete_workflows([one.workflow_id for one in ended])

    def _config(self) -> DBOSConfig:
        url = self._location.url
        if file := self._location.file:
            # A file of its own, so that its polling never waits for the store's lock.
            file = file.with_name(f"{file.stem}-jobs.sqlite")
            make_private_file(file)
            url = url.set(database=str(file))
        return {
            "name": "tillproof",
            "system_database_url": url.render_as_string(hide_password=False),
            "application_version": APP_VERSION,
            "executor_id": self._runner,
            # Not pickle, with which whoever can write the database could run code here.
            "serializer": DBOSPortableJSONSerializer(),
            "enable_otlp": False,
            "sys_db_pool_size": 8,
            "log_level": "CRITICAL",
        }
