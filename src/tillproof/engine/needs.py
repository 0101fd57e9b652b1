"""What a scenario needs from a shop and its file, and which line would supply it."""

from tillproof.core.faults import Effect, Outcome
from tillproof.core.history import History, Lack, OtherHost
from tillproof.engine.stage import Stage
from tillproof.providers.base import Realism
from tillproof.scenarios import Scenario
from tillproof.shop.file import ShopFile

_ACTION_LINES = {
    "remove": '[actions] remove = [{ post = "...", form = { sku = "{product.sku}" } }]',
    "change": '[actions] change = [{ post = "...", form = { quantity = "{quantity}", ... } }]',
}


def lack_before(scenario: Scenario, stage: Stage) -> Lack | None:
    """What keeps the scenario from being played at all."""
    file = stage.shop.file
    if Realism.IMPOSSIBLE in _realisms(scenario, stage):
        assert stage.habits is not None
        api = f"{stage.provider.name}'s {stage.habits.sample.api}"
        return Lack(reason=f"The shop uses {api}, which never gives this answer.")
    outcomes = {fault.outcome for fault in scenario.faults}
    if Outcome.BUYER_ACTION in outcomes and stage.habits and stage.habits.authorizes_first:
        return Lack(reason="The shop captures an authorization, which never needs the buyer back.")
    if reason := _beyond_the_sandbox(scenario, stage):
        return Lack(reason=reason)
    stops_shop = any(move.do == "restart" for move in scenario.steps) or any(
        fault.effect is Effect.KILL for fault in scenario.faults
    )
    if stops_shop and file.attached:
        return Lack(
            reason="tillproof stops only a shop that it started.", enable='[shop] start = "..."'
        )
    if _needs_a_plain_finish(scenario, stage):
        return Lack(
            reason="The shop's page makes the last request, which a browser sends only as it is.",
            enable='[actions] finish = [{ post = "/api/orders/{payment.id}/capture" }]',
        )
    for move in scenario.steps:
        if move.do in _ACTION_LINES and file.spec.actions.named(move.do) is None:
            return Lack(
                reason=f"The shop file has no {move.do} action.", enable=_ACTION_LINES[move.do]
            )
        if move.do not in ("add", "change"):
            continue
        pick = stage.picks.for_move(move)
        if pick is None and move.product in ("dear", "negative"):
            return Lack(
                reason="It needs two products at different prices.",
                enable="[[products]] for a second product",
            )
        if pick is None:
            enable = '[[products]] with a price such as "49.95"'
            return Lack(reason="It needs a price that is not a whole number.", enable=enable)
        if move.do == "add" and pick.quantity != 1 and not _takes_quantities(file):
            enable = '[actions] add, with quantity = "{quantity}"'
            return Lack(reason="The add action sends no quantity.", enable=enable)
    return None


def lack_after(scenario: Scenario, history: History) -> Lack | None:
    """What the scenario could not see, so that finding nothing is not yet a pass."""
    if scenario.watches == "effects" and not any(o.effects for o in history.end.orders):
        return Lack(
            reason="Charges and orders were not doubled, but no fulfilment could be counted.",
            enable="[orders] a column named effects: how often the order was fulfilled",
        )
    if scenario.watches == "tax" and history.pricing.tax_percent is None:
        return Lack(
            reason="Shop and ledger agree, but the shop file declares no tax to compare with.",
            enable="[pricing] tax_percent = 19  # or 0, where the prices include it",
        )
    return None


def is_simulated(scenario: Scenario, stage: Stage, history: History | None) -> bool:
    stubbed = history and any(host.treatment == "stubbed" for host in history.all(OtherHost))
    return bool(stubbed) or Realism.SIMULATED in _realisms(scenario, stage)


def _realisms(scenario: Scenario, stage: Stage) -> set[Realism]:
    if stage.habits is None:
        return set()
    outcomes = (fault.outcome for fault in scenario.faults if fault.outcome)
    return {stage.provider.realism(outcome, stage.habits.sample) for outcome in outcomes}


def _beyond_the_sandbox(scenario: Scenario, stage: Stage) -> str | None:
    if stage.sandbox is None or stage.habits is None:
        return None
    wanted = [*(f.outcome for f in scenario.faults), *(move.forgery for move in scenario.steps)]
    reasons = (stage.sandbox.why_not(each, stage.habits.sample) for each in wanted if each)
    return next(filter(None, reasons), None)


def _needs_a_plain_finish(scenario: Scenario, stage: Stage) -> bool:
    actions = stage.shop.file.spec.actions
    if not actions.use_a_browser or actions.are_plain("finish"):
        return False
    finishes = [move for move in scenario.steps if move.do == "finish"]
    if not (stage.habits and stage.habits.pays_in_a_popup):
        return actions.finish is not None and any(move.at_once for move in finishes)
    unapproved = not any(move.do == "approve" for move in scenario.steps)
    tampered = any(move.presenting or not move.cookies for move in finishes)
    return unapproved or tampered or scenario.watches == "effects"


def _takes_quantities(file: ShopFile) -> bool:
    actions = file.spec.actions
    return any("{quantity" in step.model_dump_json() for step in (*actions.add, *actions.checkout))
