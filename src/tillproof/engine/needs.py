"""What a scenario needs from a shop and its file, and which line would supply it."""

from collections.abc import Iterator

from tillproof.core.faults import Effect, Operation, Outcome
from tillproof.core.history import History, Lack, OtherHost
from tillproof.core.money import minor_unit
from tillproof.engine.haggling import sums_sent_back
from tillproof.engine.refunding import refund_action
from tillproof.engine.stage import Habits, Stage
from tillproof.providers.base import Realism
from tillproof.scenarios import Move, Scenario
from tillproof.scenarios.model import EVENT_VERBS, PROVIDER_VERBS
from tillproof.shop.file.shop_file import LONG_NAME

WEBHOOK_LINE = '[shop] webhook = "/its/path"'
STOCK_LINE = '[stock] sql = "select sku, stock from products"'
_ACTION_FIELDS = {
    "remove": 'sku = "{product.sku}"',
    "change": 'quantity = "{quantity}", ...',
    "refund": 'order = "{order.id}", amount = "{amount}"',
    "capture": 'order = "{order.id}"',
    "void": 'order = "{order.id}"',
    "support": 'text = "{message}"',
    "staff_support": 'text = "{message}"',
    "restock": 'sku = "{product.sku}", stock = "{quantity}"',
}
_MISSING_PRODUCTS = {
    **dict.fromkeys(
        ("dear", "negative"),
        ("It needs two products at different prices.", "[[products]] for a second product"),
    ),
    "long-named": (
        f"It needs a product whose name has more than {LONG_NAME} characters.",
        '[[products]] with its name = "..."',
    ),
}
_NO_CENTS = (
    "It needs a price that is not a whole number.",
    '[[products]] with a price such as "49.95"',
)
# These can be heard of in no other way.
_TOLD_BY_EVENT = (*EVENT_VERBS, "provider-refund", "reverse", "dispute", "end-dispute")


def lack_before(scenario: Scenario, stage: Stage) -> Lack | None:
    """What keeps the scenario from being played at all."""
    assert stage.habits is not None
    checks = (_of_the_provider, _of_the_sandbox, _of_the_shop, _of_the_actions, _of_the_browser)
    return next((lack for check in checks for lack in check(scenario, stage, stage.habits)), None)


def is_simulated(scenario: Scenario, stage: Stage, history: History | None) -> bool:
    stubbed = history and any(host.treatment == "stubbed" for host in history.all(OtherHost))
    return bool(stubbed) or Realism.SIMULATED in _realisms(scenario, stage)


def is_about_events(scenario: Scenario) -> bool:
    timed = any(m.with_events for m in scenario.steps) or any(f.deliver for f in scenario.faults)
    return timed or scenario.has(*_TOLD_BY_EVENT)


def rests_on_events(scenario: Scenario) -> bool:
    return is_about_events(scenario) or scenario.has("resolve", "leave")


def _realisms(scenario: Scenario, stage: Stage) -> set[Realism]:
    if stage.habits is None:
        return set()
    outcomes = (fault.outcome for fault in scenario.faults if fault.outcome)
    return {stage.provider.realism(outcome, stage.habits.sample) for outcome in outcomes}


def _of_the_provider(scenario: Scenario, stage: Stage, habits: Habits) -> Iterator[Lack]:
    api = f"{stage.provider.name}'s {habits.sample.api}"
    if Realism.IMPOSSIBLE in _realisms(scenario, stage):
        yield Lack(reason=f"The shop uses {api}, which never gives this answer.")
    struck = {(fault.operation, fault.outcome) for fault in scenario.faults}
    if (Operation.CAPTURE, Outcome.BUYER_ACTION) in struck and habits.authorizes_first:
        yield Lack(reason="The shop captures an authorization, which never needs the buyer back.")
    if any(move.card for move in scenario.steps):
        if not stage.provider.takes_cards(habits.sample):
            yield Lack(reason=f"The shop uses {api}, which has no card fields.")
        if not stage.shop.file.spec.shop.cards:
            yield Lack(
                reason="The shop file does not say that it has card fields.",
                enable="[shop] cards = true",
            )
    if scenario.has("use-invoice") and habits.sample.invoice is None:
        yield Lack(reason="The shop sends no invoice id.")


def _of_the_sandbox(scenario: Scenario, stage: Stage, habits: Habits) -> Iterator[Lack]:
    if stage.sandbox is None:
        return
    staged = any(move.card or move.abroad or move.captured for move in scenario.steps)
    elsewhere = any(f.outcome and f.operation is not Operation.CAPTURE for f in scenario.faults)
    if staged or elsewhere or scenario.has(*PROVIDER_VERBS):
        yield Lack(reason="The sandbox cannot be made to do this.")
    if is_about_events(scenario):
        yield Lack(reason="The sandbox sends its events when it will.")
    wanted = [*(f.outcome for f in scenario.faults), *(move.forgery for move in scenario.steps)]
    for each in filter(None, wanted):
        if reason := stage.sandbox.why_not(each, habits.sample):
            yield Lack(reason=reason)


def _of_the_shop(scenario: Scenario, stage: Stage, habits: Habits) -> Iterator[Lack]:
    file = stage.shop.file
    operations = {fault.operation for fault in scenario.faults if not fault.optional}
    if Operation.AUTHORIZE in operations and not habits.authorizes_first:
        yield Lack(reason="The shop makes no authorization.")
    if scenario.has("capture", "void") and not habits.merchant_captures:
        yield Lack(reason="The shop leaves no authorization for the merchant to act on.")
    if scenario.needs == "zero-decimal-currency" and stage.provider.has_cents(
        file.pricing.currency
    ):
        yield Lack(reason=f"The shop sells in {file.pricing.currency}. A variant can sell in JPY.")
    if scenario.needs == "registration" and not stage.sets_itself_up:
        yield Lack(reason="The shop does not register its own webhook when it starts.")
    if is_about_events(scenario) and not habits.hears_events:
        yield Lack(reason="The shop has no webhook.", enable=WEBHOOK_LINE)
    if scenario.needs == "verification" and not habits.asks_to_verify:
        yield Lack(reason=f"The shop does not ask {stage.provider.name} to verify its events.")
    if scenario.has("resolve", "leave") and not (
        habits.hears_events or file.spec.actions.reconcile
    ):
        reason = "The shop has no webhook and no reconcile action, so it cannot learn of this."
        yield Lack(reason=reason, enable=WEBHOOK_LINE)
    kills = any(fault.effect is Effect.KILL for fault in scenario.faults)
    if (kills or scenario.has("restart")) and file.attached:
        yield Lack(
            reason="tillproof stops only a shop that it started.", enable='[shop] start = "..."'
        )
    if (scenario.watches == "stock" or scenario.has("restock")) and "stock" in file.spec.rules.off:
        yield Lack(reason="The shop file switches the rule stock off.")


def _of_the_actions(scenario: Scenario, stage: Stage, _habits: Habits) -> Iterator[Lack]:
    spec = stage.shop.file.spec
    if scenario.person == "haggler" and not sums_sent_back(spec.actions):
        yield Lack(reason="The buyer sends back no price or total that a step has saved.")
    for move in scenario.steps:
        action = move.do.replace("-", "_")
        if action == "refund":
            if refund_action(spec.actions, whole=move.percent is None) is None:
                yield _no_action(
                    action, "of plain requests that sends an amount " if spec.actions.refund else ""
                )
        elif action in _ACTION_FIELDS and spec.actions.named(action) is None:
            yield _no_action(action)
        yield from _of_one_move(move, stage)


def _no_action(action: str, which: str = "") -> Lack:
    line = f'[actions] {action} = [{{ post = "...", form = {{ {_ACTION_FIELDS[action]} }} }}]'
    return Lack(reason=f"The shop file has no {action} action {which}".strip() + ".", enable=line)


def _of_one_move(move: Move, stage: Stage) -> Iterator[Lack]:
    spec = stage.shop.file.spec
    if move.mixed and len(spec.actions.line_names()) < 2:
        yield Lack(reason="The change action names a product in only one way.")
    if (move.mixed or move.do == "restock") and spec.stock is None:
        yield Lack(reason="The shop file does not say how to read the stock.", enable=STOCK_LINE)
    if move.do == "coupon" and all(c.single_use != move.single_use for c in spec.coupons):
        kind, more = ("single-use ", ", single_use = true") if move.single_use else ("", "")
        line = f'[[coupons]] code = "...", percent = 10{more}'
        yield Lack(reason=f"The shop file lists no {kind}coupon.", enable=line)
    if move.abroad and spec.abroad is None:
        line = '[abroad] country = "CH", tax_percent = 0'
        yield Lack(
            reason="The shop file names no other zone that the buyer can choose.", enable=line
        )
    if move.do in ("support", "staff-support") and move.amount is None:
        cap = "buyer_cap" if move.do == "support" else "staff_cap"
        if getattr(spec.support, cap) is None:
            reason = "The shop file does not say what the assistant may refund."
            yield Lack(reason=reason, enable=f"[support] {cap} = 0")
    if move.do not in ("add", "change", "remove", "restock"):
        return
    if (pick := stage.picks.for_move(move)) is None:
        reason, enable = _MISSING_PRODUCTS.get(move.product, _NO_CENTS)
        has_cents = minor_unit(spec.shop.currency) != 1 or move.product in _MISSING_PRODUCTS
        yield Lack(reason=reason, enable=enable if has_cents else None)
    elif pick.sku not in stage.shop.file.pricing.prices:
        yield Lack(
            reason=f"No product has the sku {pick.sku}.", enable=f'[[products]] sku = "{pick.sku}"'
        )
    elif (
        move.do == "add"
        and pick.quantity != 1
        and not spec.actions.use("quantity", "add", "checkout")
    ):
        enable = '[actions] add, with quantity = "{quantity}"'
        yield Lack(reason="The add action sends no quantity.", enable=enable)


def _of_the_browser(scenario: Scenario, stage: Stage, habits: Habits) -> Iterator[Lack]:
    actions = stage.shop.file.spec.actions
    if not actions.use_a_browser or actions.are_plain("finish"):
        return
    finishes = [move for move in scenario.steps if move.do == "finish"]
    together = any(move.at_once or move.beside for move in finishes)
    if habits.pays_in_a_popup:
        unapproved = finishes and not scenario.has("approve")
        tampered = any(move.presenting or move.times > 2 or not move.cookies for move in finishes)
        stuck = unapproved or tampered or together or any(move.card for move in scenario.steps)
    else:
        stuck = together and actions.finish is not None
    if stuck:
        yield Lack(
            reason="The shop's page makes the last request, which a browser sends only as it is.",
            enable='[actions] finish = [{ post = "/api/orders/{payment.id}/capture" }]',
        )
