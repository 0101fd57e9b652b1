"""Work other than scenarios, done beside a running shop and the twin, in the same isolation."""

from collections.abc import Callable
from dataclasses import replace
from queue import SimpleQueue
from typing import Any

from tillproof.engine.crew import Crew, Stopped
from tillproof.engine.events import Emit, Notice, Working
from tillproof.engine.job import Ending, Errand, Job, Message, Options, Question, Reply
from tillproof.engine.sitting import Sitting
from tillproof.engine.supervisor import Worker
from tillproof.shop.file import ShopFile
from tillproof.shop.setup import needs_setup
from tillproof.system.interrupts import next_of


def run_errand(
    file: ShopFile, options: Options, errand: Errand, emit: Emit, answer: Callable[[Any], object]
) -> Ending:
    """`errand` is pickled, and runs in a worker once the shop is up.

    The worker may have no network, so it can put questions to `answer`, which runs here.
    """
    job = Sitting(file, options, [], emit).job
    try:
        if needs_setup(file, job.cache):
            with Crew(emit).at_work([replace(job, setup_only=True)]):
                pass
    except Stopped as stop:
        return Ending(problem=stop.problem)
    return _attend(replace(job, errand=errand), emit, answer)


def _attend(job: Job, emit: Emit, answer: Callable[[Any], object]) -> Ending:
    inbox: SimpleQueue[Message] = SimpleQueue()
    worker = Worker(job, lambda _worker, message: inbox.put(message))
    try:
        worker.send(job)
        while not isinstance(message := next_of(inbox), Ending):
            if isinstance(message, Question):
                worker.send(Reply(answer(message.content)))
            elif isinstance(message, Notice | Working):
                emit(message)
        return message
    finally:
        try:
            worker.interrupt()
            worker.wait()
        finally:
            worker.kill()
