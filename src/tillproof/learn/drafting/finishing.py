"""Infers the order reader for a shop file whose actions a person has written."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomlkit

from tillproof.core.errors import HarnessError, InputError
from tillproof.core.history import PaymentStatus
from tillproof.engine import Options, load_shop
from tillproof.engine.errands import run_errand
from tillproof.engine.events import Emit, Working
from tillproof.engine.play import Play
from tillproof.engine.stage import Stage
from tillproof.learn.drafting.buying.record import Record
from tillproof.learn.drafting.draft import GAP, Draft
from tillproof.learn.drafting.reading.tables import Ending, Purchase
from tillproof.scenarios import Scenario

_PAYING = ("checkout", "approve", "finish")
_PENDING = {"operation": "capture", "effect": "outcome", "outcome": "pending"}
_PLAN: tuple[tuple[Ending, dict[str, object]], ...] = (
    ("paid", {"steps": ["add", *_PAYING]}),
    ("paid", {"steps": [{"do": "add", "product": "extra"}, *_PAYING]}),
    ("abandoned", {"steps": ["add", "checkout"]}),
    ("pending", {"steps": ["add", *_PAYING], "faults": [_PENDING]}),
    ("retried", {"steps": ["add", "checkout", "cancel", "add", *_PAYING]}),
)
_MARK = re.compile(rf"^# {GAP}:.*\n(?:#.*\n)*?(?=[^#]|# \S+ = \.\.\.\n)", re.M)
_ORDERS = re.compile(r"^\[orders\].*\n(?:(?!\[[\[\w]).*\n)*", re.M)


@dataclass(frozen=True)
class _Learned:
    currency: str
    orders: dict[str, object]


def finished_text(path: Path, options: Options, emit: Emit) -> str:
    """The file's text with its `[orders]` and its currency filled in."""
    file = load_shop(path)
    if GAP not in file.spec.orders.paid:
        raise InputError(f"{path} has an order reader already.", "Run tillproof prove on it.")
    if any(product.sku == GAP for product in file.spec.products):
        raise file.source.mistake(("products",), "This is still to fill in.", "List real ones.")
    brought: list[_Learned] = []
    if problem := run_errand(file, options, _buy_and_compare, emit, brought.append).problem:
        raise HarnessError(problem.message, problem.hint, problem.output)
    draft = Draft(path, {"orders": brought[0].orders})
    table = f"[orders]{draft.text().partition('[orders]')[2]}\n"
    text = _ORDERS.sub(lambda _: table, f"{file.source.text.rstrip()}\n", count=1)
    document = tomlkit.parse(_MARK.sub("", text))
    document["shop"]["currency"] = brought[0].currency
    return f"{tomlkit.dumps(document).rstrip()}\n"


def _buy_and_compare(stage: Stage, emit: Emit, ask: Callable[[object], Any]) -> None:
    record, purchases = Record(stage), []
    record.watch()
    for ending, keys in _PLAN:
        emit(Working(f"Making a purchase that is {ending}"))
        play = Play(stage, Scenario.model_validate({"id": "purchase", "title": "", **keys}))
        payments, buyer = play.run().end.payments, play.buyers["buyer"]
        last = payments[-1] if payments else None
        if last and (ending not in ("paid", "retried") or last.status is PaymentStatus.SETTLED):
            names = tuple(filter(None, (last.id, last.token, *last.charges)))
            username = str(buyer.values["buyer.username"])
            purchases.append(Purchase(ending, buyer.email, username, last.amount, names))
        elif ending in ("paid", "abandoned"):
            setback = next(iter(buyer.setbacks), None)
            key = setback.key if setback else ("actions", "finish" if last else "checkout")
            why = setback.message if setback else "A plain purchase took no money."
            raise stage.shop.commands.failure(key, why, "Mend this action.", stage.shop.output())
    ask(_Learned(purchases[0].amount.currency, record.reader(purchases)))
