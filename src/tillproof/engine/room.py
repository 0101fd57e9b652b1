"""A shop whose disk is full fails for no fault of its own."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tillproof.core.errors import HarnessError, TillproofError
from tillproof.engine.copies import mentions
from tillproof.engine.job import Job
from tillproof.system.files import why_no_room


@contextmanager
def minding_room(job: Job) -> Iterator[None]:
    """Whatever goes wrong within is put down to the disk, if that is full."""
    try:
        yield
    except (TillproofError, OSError) as error:
        check_room(job, getattr(error, "output", ""))
        raise


def check_room(job: Job, output: str = "") -> None:
    for folder in _written_by_the_shop(job):
        if cause := why_no_room(folder):
            way_out = ", or set TMPDIR to another folder" if folder == job.scratch else ""
            raise HarnessError(
                f"The disk that holds {folder} is full: {cause}.",
                f"That says nothing about the shop. Make room{way_out}.",
                output,
            )


def _written_by_the_shop(job: Job) -> list[Path]:
    if job.setup_only:
        return [job.scratch, job.cache]
    has_data = mentions(job.file, "{data}")
    return [job.scratch] if has_data or job.file.attached else [job.scratch, job.file.folder]
