"""Tries each product and cart action that the scenarios will use, in an honest purchase.

So a wrong sku, price, field or path stops the run, and can cause neither a `fail` nor a pass
that proves nothing.
"""

from collections.abc import Sequence

from tillproof.core.history import History
from tillproof.core.money import Money
from tillproof.engine.diagnosis import Diagnosis
from tillproof.engine.habits import patience_for
from tillproof.engine.needs import lack_before, rests_on_events
from tillproof.engine.play import Play
from tillproof.engine.recorder import acted_on_an_event
from tillproof.engine.stage import Stage
from tillproof.rules.matching import match
from tillproof.scenarios import Move, Scenario, purchase

_NO_EFFECT = "Check its path and the names of its fields."
_NEWS = Scenario.model_validate(
    {
        "id": "news",
        "title": "",
        "faults": [{"operation": "capture", "effect": "outcome", "outcome": "pending"}],
        "steps": [
            *("add", "checkout", "approve", "finish"),
            *("resolve", "deliver", "provider-refund", "deliver"),
        ],
    }
)
# A shop that takes pending money for paid, and ignores refunds, has no use for those events.
_NEWS_AFTER_A_CRASH = Scenario.model_validate(
    {
        "id": "news",
        "title": "",
        "faults": [{"operation": "capture", "effect": "kill", "when": "after"}],
        "steps": ["add", "checkout", "approve", "finish", "deliver"],
    }
)


def rehearse(stage: Stage, scenarios: Sequence[Scenario], first: History) -> None:
    moves = [m for s in scenarios if lack_before(s, stage) is None for m in s.steps]
    picks = [pick for m in moves if m.do == "add" and (pick := stage.picks.for_move(m))]
    usual, *_ = prices = stage.shop.file.pricing.prices
    cost_of_one = {usual: _agreed_total(first)}
    for sku in dict.fromkeys(pick.sku for pick in picks if pick.sku != usual):
        play = Play(stage, purchase(Move(do="add", sku=sku)))
        history = play.run()
        if problem := Diagnosis(stage, history, play.buyers["buyer"]).of_another_product():
            raise problem
        cost_of_one[sku] = _agreed_total(history)

    cheap, dear = (choose(cost_of_one, key=prices.__getitem__) for choose in (min, max))
    one, actions = cost_of_one[cheap], {move.do for move in moves}
    add_one, source = Move(do="add", sku=cheap), stage.shop.file.source
    if one and any(pick.quantity != 1 for pick in picks):
        total = _total(stage, Move(do="add", sku=cheap, quantity=2), may_refuse=True)
        if total == one:
            hint = f"{_NO_EFFECT} If the shop sells one of a kind, leave {{quantity}} out."
            raise source.mistake(("actions", "add"), f"Two {cheap} cost {one}, like one.", hint)
    if one and "change" in actions:
        total = _total(stage, add_one, Move(do="change", sku=cheap, quantity=2))
        if total == one:
            message = f"Changed to two, {cheap} still costs {one}."
            raise source.mistake(("actions", "change"), message, _NO_EFFECT)
    if one and "remove" in actions:
        total = _total(stage, add_one, Move(do="add", sku=dear), Move(do="remove", sku=dear))
        if total not in (None, one):
            message = f"With {dear} removed, {cheap} costs {total}; alone it costs {one}."
            raise source.mistake(("actions", "remove"), message, _NO_EFFECT)


def try_the_webhook(stage: Stage, scenarios: Sequence[Scenario]) -> None:
    """Sends events that must change an order, to learn whether and how soon the shop acts."""
    habits, shop = stage.habits, stage.shop.file.spec.shop
    assert habits is not None
    wanted = any(rests_on_events(s) and lack_before(s, stage) is None for s in scenarios)
    if not (
        habits.hears_events
        and not stage.sandbox
        and (habits.refuses_events or (wanted and shop.settle_s))
    ):
        return
    habits.event_lag_s = None
    play = Play(stage, _NEWS)
    habits.refuses_events &= not acted_on_an_event(play.run().events)
    if habits.refuses_events and lack_before(_NEWS_AFTER_A_CRASH, stage) is None:
        play = Play(stage, _NEWS_AFTER_A_CRASH)
        habits.refuses_events = not acted_on_an_event(play.run().events)
    lag_s = play.post.lag_s
    habits.event_lag_s = habits.patience_s if lag_s is None else patience_for(lag_s)


def _total(stage: Stage, *filling: Move, may_refuse: bool = False) -> Money | None:
    play = Play(stage, purchase(*filling))
    history = play.run()
    for setback in () if may_refuse else play.buyers["buyer"].setbacks:
        if setback.key[1] == filling[-1].do:
            raise stage.shop.file.source.mistake(setback.key, setback.message, _NO_EFFECT)
    return _agreed_total(history)


def _agreed_total(history: History) -> Money | None:
    """What was paid, if the shop's record says the same. Where it does not, the rules speak."""
    for order, payment in match(history.end, history.owners).paid:
        if order.total.agrees_with(payment.amount):
            return payment.amount
    return None
