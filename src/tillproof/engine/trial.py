"""From a scenario to its result, on a stage that has made its first purchase."""

import time
from collections.abc import Sequence
from pathlib import Path

from tillproof.core.errors import HarnessError, ReaderError, SandboxError, TillproofError
from tillproof.core.history import Call, Doubt, History
from tillproof.core.results import Judgement, Result, Verdict
from tillproof.engine.blame import doubtful_reader, doubtful_status
from tillproof.engine.blind_spots import lack_after
from tillproof.engine.control import run_control
from tillproof.engine.diagnosis import Diagnosis
from tillproof.engine.events import Emit, Notice, ScenarioFinished, Working
from tillproof.engine.evidence import keep
from tillproof.engine.habits import learn_habits
from tillproof.engine.job import Job
from tillproof.engine.needs import is_simulated, lack_before
from tillproof.engine.play import Play
from tillproof.engine.rehearsal import rehearse, try_the_webhook
from tillproof.engine.stage import Stage
from tillproof.rules import judge
from tillproof.rules.causes import Cause
from tillproof.scenarios import PLAIN_PURCHASE, Scenario, catalogue

_LEAST_PAUSE_S = 1
_MISCOUNTS = {("stock", cause.id) for cause in (Cause.STOCK_DRIFT, Cause.STALE_TOTAL)}


class Trials:
    def __init__(self, stage: Stage, job: Job, emit: Emit) -> None:
        self._stage = stage
        self._job = job
        self._emit = emit
        self._plain = next(scenario for scenario in catalogue() if scenario.id == PLAIN_PURCHASE)
        self.stopped: TillproofError | None = None
        """Why no further scenario can be run."""

    def begin(self, scenarios: Sequence[Scenario]) -> Result:
        """Makes the plain purchase, and tries the products and actions that `scenarios` use."""
        self._emit(Working("Making a plain purchase"))
        if self._stage.stock:
            self._stage.stock.read()  # So that a mistake in [stock] is told as one.
        first = self._first_purchase()
        assert first.history is not None
        rehearse(self._stage, scenarios, first.history)
        try_the_webhook(self._stage, scenarios)
        if self._stage.habits and self._stage.habits.refuses_events:
            text = (
                "The shop's webhook seems to ignore genuine events. Check shop.webhook and its id."
            )
            self._emit(Notice(text, warning=True))
        return first

    def run(self, scenario: Scenario) -> Result:
        result = self._try(scenario)
        # Late work can move the stock: on an earlier scenario's order, or to reserve a cart.
        found = {(violation.rule, violation.cause) for violation in result.violations}
        if found and found <= _MISCOUNTS and not self.stopped:
            return self._try(scenario, max(self._job.file.spec.shop.settle_s, _LEAST_PAUSE_S))
        return result

    def _try(self, scenario: Scenario, pause_s: float = 0) -> Result:
        stage, start = self._stage, time.monotonic()
        if lack := lack_before(scenario, stage):
            skipped = Judgement(verdict=Verdict.SKIPPED, reason=lack.reason, enable=lack.enable)
            return self._result(scenario, skipped, start)
        # An outage between scenarios belongs to neither.
        if stage.shop.outage(ask=False):
            stage.shop.start()
        play = Play(stage, scenario, pause_s)
        add = play.recorder.add
        try:
            history = play.run()
            file = self._job.file
            doubts = doubtful_status(history, file), doubtful_reader(history, file)
            for caveat in (lack_after(scenario, history), *doubts):
                if caveat:
                    add(caveat)
            run_control(stage, play.recorder, self._plain)
        except SandboxError as error:
            add(Doubt(reason=str(error)))
        except TillproofError as error:
            add(Doubt(reason=str(error), voids_findings=False))
            self.stopped = None if isinstance(error, ReaderError) else error
        while stage.front.errors:
            add(Doubt(reason=f"tillproof's front failed: {stage.front.errors.pop()!r}"))
        return self._with_evidence(self._result(scenario, play.recorder.history(), start), play)

    def _first_purchase(self) -> Result:
        stage, plain, emit = self._stage, self._plain, self._emit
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
        result = self._with_evidence(self._result(plain, history, start), play)
        if result.verdict is Verdict.FAIL and any(call.bad_amount for call in history.all(Call)):
            emit(ScenarioFinished(result))
            raise HarnessError("Nobody can pay, so no other scenario was run.", "Mend that first.")
        if problem := Diagnosis(stage, history, buyer).of_first_purchase():
            if kept := self._keep_evidence(play, plain.id):
                emit(Notice(f"Screenshots and a trace are in {Path(kept[0]).parent}."))
            raise problem
        stage.habits = learn_habits(history, buyer, play.post.seconds, self._job.file)
        return result

    def _with_evidence(self, result: Result, play: Play) -> Result:
        if result.verdict not in (Verdict.FAIL, Verdict.INCONCLUSIVE):
            return result
        return result.model_copy(update={"evidence": self._keep_evidence(play, result.scenario)})

    def _keep_evidence(self, play: Play, name: str) -> tuple[str, ...]:
        return keep(play.evidence, self._job.run_folder / name, self._stage.shop.commands.redact)

    def _result(self, scenario: Scenario, seen: History | Judgement, start: float) -> Result:
        history, judgement = (seen, judge(seen)) if isinstance(seen, History) else (None, seen)
        return Result(
            **dict(judgement),
            scenario=scenario.id,
            title=scenario.title_for(self._stage.provider.name),
            simulated=is_simulated(scenario, self._stage, history),
            seconds=round(time.monotonic() - start, 3),
            history=history,
        )
