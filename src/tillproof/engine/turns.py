"""Runs that would get in each other's way take turns."""

import hashlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from tillproof.engine.copies import has_own_data
from tillproof.engine.events import Emit, Notice
from tillproof.engine.home import home_folder
from tillproof.engine.job import Job
from tillproof.shop.file import reach
from tillproof.system.locks import locked


@contextmanager
def own_turn(job: Job, emit: Emit, *, isolated: bool) -> Iterator[None]:
    """Another run's orders, stock or port would be laid at the shop's door."""
    with ExitStack() as stack:
        if job.options.jobs == 1 and (shared := _what_is_shared(job, isolated=isolated)):
            place = job.attach_folder if job.file.attached else job.file.folder.resolve()
            lock = home_folder() / "turns" / f"{hashlib.sha256(bytes(place)).hexdigest()[:12]}.lock"
            waiting = Notice(f"Waiting for another run of this shop, since they share {shared}.")
            with suppress(OSError):  # A home that cannot be written must not cost the verdicts.
                stack.enter_context(locked(lock, lambda: emit(waiting)))
        yield


def _what_is_shared(job: Job, *, isolated: bool) -> str | None:
    file = job.file
    if file.attached:
        return "its one running copy"
    if not has_own_data(file):
        return "its data"
    ports = (reach.fixed_port(file), *(service.port for service in file.spec.services.values()))
    return "a port" if any(ports) and not isolated else None
