"""The worker process: a job and scenarios come in on standard input, and results go out."""

import _thread
import contextlib
import os
import pickle
import signal
import socket
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from functools import partial
from queue import SimpleQueue
from typing import Any

from tillproof.core.errors import TillproofError
from tillproof.core.results import Problem
from tillproof.engine.copies import check_port
from tillproof.engine.events import Notice
from tillproof.engine.job import INTERRUPTED, Ending, Job, Message, Question
from tillproof.engine.network import choose_network
from tillproof.engine.runner import run_scenarios
from tillproof.engine.sandboxing import open_sandbox, take_credentials
from tillproof.engine.stage import open_stage
from tillproof.engine.supervisor import sweep
from tillproof.providers import default_provider
from tillproof.shop.setup import build, run_setup


def main() -> None:
    channel = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    try:
        job: Job = pickle.load(sys.stdin.buffer)
    except (EOFError, pickle.UnpicklingError):
        return
    gate = socket.socket(fileno=int(sys.argv[1])) if len(sys.argv) > 1 else None

    def send(message: Message) -> None:
        with contextlib.suppress(OSError):  # Nobody is listening, and the stop is on its way.
            pickle.dump(message, channel)
            channel.flush()

    provider, isolated, problem = default_provider(), False, None
    refused: set[str] = set()
    env = take_credentials(job, provider)
    try:
        if job.setup_only:
            _follow_input()
            _set_up(job, lambda command: send(Notice(f"Setting up: {command}")))
        else:
            # A service that drops to another user must be able to pass through, but not to look.
            job.scratch.mkdir(mode=0o711)
            job.run_folder.mkdir(exist_ok=True)
            network = choose_network(job, provider, gate, send)
            isolated = network.isolated
            check_port(job.file, job.options, isolated=isolated)
            incoming = _follow_input()
            with (
                open_sandbox(job, provider, env, send) as sandbox,
                open_stage(job, provider, network, send, sandbox) as stage,
            ):
                refused = stage.switchboard.refused
                if job.errand:
                    job.errand(stage, send, partial(_ask, send, incoming))
                else:
                    run_scenarios(stage, job, incoming, send)
    except TillproofError as error:
        problem = Problem.of(error)
    except KeyboardInterrupt:
        problem = INTERRUPTED
    except Exception as error:
        problem = _own_fault(error, job)
    finally:
        _ignore_stops()
        sweep(job)
    send(Ending(isolated, tuple(sorted(refused)), problem))
    # A thread may still wait for a shop that is gone, and all that matters has been cleaned up.
    os._exit(0)


def _set_up(job: Job, announce: Callable[[str], None]) -> None:
    if confinement := job.options.confinement:
        # Whether unread code gets the network is for the caller to decide, by building first.
        build(job.file, job.cache, job.run_id, announce, confinement, online=False)
    else:
        run_setup(job.file, job.cache, job.run_id, announce)


def _ask(send: Callable[[Message], None], incoming: Iterator[Any], content: object) -> Any:
    send(Question(content))
    return next(incoming).content


def _follow_input() -> Iterator[Any]:
    """Scenarios or replies as they come. The end of the input interrupts whatever is under way."""
    arrived: SimpleQueue[Any] = SimpleQueue()

    def stop(_signal: int, _frame: object) -> None:
        _ignore_stops()
        raise KeyboardInterrupt

    def watch_input() -> None:
        with contextlib.suppress(EOFError, pickle.UnpicklingError):
            while True:
                arrived.put(pickle.load(sys.stdin.buffer))
        if sys.platform == "win32":
            _thread.interrupt_main()
        else:  # A real signal also wakes a blocked system call.
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)

    signal.signal(signal.SIGINT, stop)
    signal.signal(signal.SIGTERM, stop)
    threading.Thread(target=watch_input, daemon=True).start()
    return iter(arrived.get, None)


def _ignore_stops() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)


def _own_fault(error: Exception, job: Job) -> Problem:
    details = job.run_folder / "error.txt"
    with contextlib.suppress(OSError):
        details.write_text("".join(traceback.format_tb(error.__traceback__)), encoding="utf-8")
    return Problem(
        message=f"tillproof itself failed: {type(error).__name__}: {error}",
        hint=f"This says nothing about the shop. The details are in {details}.",
        internal=True,
    )
