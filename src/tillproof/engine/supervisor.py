"""Runs a job in a worker process, and sees to it that nothing outlives the job.

A process of its own can enter isolation while the caller keeps its network. It also outlives a
caller that is killed, for long enough to stop the shop.
"""

import contextlib
import pickle
import socket
import subprocess
import sys
import threading
from collections.abc import Callable

from tillproof.core.results import Problem
from tillproof.engine.job import Ending, Job, Message, Reply
from tillproof.scenarios import Scenario
from tillproof.shop.processes import describe_exit
from tillproof.system.scratch import clear_away
from tillproof.system.sessions import APART

_START = (
    "import signal; signal.signal(signal.SIGINT, signal.SIG_DFL); "
    # Looking for garbage among what is being imported takes a fifth of the time to start.
    "import gc; gc.set_threshold(50_000); from tillproof.engine.worker import main; main()"
)
_CLEANUP_S = 20
_REFUNDING_S = 600


class Worker:
    """`hear` is called on another thread with each of the worker's messages, an Ending last."""

    def __init__(self, job: Job, hear: Callable[["Worker", Message], None]) -> None:
        self._job = job
        with contextlib.ExitStack() as stack:
            inside = _open_gate(job, stack)
            # -P keeps the files of the current folder from posing as modules.
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", _START, *map(str, inside)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                pass_fds=inside,
                **APART,
            )
        threading.Thread(target=self._listen, args=(hear,), daemon=True).start()

    def send(self, message: Job | Scenario | Reply | None) -> None:
        """First the job, then one scenario at a time, and None when there are no more."""
        assert self._process.stdin is not None
        with contextlib.suppress(OSError):  # The worker has died, which `hear` is told.
            pickle.dump(message, self._process.stdin)
            self._process.stdin.flush()

    def interrupt(self) -> None:
        """The end of its input tells the worker to stop."""
        assert self._process.stdin is not None
        with contextlib.suppress(OSError):
            self._process.stdin.close()

    def wait(self) -> None:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(time_to_stop_s(self._job))

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()
        sweep(self._job)

    def _listen(self, hear: Callable[["Worker", Message], None]) -> None:
        assert self._process.stdout is not None
        with self._process.stdout as channel:
            try:
                while not isinstance(message := pickle.load(channel), Ending):
                    hear(self, message)
            except (EOFError, pickle.UnpicklingError):
                ended = describe_exit(self._process.wait())
                problem = Problem(message=f"tillproof's worker process {ended}.", internal=True)
                message = Ending(problem=problem)
        hear(self, message)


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


def time_to_stop_s(job: Job) -> float:
    return _REFUNDING_S if job.options.backend == "sandbox" else _CLEANUP_S


def sweep(job: Job) -> None:
    """Removes what a job has left, if its worker was killed before it could."""
    clear_away(job.scratch, f"{job.run_id}/")
