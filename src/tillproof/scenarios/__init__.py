"""The catalogue: schedules of steps and faults, kept as data in `catalogue/`."""

import tomllib
from collections.abc import Sequence
from fnmatch import fnmatchcase
from importlib.resources import files

from tillproof.core.errors import InputError, suggest
from tillproof.core.pricing import Pricing, describe_basket
from tillproof.scenarios.model import PLAIN_PURCHASE, Move, Scenario, purchase

__all__ = ["PLAIN_PURCHASE", "Move", "Scenario", "catalogue", "purchase", "select"]

_FILES = ("buyer", "goods", "provider", "shop", "events", "later", "refunds")


def catalogue(pricing: Pricing | None = None) -> list[Scenario]:
    """The built-in scenarios, and one for each basket whose total the shop file declares."""
    folder = files(__name__) / "catalogue"
    scenarios = [
        Scenario.model_validate(table)
        for name in _FILES
        for table in tomllib.loads((folder / f"{name}.toml").read_text("utf-8"))["scenario"]
    ]
    for number, (basket, _) in enumerate(pricing.basket_totals if pricing else (), 1):
        title = f"The buyer pays for {describe_basket(basket)}"
        adding = (Move(do="add", sku=sku, quantity=count) for sku, count in basket)
        declared = {"id": f"declared-basket-{number}", "title": title, "as_ordered": True}
        scenarios.append(purchase(*adding).model_copy(update=declared))
    return scenarios


def select(scenarios: Sequence[Scenario], patterns: Sequence[str]) -> list[Scenario]:
    """The scenarios whose ids fit any pattern. No pattern means all."""
    ids = [scenario.id for scenario in scenarios]
    for pattern in patterns:
        if not any(fnmatchcase(known, pattern) for known in ids):
            hint = suggest(pattern, ids, otherwise="tillproof scenarios lists them.")
            raise InputError(f"There is no scenario {pattern!r}.", hint)
    return [s for s in scenarios if not patterns or any(fnmatchcase(s.id, p) for p in patterns)]
