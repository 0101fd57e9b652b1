"""Buys with the plain steps, and compares what is charged with what the browser was."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

from tillproof.core.history import Payment, PaymentStatus
from tillproof.engine.people import identity
from tillproof.engine.stage import Stage
from tillproof.engine.windows import Windows
from tillproof.learn.drafting.buying.customer import Product, deliver_events
from tillproof.learn.drafting.buying.lessons import Lessons, Plain
from tillproof.learn.drafting.plain.steps import NotPlain, Transcript
from tillproof.learn.drafting.plain.tape import Evidence, Tape
from tillproof.shop.file.schema import Step
from tillproof.shop.processes import wait_until
from tillproof.shop.session import Outgoing
from tillproof.shop.templates import Values

_CHARGING_S = 3
_A_QUANTITY = re.compile(r'(?i)("[^"]*(?:qty|quantity)[^"]*":\[?)(?:"[01]"|[01]\b)')


def plain_form(stage: Stage, evidence: Evidence, lessons: Lessons) -> Plain | None:
    products = [dict(product) for product in lessons.products]
    transcript = Transcript(products)

    def write(action: str) -> None:
        tapes = evidence.tapes.get(action, [])
        # A page that the buyer is only sent back to needs no step.
        acts = any(sent.method != "GET" for tape in tapes for sent in tape.sent)
        if tapes and (acts or action not in ("finish", "cancel")):
            transcript.write(action, [_with_keys(tape, products) for tape in tapes])

    def proven(more: Mapping[str, list[Step]]) -> Plain:
        silent: dict[str, list[Step]] = {"finish": [], "cancel": []} if evidence.in_a_popup else {}
        actions = transcript.actions()
        actions |= {
            name: steps for name, steps in {**silent, **more}.items() if name not in actions
        }
        _compare(stage, Plain(products, actions), evidence, lessons.person)
        return _with_change(stage, Plain(products, actions), evidence, lessons.person)

    with suppress(NotPlain):
        for action in ("add", "checkout", "finish", "cancel"):
            write(action)
        with suppress(NotPlain):
            write("remove")
            return proven({})
        if "remove" in lessons.actions:  # A line's id may be nowhere but in the basket's page.
            transcript.forget("remove")
            return proven({"remove": lessons.actions["remove"]})
    return None


def _with_keys(tape: Tape, products: Sequence[Product]) -> Tape:
    """The keys that `add` has given the products may be what `remove` sends."""
    product = next((p for p in products if p["sku"] == tape.values.get("product.sku")), {})
    keys = {f"product.{key}": value for key, value in product.items()}
    return Tape({**tape.values, **keys}, tape.sent, tape.before)


def _with_change(stage: Stage, plain: Plain, evidence: Evidence, person: Values) -> Plain:
    """A request that sets a quantity on the way to removing a product can also change it."""
    product, steps = plain.products[0], plain.actions.get("remove", [])
    for count, each in enumerate(steps, 1):
        written = each.model_dump_json(by_alias=True, exclude_defaults=True)
        changed, places = _A_QUANTITY.subn(r'\1"{quantity}"', written)
        if places == 1 and (cost := evidence.costs.get((product["sku"], 2))):
            change = [*steps[: count - 1], Step.model_validate_json(changed)]
            with suppress(NotPlain):
                caller = _Caller(stage, {**plain.actions, "change": change}, person)
                caller.do("add", product)
                caller.do("change", product, 2)
                if caller.check_out().amount == cost:
                    return Plain(plain.products, {**plain.actions, "change": change})
    return plain


def _compare(stage: Stage, plain: Plain, evidence: Evidence, person: Values) -> None:
    by_sku = {product["sku"]: product for product in plain.products}

    def demand(holds: bool) -> None:
        if not holds:
            raise NotPlain

    for (sku, quantity), cost in evidence.costs.items():
        if sku in by_sku:
            caller = _Caller(stage, plain.actions, person)
            caller.do("add", by_sku[sku], quantity)
            demand(caller.check_out().amount == cost)
    for kept, other in zip(plain.products, [*plain.products[1:], plain.products[0]], strict=True):
        caller, alone = _Caller(stage, plain.actions, person), evidence.costs[kept["sku"], 1]
        if other is not kept:
            caller.do("add", other)
            caller.do("add", kept)
            demand(caller.check_out().amount.amount > alone.amount)
            caller = _Caller(stage, plain.actions, person)
        removes = other is not kept and "remove" in plain.actions
        for product in [other, kept] if removes else [kept]:
            caller.do("add", product)
        if removes:
            caller.do("remove", other)
        demand(caller.check_out().amount == alone)
        if evidence.takes_buyers_back and kept is plain.products[-1]:
            caller.come_back("cancel")
            caller.do("add", kept)
            caller.check_out()
        demand(caller.pay())


class _Caller:
    def __init__(self, stage: Stage, actions: Mapping[str, list[Step]], person: Values) -> None:
        self._stage, self._actions = stage, actions
        self._visitor = Windows(stage).new_visitor()
        self._values = {**stage.shop.values, **identity(stage), **person}
        self._saved_by_sku: dict[str, Values] = {}
        self._earlier = len(stage.twin.payments())
        if "register" in actions:
            self.do("register")

    def do(self, action: str, product: Product | None = None, quantity: int = 1) -> None:
        if product:
            self._values |= {"quantity": quantity, **self._saved_by_sku.get(product["sku"], {})}
            self._values |= {f"product.{key}": value for key, value in product.items()}
        done = self._visitor.perform(
            ("actions", action), self._actions[action], lambda: self._values
        )
        if self._visitor.browser and any(each.in_browser for each in self._actions[action]):
            self._visitor.browser().visit.context.close()
        if done.setback:
            raise NotPlain
        self._values |= done.saved
        if product and action == "add":
            self._saved_by_sku[product["sku"]] = done.saved

    def check_out(self) -> Payment:
        self.do("checkout")
        if not self._stage.twin.payments(self._earlier):
            raise NotPlain
        return self._payment

    def come_back(self, action: str) -> None:
        back = self._stage.twin.way_back(self._payment.id)
        self._values |= {f"payment.{key}": value for key, value in back.values.items()}
        if action in self._actions:
            self.do(action)
        elif address := back.return_url if action == "finish" else back.cancel_url:
            self._visitor.open(("actions", action), Outgoing("GET", address), self._values)

    def pay(self) -> bool:
        self._stage.twin.approve(self._payment.id, str(self._values["buyer.email"]))
        self.come_back("finish")
        deliver_events(self._stage)
        taken = (PaymentStatus.SETTLED, PaymentStatus.AUTHORIZED)
        return wait_until(lambda: self._payment.status in taken, _CHARGING_S)

    @property
    def _payment(self) -> Payment:
        return self._stage.twin.payments(self._earlier)[-1]
