"""Before a buyer's failure is laid at the shop's door, checks that another buyer can still pay."""

from tillproof.core.history import Call, DeadEnd, Doubt, History, Outage, Standing
from tillproof.engine.play import Play
from tillproof.engine.recorder import Recorder
from tillproof.engine.stage import Stage
from tillproof.scenarios import Scenario


def run_control(stage: Stage, recorder: Recorder, plain: Scenario) -> None:
    """Stock runs out and limits are reached, and neither is a bug in the checkout."""
    history = recorder.history()
    stuck = any(dead_end.why == "retries-failed" for dead_end in history.all(DeadEnd))
    explained = any(call.bad_amount for call in history.all(Call))
    if not (history.timed_out or (stuck and not explained)):
        return
    control = Play(stage, plain).run()
    if _was_paid(control):
        return
    if control.timed_out and not stage.shop.file.attached:
        stage.shop.start()
        if _was_paid(Play(stage, plain).run()):
            recorder.add(Outage(how="hung"))
            return
    reason = "A new buyer cannot make a plain purchase either. Has the shop run out of stock?"
    recorder.add(Doubt(reason=reason))


def _was_paid(history: History) -> bool:
    return any(order.standing is Standing.PAID for order in history.end.orders)
