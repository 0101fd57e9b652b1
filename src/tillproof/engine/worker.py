"""The worker process: a job and scenarios come in on standard input, and results go out."""

import contextlib
import os
import pickle
import socket
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from functools import partial
from queue import SimpleQueue
from typing import IO, Any

from tillproof.core.errors import TillproofError, from_the_system
from tillproof.core.redaction import Redactor
from tillproof.core.results import Problem, Result, Verdict
from tillproof.engine.copies import check_port
from tillproof.engine.events import Attaching, Notice, ScenarioFinished
from tillproof.engine.job import INTERRUPTED, Ending, Job, Message, Question
from tillproof.engine.network import choose_network
from tillproof.engine.room import check_room, minding_room
from tillproof.engine.runner import run_scenarios
from tillproof.engine.sandboxing import open_sandbox, take_credentials
from tillproof.engine.stage import open_stage
from tillproof.engine.supervisor import time_to_stop_s
from tillproof.engine.turns import own_turn
from tillproof.providers import default_provider
from tillproof.shop.secrets import secrets_of
from tillproof.shop.setup import build, run_setup
from tillproof.system.interrupts import ignore_stops, interrupt_main, interrupt_on_stops, next_of
from tillproof.system.scratch import Scratch


def main() -> None:
    channel = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    # On Windows, a thread that waits on standard input holds up the loading of libraries.
    orders = os.fdopen(os.dup(sys.stdin.fileno()), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())
    try:
        job: Job = pickle.load(orders)
    except (EOFError, pickle.UnpicklingError):
        return
    gate = socket.socket(fileno=int(sys.argv[1])) if len(sys.argv) > 1 else None

    # Not the shop's own redactor: a step may save a payment's id as `token`, and rules need it.
    redact, stage = Redactor(lambda: stage.twin.secrets() if stage else ()), None
    redact.add(secrets_of(job.file))

    def send(message: Message) -> None:
        result = message.result if isinstance(message, ScenarioFinished) else message
        if isinstance(result, Result) and result.verdict in (Verdict.FAIL, Verdict.INCONCLUSIVE):
            check_room(job)
        if not isinstance(message, Question | Attaching):  # These are data to act on.
            message = redact.record(message)
        with contextlib.suppress(OSError):  # Nobody is listening, and the stop is on its way.
            pickle.dump(message, channel)
            channel.flush()

    provider, isolated, problem = default_provider(), False, None
    refused: set[str] = set()
    env = take_credentials(job, provider)
    # A service that drops to another user must be able to pass through, but not to look.
    scratch = Scratch(job.scratch, f"{job.run_id}/", mode=0o711)
    try:
        with scratch, minding_room(job), contextlib.ExitStack() as stack:
            stack.callback(ignore_stops)
            if job.setup_only:
                _follow(orders, job)
                _set_up(job, lambda command: send(Notice(f"Setting up: {command}")))
            else:
                with contextlib.suppress(OSError):  # Only the logs would be missing.
                    job.run_folder.mkdir(exist_ok=True)
                network = choose_network(job, provider, gate, send)
                isolated = network.isolated
                check_port(job.file, job.options, isolated=isolated)
                incoming = _follow(orders, job)
                stack.enter_context(own_turn(job, send, isolated=isolated))
                sandbox = stack.enter_context(open_sandbox(job, provider, env, send))
                stage = stack.enter_context(open_stage(job, provider, network, send, sandbox))
                refused = stage.switchboard.refused
                if job.errand:
                    job.errand(stage, send, partial(_ask, send, incoming))
                else:
                    run_scenarios(stage, job, incoming, send)
    except TillproofError as error:
        problem = Problem.of(error)
    except KeyboardInterrupt:
        problem = INTERRUPTED
    except OSError as error:
        problem = Problem.of(from_the_system(error)) if error.filename else _own_fault(error, job)
    except Exception as error:
        problem = _own_fault(error, job)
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


def _follow(orders: IO[bytes], job: Job) -> Iterator[Any]:
    """Scenarios or replies as they come. The end of the input interrupts whatever is under way."""
    arrived: SimpleQueue[Any] = SimpleQueue()

    def watch() -> None:
        with contextlib.suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                arrived.put(pickle.load(orders))
        interrupt_main()
        time.sleep(time_to_stop_s(job))
        os._exit(1)  # The caller may be dead, and the scratch folder's heir does the rest.

    interrupt_on_stops(once=True)
    threading.Thread(target=watch, daemon=True).start()
    return iter(partial(next_of, arrived), None)


def _own_fault(error: Exception, job: Job) -> Problem:
    details = job.run_folder / "error.txt"
    with contextlib.suppress(OSError):
        details.write_text("".join(traceback.format_tb(error.__traceback__)), encoding="utf-8")
    return Problem(
        message=f"tillproof itself failed: {type(error).__name__}: {error}",
        hint=f"This says nothing about the shop. The details are in {details}.",
        internal=True,
    )
