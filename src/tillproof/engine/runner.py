"""Runs a job's scenarios on an open stage, beginning with the plain purchase."""

import time

from tillproof.core.errors import HarnessError, ReaderError, TillproofError
from tillproof.core.history import Call, Doubt, History
from tillproof.core.results import Judgement, Result, Verdict
from tillproof.engine.blame import misspelt_status
from tillproof.engine.control import run_control
from tillproof.engine.diagnosis import Diagnosis
from tillproof.engine.events import Emit, ScenarioFinished, ScenarioStarted, Working
from tillproof.engine.job import Job
from tillproof.engine.needs import is_simulated, lack_after, lack_before
from tillproof.engine.play import Play
from tillproof.engine.rehearsal import rehearse
from tillproof.engine.stage import Habits, Stage
from tillproof.rules import judge
from tillproof.scenarios import PLAIN_PURCHASE, Scenario, catalogue

# A shop that took this long once may take several times as long under load.
_PATIENCE_FACTOR = 2
_LEAST_PATIENCE_S = 0.25


def run_scenarios(stage: Stage, job: Job, emit: Emit) -> None:
    plain = next(scenario for scenario in catalogue() if scenario.id == PLAIN_PURCHASE)
    emit(Working("Making a plain purchase"))
    first = _first_purchase(stage, plain, emit)
    assert first.history is not None
    rehearse(stage, job.scenarios, first.history)
    if first.verdict is not Verdict.PASS and plain not in job.scenarios:
        emit(ScenarioFinished(first))
    for number, scenario in enumerate(job.scenarios, 1):
        emit(ScenarioStarted(scenario.id, number, len(job.scenarios)))
        if scenario.id == PLAIN_PURCHASE:
            emit(ScenarioFinished(first))
        else:
            _run_one(stage, scenario, plain, emit)


def _first_purchase(stage: Stage, plain: Scenario, emit: Emit) -> Result:
    start, play = time.monotonic(), Play(stage, plain)
    try:
        history = play.run()
    except ReaderError:
        # Where no order was made, what kept it from being made says more than the reader does.
        play.recorder.readers.clear()
        play.recorder.look(final=True)
        history = play.recorder.history()
        if any(payment.kept.amount for payment in history.end.payments):
            raise
    buyer = play.buyers["buyer"]
    result = _result(stage, plain, history, start)
    if result.verdict is Verdict.FAIL and any(call.bad_amount for call in history.all(Call)):
        emit(ScenarioFinished(result))
        raise HarnessError("Nobody can pay, so no other scenario was run.", "Mend that first.")
    if problem := Diagnosis(stage, history, buyer).of_first_purchase():
        raise problem
    patience_s = buyer.lag_s and _LEAST_PATIENCE_S + buyer.lag_s * _PATIENCE_FACTOR
    stage.habits = Habits(history.end.payments[0], patience_s)
    return result


def _run_one(stage: Stage, scenario: Scenario, plain: Scenario, emit: Emit) -> None:
    start = time.monotonic()
    if lack := lack_before(scenario, stage):
        skipped = Judgement(verdict=Verdict.SKIPPED, reason=lack.reason, enable=lack.enable)
        emit(ScenarioFinished(_result(stage, scenario, skipped, start)))
        return
    # An outage between scenarios belongs to neither.
    if stage.shop.outage(ask=False):
        stage.shop.start()
    play, stopped = Play(stage, scenario), None
    try:
        history = play.run()
        for caveat in (lack_after(scenario, history), misspelt_status(history, stage.shop.file)):
            if caveat:
                play.recorder.add(caveat)
        run_control(stage, play.recorder, plain)
    except TillproofError as error:
        play.recorder.add(Doubt(reason=str(error), voids_findings=False))
        stopped = error
    while stage.front.errors:
        play.recorder.add(Doubt(reason=f"tillproof's front failed: {stage.front.errors.pop()!r}"))
    emit(ScenarioFinished(_result(stage, scenario, play.recorder.history(), start)))
    if stopped and not isinstance(stopped, ReaderError):
        raise stopped


def _result(stage: Stage, scenario: Scenario, seen: History | Judgement, start: float) -> Result:
    history, judgement = (seen, judge(seen)) if isinstance(seen, History) else (None, seen)
    return Result(
        **dict(judgement),
        scenario=scenario.id,
        title=scenario.title_for(stage.provider.name),
        simulated=is_simulated(scenario, stage, history),
        seconds=round(time.monotonic() - start, 3),
        history=history,
    )
