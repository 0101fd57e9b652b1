"""Gives the shop its chance to put things right before the end is judged."""

import time
from collections.abc import Callable

from tillproof.core.history import History, Standing, Step
from tillproof.engine.deliveries import Post
from tillproof.engine.recorder import Recorder
from tillproof.engine.stage import Stage
from tillproof.rules.verdict import violations_of
from tillproof.shop.processes import wait_until

_LAST_RETRIES = 2


def settle(stage: Stage, recorder: Recorder, post: Post, work: Callable[[], None]) -> None:
    """`work` is what the merchant does about the orders meanwhile."""
    shop = stage.shop.file.spec.shop
    if stage.habits and recorder.latest.money_moved:
        time.sleep(stage.habits.patience_s)  # A second fulfilment comes as late as the first.
    stage.switchboard.watch.lift()
    recorder.revive_shop(ask=not stage.shop.is_listening())
    stage.shop.check_workers()

    def is_settled() -> bool:
        # What an event makes the shop do can bring about more events.
        delivered = post.send(wait=True)
        quiet = not delivered and not stage.switchboard.busy
        recorder.revive_shop(ask=False)
        recorder.look()
        work()
        recorder.count_stock()
        history = recorder.history()
        # What else the rules find has happened for good, and waiting cannot change it.
        waiting = [
            v for v in violations_of(history) if v.mendable or v.rule in ("exact", "refunds")
        ]
        return quiet and not waiting and not _mail_is_due(stage, history)

    # A request that outlasted the buyer may be a patient shop's retries, still under way.
    limit_s = shop.settle_s + (shop.timeout_s if recorder.history().timed_out else 0)
    post.send()
    reconcile(stage, recorder)
    if not wait_until(is_settled, limit_s):
        for _ in range(_LAST_RETRIES):
            post.send()
        reconcile(stage, recorder, again=True)  # It may pass over what is only a moment old.
    recorder.look(final=True)
    recorder.count_stock()


def _mail_is_due(stage: Stage, history: History) -> bool:
    if stage.mail is None or all(o.standing is not Standing.PAID for o in history.end.orders):
        return False
    usual = sum(stage.habits.mail.values()) if stage.habits else 1
    return len(history.mail_after_approval) < usual


def reconcile(stage: Stage, recorder: Recorder, *, again: bool = False) -> None:
    shop = stage.shop
    if (steps := shop.file.spec.actions.reconcile) is None:
        return
    start = recorder.position
    done = stage.merchant.perform(("actions", "reconcile"), steps, shop.values)
    text = f"ran the reconciliation{' again' if again else ''}"
    recorder.add(Step(actor="merchant", action="reconcile", text=text), start)
    if done.setback:
        raise shop.commands.failure(done.setback.key, done.setback.message, "Mend this step.")
