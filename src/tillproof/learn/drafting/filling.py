"""Writes into a draft what has been learned, and marks what has not."""

import copy
import re
import shlex
from collections.abc import Iterable, Mapping, Sequence

from tillproof.core.results import Problem
from tillproof.learn.drafting.buying.lessons import Lessons, Plain
from tillproof.learn.drafting.draft import Draft, Place
from tillproof.learn.drafting.reading.vocabulary import further_statuses
from tillproof.learn.drafting.starting.data_server import TOOL
from tillproof.learn.drafting.starting.plan import MIRROR
from tillproof.shop.file.schema import Person, Step
from tillproof.shop.templates import names_in

_PLACE = re.compile(r"^.*?, line \d+, (?P<table>\w+)(?:\.(?P<key>\w+)(?:\.(?P<inner>\w+))?)?\S*: ")
_NEEDED: dict[Place, str] = {
    ("", "products"): "List two or three products with their prices.",
    ("shop", "currency"): "Give the currency that the shop charges.",
    ("actions", "add"): "Give the steps that put {quantity} of a product in the basket.",
    ("actions", "checkout"): "Give the steps from the basket to PayPal.",
    ("orders", "paid"): "List the statuses that mean paid.",
}


def take_lessons(draft: Draft, lessons: Lessons, sources: Iterable[str]) -> None:
    usual = Person().model_dump()
    _set_actions(draft, lessons.products, {k: v for k, v in lessons.actions.items() if v})
    draft["shop"] |= lessons.shop
    draft["buyer"] |= {key: value for key, value in lessons.buyer.items() if value != usual[key]}
    draft["orders"] |= lessons.orders
    if paid := draft["orders"].get("paid"):
        taken = [*paid, *draft["orders"].get("pending", ())]
        for key, more in further_statuses(sources, paid[0], taken).items():
            draft.extend("orders", key, *more)
    if lessons.signs_up:  # It tells the proof that a restart may log the buyer out.
        draft["actions"]["register"] = []
        draft.remarks["actions", "register"] = (
            "Buyers need an account. Add login to have more proved."
        )
    for shelf in lessons.shelves:
        draft.extend("seed", "after_start", f"{TOOL} restock {shlex.join(shelf)}")
        draft.remarks["seed", "after_start"] = "A proof places hundreds of orders."
    draft.gaps |= lessons.gaps


def in_plain_requests(draft: Draft, plain: Plain) -> Draft:
    draft = copy.deepcopy(draft)
    _set_actions(draft, plain.products, plain.actions)
    if any(each.in_browser for steps in plain.actions.values() for each in steps):
        return draft
    # With no browser, no page loads a script. But a changed set-up installs everything anew.
    commands = [line for line in draft["setup"].get("run", ()) if not line.startswith(MIRROR)]
    if all(line.startswith(TOOL) for line in commands):
        draft["hosts.files"] = {}
        draft["setup"] = {**draft["setup"], "run": commands} if commands else {}
    return draft


def mark_problem(draft: Draft, problem: Problem, otherwise: Place) -> None:
    """A problem of the engine's begins with the key that it is about."""
    place = otherwise
    if found := _PLACE.match(problem.message):
        table, key, inner = found["table"], found["key"], found["inner"]
        if table == "products":
            place = ("", "products")
        elif own := draft.tables.get(f"{table}.{key}"):
            place = (f"{table}.{key}", inner or next(iter(own)))
        elif key:
            place = (table, key)
    hint = re.sub(r"by hand in .*?, and", "by hand, and", problem.hint)  # The copy is gone.
    draft.gaps[place] = f"{_PLACE.sub('', problem.message)} {hint}".strip()


def mark_what_is_missing(draft: Draft) -> None:
    for (table, key), what in _NEEDED.items():
        if key not in draft[table]:
            draft.gaps.setdefault((table, key), what)
    if not {"sql", "mongo"} & draft["orders"].keys():
        what = "Replace this with sql, mongo, http or a command that lists one buyer's orders."
        why = draft.gaps.get(("orders", "command"), "")
        draft.gaps["orders", "command"] = f"{why} {what}".strip()


def _set_actions(
    draft: Draft, products: Sequence[Mapping[str, str]], actions: Mapping[str, list[Step]]
) -> None:
    steps = " ".join(each.model_dump_json() for some in actions.values() for each in some)
    used = {"sku", "price", "name", *(name.removeprefix("product.") for name in names_in(steps))}
    listed = [{key: value for key, value in p.items() if key in used} for p in products]
    if listed:
        draft[""]["products"] = [{**p, "price": p["price"] or "1.00"} for p in listed]
    draft["actions"] = dict(actions)
