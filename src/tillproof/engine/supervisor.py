"""Runs a job in a worker process, and sees to it that nothing outlives the job.

A process of its own can enter isolation while the caller keeps its network. It also outlives a
caller that is killed, for long enough to stop the shop.
"""

import contextlib
import pickle
import shutil
import socket
import subprocess
import sys
import threading

from tillproof.core.results import Problem
from tillproof.engine.events import Emit
from tillproof.engine.job import Ending, Job
from tillproof.shop.processes import describe_exit, marked_processes, stop_all

_CLEANUP_S = 20
_REFUNDING_S = 600


def run_in_worker(job: Job, emit: Emit) -> Ending:
    with contextlib.ExitStack() as stack:
        inside = _open_gate(job, stack)
        # -P keeps the files of the current folder from posing as modules.
        command = [sys.executable, "-P", "-m", "tillproof.engine.worker", *map(str, inside)]
        worker = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            pass_fds=inside,
            start_new_session=True,
        )
        stack.callback(_clean_up, worker, job)
        assert worker.stdin is not None and worker.stdout is not None
        try:
            pickle.dump(job, worker.stdin)
            worker.stdin.flush()
        except OSError:
            pass  # The worker has died, which the reading below reports.
        while True:
            try:
                message = pickle.load(worker.stdout)
            except (EOFError, pickle.UnpicklingError):
                ended = describe_exit(worker.wait())
                return Ending(problem=Problem(message=f"tillproof's worker process {ended}."))
            if isinstance(message, Ending):
                return message
            emit(message)


def _open_gate(job: Job, stack: contextlib.ExitStack) -> list[int]:
    """The descriptor of the worker's end of the gate, where there may be isolation."""
    if job.setup_only or job.unisolated_because or sys.platform != "linux":
        return []
    from tillproof.wire.gate import keep_gate

    outside, inside = socket.socketpair(type=socket.SOCK_SEQPACKET)
    stack.enter_context(inside)
    allowed = (job.bridged_ports, job.file.spec.hosts.allow)
    threading.Thread(target=keep_gate, args=(outside, *allowed), daemon=True).start()
    return [inside.fileno()]


def _clean_up(worker: subprocess.Popen[bytes], job: Job) -> None:
    try:
        # The end of its input tells the worker to stop. A second Ctrl-C skips the wait.
        with contextlib.suppress(subprocess.TimeoutExpired):
            refunds = job.options.backend == "sandbox"
            worker.communicate(timeout=_REFUNDING_S if refunds else _CLEANUP_S)
    finally:
        worker.kill()
        worker.wait()
        sweep(job)


def sweep(job: Job) -> None:
    """Removes what a job has left. Worker and caller both do it, since either may be killed."""
    stop_all(marked_processes(f"{job.run_id}/"), grace_s=0)
    shutil.rmtree(job.scratch, ignore_errors=True)
