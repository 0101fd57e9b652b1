"""Workers side by side, each with its own copy of the shop, that play what they are handed."""

import contextlib
from collections import deque
from collections.abc import Iterator, Sequence
from queue import SimpleQueue

from tillproof.core.results import Problem, Result, Verdict
from tillproof.engine.events import Emit, Notice, ScenarioFinished
from tillproof.engine.job import Ending, Job, Message, Question, Ready
from tillproof.engine.supervisor import Worker
from tillproof.scenarios import Scenario
from tillproof.system.interrupts import next_of


class Stopped(Exception):
    """No further scenario can be played."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem.message)
        self.problem = problem


class Turn:
    """A scenario that has been handed in, and later its result."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self.result: Result | None = None


class Crew:
    """Events are emitted on the caller's thread, while it waits for a result."""

    def __init__(self, emit: Emit) -> None:
        self.first_purchases: list[Result] = []
        self.endings: list[Ending] = []
        self._emit = emit
        self._inbox: SimpleQueue[tuple[Worker, Message]] = SimpleQueue()
        self._workers: list[Worker] = []
        self._idle: list[Worker] = []
        self._playing: dict[Worker, Turn] = {}
        self._waiting: deque[Turn] = deque()
        self._noticed: set[Notice] = set()

    @contextlib.contextmanager
    def at_work(self, jobs: Sequence[Job]) -> Iterator[None]:
        """Enters when every copy has made its first purchase. Nothing is left running after."""
        with contextlib.ExitStack() as killing:
            try:
                for job in jobs:
                    self._workers.append(Worker(job, lambda *heard: self._inbox.put(heard)))
                    killing.callback(self._workers[-1].kill)
                for worker, job in zip(self._workers, jobs, strict=True):
                    worker.send(job)
                while len(self._idle) + len(self.endings) < len(jobs):
                    self._hear_one()
                yield
                self._dismiss()
            finally:
                for worker in self._workers:
                    worker.interrupt()
                for worker in self._workers:  # A second Ctrl-C skips the wait.
                    worker.wait()

    @property
    def first_purchase(self) -> Result:
        """That of a copy where it did not pass, if there is one."""
        return min(self.first_purchases, key=lambda result: result.verdict is Verdict.PASS)

    def hand_in(self, scenario: Scenario) -> Turn:
        self._waiting.append(turn := Turn(scenario))
        self._deal()
        return turn

    def result_of(self, turn: Turn) -> Result:
        """Waits for it. One that has not begun goes ahead of the others."""
        if turn in self._waiting:
            self._waiting.remove(turn)
            self._waiting.appendleft(turn)
        while turn.result is None:
            self._hear_one()
        return turn.result

    def _dismiss(self) -> None:
        self._waiting.clear()
        for worker in self._workers:
            worker.send(None)
        while len(self.endings) < len(self._workers):
            self._hear_one()

    def _deal(self) -> None:
        while self._idle and self._waiting:
            worker, turn = self._idle.pop(), self._waiting.popleft()
            self._playing[worker] = turn
            worker.send(turn.scenario)

    def _hear_one(self) -> None:
        worker, message = next_of(self._inbox)
        match message:
            case Result():
                self._playing.pop(worker).result = message
                self._idle.append(worker)
                self._deal()
            case Ready():
                self._idle.append(worker)
            case ScenarioFinished():
                self.first_purchases.append(message.result)
            case Ending():
                self.endings.append(message)
                if message.problem:
                    raise Stopped(message.problem)
            case Notice():
                if message not in self._noticed:  # Every copy has the same to say.
                    self._noticed.add(message)
                    self._emit(message)
            case Question():
                raise AssertionError("only an errand asks")
            case _:
                self._emit(message)
