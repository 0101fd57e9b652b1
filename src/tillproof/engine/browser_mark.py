"""Ties a run's browser to the run."""

from contextlib import AbstractContextManager

from tillproof.engine.job import Job
from tillproof.system.marks import marking


def marking_browser(job: Job) -> AbstractContextManager[None]:
    """A browser launched within is swept up with the run, files too, however that ends."""
    return marking(f"{job.run_id}/browser/", job.scratch)
