"""Processes that run the shop, and die by SIGKILL at a chosen step.

The steps are just before and after each commit, and before, during and after each call that
changes something at PayPal. They are found below the guard, which has no hooks for this.
"""

import multiprocessing
import os
import signal
import threading
import traceback
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from multiprocessing.connection import Connection
from typing import Any
from unittest import mock

import httpx2
from sqlalchemy.engine.default import DefaultDialect

from guard_crashes.shop import Shop
from guard_crashes.stories import Purchase

_IN_FLIGHT_S = 0.02
_LONGEST_TASK_S = 180


@dataclass(frozen=True)
class Task:
    purchase: Purchase | None
    """None is a sweep."""
    die_at: int | None
    ahead: timedelta


@dataclass(frozen=True)
class Ending:
    steps: int
    killed: str | None = None
    error: str | None = None


class Worker:
    def __init__(self, shop: Shop) -> None:
        self._shop = shop
        self._fork()

    def start(self, purchase: Purchase | None, die_at: int | None = None) -> "Worker":
        self._pipe.send(Task(purchase, die_at, self._shop.ahead))
        return self

    def wait(self) -> Ending:
        if not self._pipe.poll(_LONGEST_TASK_S):
            raise RuntimeError("A process hangs.")
        ending: Ending = self._pipe.recv()
        if ending.error:
            raise RuntimeError(ending.error)
        if ending.killed:
            self._process.join()
            assert self._process.exitcode == -signal.SIGKILL
            self.stop()
            self._fork()
        return ending

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
        self._pipe.close()

    def _fork(self) -> None:
        self._pipe, theirs = multiprocessing.Pipe()
        fork = multiprocessing.get_context("fork")
        self._process = fork.Process(target=_Doomed(self._shop, theirs).serve, args=(self._pipe,))
        self._process.start()
        theirs.close()


class _Doomed:
    def __init__(self, shop: Shop, pipe: Connection) -> None:
        self._shop = shop
        self._pipe = pipe
        self._steps = 0
        self._die_at: int | None = None

    def serve(self, parents_end: Connection) -> None:
        parents_end.close()
        self._watch_commits()
        self._watch_calls()
        with suppress(EOFError, KeyboardInterrupt):
            while True:
                self._pipe.send(self._run(self._pipe.recv()))

    def _run(self, task: Task) -> Ending:
        self._steps, self._die_at, self._shop.ahead = 0, task.die_at, task.ahead
        try:
            self._shop.buy(task.purchase) if task.purchase else self._shop.sweep()
        except Exception:
            return Ending(self._steps, error=traceback.format_exc())
        return Ending(self._steps)

    def _is_the_last(self, step: str) -> bool:
        self._steps += 1
        if self._steps == self._die_at:
            self._pipe.send(Ending(self._steps, killed=step))
        return self._steps == self._die_at

    def _step(self, step: str) -> None:
        if self._is_the_last(step):
            _die()

    def _watch_commits(self) -> None:
        commit: Any = DefaultDialect.do_commit

        def watched(dialect: Any, connection: Any) -> None:
            self._step("before a commit")
            commit(dialect, connection)
            self._step("after a commit")

        mock.patch.object(DefaultDialect, "do_commit", watched).start()

    def _watch_calls(self) -> None:
        send = httpx2.Client.send

        def watched(client: httpx2.Client, request: httpx2.Request, **more: Any) -> httpx2.Response:
            if "paypal-request-id" not in request.headers:
                return send(client, request, **more)
            call = request.url.path.rpartition("/")[2].replace("orders", "create")
            self._step(f"before {call}")
            if in_flight := self._is_the_last(f"during {call}"):
                threading.Timer(_IN_FLIGHT_S, _die).start()
            try:
                return send(client, request, **more)
            finally:
                _die() if in_flight else self._step(f"after {call}")

        mock.patch.object(httpx2.Client, "send", watched).start()


def _die() -> None:
    os.kill(os.getpid(), signal.SIGKILL)
