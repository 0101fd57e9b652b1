"""Stops processes, and waits until they are gone."""

import contextlib
import os
import select
import sys
import time
from collections.abc import Callable

import psutil

from tillproof.system.marks import marked_processes

GRACE_S = 3
_KILLING_ROUNDS = 20


def wait_until(condition: Callable[[], object], timeout_s: float) -> bool:
    """Asks often at first and less often later. False when time runs out."""
    deadline, pause_s = time.monotonic() + timeout_s, 0.002
    while not condition():
        left_s = deadline - time.monotonic()
        if left_s <= 0:
            return False
        time.sleep(min(pause_s, left_s))
        pause_s = min(pause_s * 1.3, 0.1)
    return True


def stop_all(processes: list[psutil.Process], grace_s: float = GRACE_S) -> None:
    for process in processes if grace_s else ():
        with contextlib.suppress(psutil.Error):
            process.terminate()
    if not grace_s or not _await_end(processes, grace_s):
        killed = []
        for process in processes:
            with contextlib.suppress(psutil.Error):
                process.kill()
                killed.append(process)
        _await_end(killed, GRACE_S)


def kill_marked(mark: str) -> None:
    kill_until_none(lambda: [process for process in marked_processes(mark) if is_alive(process)])


def kill_until_none(find: Callable[[], list[psutil.Process]]) -> None:
    """Looks again after each round, since a process may fork between being seen and killed."""
    seen: set[psutil.Process] = set()
    for _ in range(_KILLING_ROUNDS):
        if not (new := [process for process in find() if process not in seen]):
            return
        seen.update(new)
        stop_all(new, grace_s=0)


def _await_end(processes: list[psutil.Process], timeout_s: float) -> bool:
    deadline = time.monotonic() + timeout_s
    for process in processes:
        _sleep_while_it_runs(process, deadline - time.monotonic())
    return wait_until(lambda: not any(map(is_alive, processes)), deadline - time.monotonic())


def _sleep_while_it_runs(process: psutil.Process, timeout_s: float) -> None:
    """Returns at once where the system cannot announce the end of a process."""
    if sys.platform == "linux":
        # Some builds of Python lack the call, and so do old kernels.
        with contextlib.suppress(AttributeError, OSError), contextlib.ExitStack() as stack:
            stack.callback(os.close, end := os.pidfd_open(process.pid))
            if process.is_running():  # Its id has not gone to another.
                ending = select.poll()
                ending.register(end, select.POLLIN)
                ending.poll(max(timeout_s, 0) * 1000)


def is_alive(process: psutil.Process) -> bool:
    try:
        # A process whose first thread has ended looks dead, while the others still hold its port.
        return process.is_running() and (
            process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1
        )
    except psutil.Error:
        return False
