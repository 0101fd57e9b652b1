"""Runs a job's scenarios on an open stage, beginning with the plain purchase."""

import time
from pathlib import Path

from tillproof.core.errors import HarnessError, ReaderError, SandboxError, TillproofError
from tillproof.core.faults import Operation
from tillproof.core.history import Arrival, Call, Doubt, History
from tillproof.core.results import Judgement, Result, Verdict
from tillproof.engine.blame import misspelt_status
from tillproof.engine.control import run_control
from tillproof.engine.diagnosis import Diagnosis
from tillproof.engine.events import Emit, Notice, ScenarioFinished, ScenarioStarted, Working
from tillproof.engine.evidence import keep
from tillproof.engine.job import Job
from tillproof.engine.needs import is_simulated, lack_after, lack_before
from tillproof.engine.play import Play
from tillproof.engine.rehearsal import rehearse
from tillproof.engine.stage import Habits, Stage
from tillproof.rules import judge
from tillproof.scenarios import PLAIN_PURCHASE, Scenario, catalogue
from tillproof.shop.file import ShopFile

# A shop that took this long once may take several times as long under load.
_PATIENCE_FACTOR = 2
_LEAST_PATIENCE_S = 0.25


def run_scenarios(stage: Stage, job: Job, emit: Emit) -> None:
    plain = next(scenario for scenario in catalogue() if scenario.id == PLAIN_PURCHASE)
    emit(Working("Making a plain purchase"))
    first = _first_purchase(stage, plain, job, emit)
    assert first.history is not None
    rehearse(stage, job.scenarios, first.history)
    if first.verdict is not Verdict.PASS and plain not in job.scenarios:
        emit(ScenarioFinished(first))
    for number, scenario in enumerate(job.scenarios, 1):
        emit(ScenarioStarted(scenario.id, number, len(job.scenarios)))
        if scenario.id == PLAIN_PURCHASE:
            emit(ScenarioFinished(first))
        else:
            _run_one(stage, scenario, plain, job, emit)


def _first_purchase(stage: Stage, plain: Scenario, job: Job, emit: Emit) -> Result:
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
    result = _with_evidence(_result(stage, plain, history, start), play, stage, job)
    if result.verdict is Verdict.FAIL and any(call.bad_amount for call in history.all(Call)):
        emit(ScenarioFinished(result))
        raise HarnessError("Nobody can pay, so no other scenario was run.", "Mend that first.")
    if problem := Diagnosis(stage, history, buyer).of_first_purchase():
        if kept := keep(play.evidence, job.run_folder / plain.id, stage.shop.commands.redact):
            emit(Notice(f"Screenshots and a trace are in {Path(kept[0]).parent}."))
        raise problem
    patience_s = buyer.lag_s and _LEAST_PATIENCE_S + buyer.lag_s * _PATIENCE_FACTOR
    stage.habits = Habits(
        sample=history.end.payments[0],
        patience_s=patience_s,
        waits_for_events=buyer.needed_events,
        refuses_events=not buyer.needed_events and _refuses_events(history, job.file),
        authorizes_first=any(call.operation is Operation.AUTHORIZE for call in history.all(Call)),
        pays_in_a_popup=buyer.windows.saw_a_popup,
    )
    if stage.habits.refuses_events:
        text = "The shop's webhook may take no genuine event. Check shop.webhook and its id."
        emit(Notice(text, warning=True))
    return result


def _refuses_events(history: History, file: ShopFile) -> bool:
    """Whether that is the shop's fault or its file's cannot be told."""
    arrivals, calls = history.all(Arrival), history.all(Call)
    if arrivals and not any(arrival.accepted for arrival in arrivals):
        return True
    if checks := [call for call in calls if call.operation is Operation.VERIFY]:
        return all(call.code for call in checks)
    # A shop that verifies by itself, against some other id, may drop each event with a 200.
    return file.spec.shop.webhook is not None and ".webhook_id}" not in file.source.text


def _run_one(stage: Stage, scenario: Scenario, plain: Scenario, job: Job, emit: Emit) -> None:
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
    except SandboxError as error:
        play.recorder.add(Doubt(reason=str(error)))
    except TillproofError as error:
        play.recorder.add(Doubt(reason=str(error), voids_findings=False))
        stopped = error
    while stage.front.errors:
        play.recorder.add(Doubt(reason=f"tillproof's front failed: {stage.front.errors.pop()!r}"))
    result = _result(stage, scenario, play.recorder.history(), start)
    emit(ScenarioFinished(_with_evidence(result, play, stage, job)))
    if stopped and not isinstance(stopped, ReaderError):
        raise stopped


def _with_evidence(result: Result, play: Play, stage: Stage, job: Job) -> Result:
    if result.verdict not in (Verdict.FAIL, Verdict.INCONCLUSIVE):
        return result
    kept = keep(play.evidence, job.run_folder / result.scenario, stage.shop.commands.redact)
    return result.model_copy(update={"evidence": kept})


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
