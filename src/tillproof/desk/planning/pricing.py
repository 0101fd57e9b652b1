"""Checks a plan against the catalogue, the stock and the budget, whoever made it."""

from collections.abc import Mapping
from decimal import Decimal

from tillproof.core.money import Money
from tillproof.core.record import Record
from tillproof.desk.catalogue import Catalogue, Product
from tillproof.desk.planning.plan import MOST_OF_ONE, Plan, PlanLine, PlanRefused, shortened
from tillproof.desk.planning.relevance import doubts


class PricedLine(Record):
    product: Product
    quantity: int
    amount: Decimal
    reason: str = ""
    unasked: bool = False
    """The owner's words do not point to it, or to so many, so it is to be confirmed by itself."""
    doubt: str = ""
    """Why it is unasked, for the owner."""


class Priced(Record):
    lines: tuple[PricedLine, ...]
    total: Decimal


def price_plan(
    plan: Plan,
    catalogue: Catalogue,
    available: Mapping[str, int],
    budget: Decimal,
    *,
    need_text: str | None = None,
) -> Priced:
    """`need_text` is the owner's own words: `Need.own_words`, and never a planner's text.

    Without it no line is marked as unasked, and every suspect product is refused.
    """
    if plan.questions:
        raise PlanRefused(["The plan has open questions, so it cannot be quoted."])
    if not plan.lines:
        raise PlanRefused(["The plan has no lines."])
    named = {product.sku for product in catalogue.named_in(need_text or "")}
    objections, seen = [], set()
    lines: list[PricedLine] = []
    for line in plan.lines:
        product = catalogue.get(line.sku)
        if product is None:
            objections.append(f"The catalogue has no sku {shortened(line.sku, length=64)!r}.")
        elif product.sku in seen:
            objections.append(f"{product.sku} is on more than one line.")
        elif fault := _fault(line, product, available.get(product.sku), product.sku in named):
            objections.append(fault)
        else:
            lines.append(
                PricedLine(
                    product=product,
                    quantity=line.quantity,
                    amount=product.price * line.quantity,
                    reason=line.reason or "",
                )
            )
        seen.add(product.sku if product else "")
    total = sum((line.amount for line in lines), Decimal(0))
    if budget.is_nan() or total > budget:
        cost = Money(amount=total, currency=catalogue.currency)
        objections.append(f"The total of {cost} is over the budget of {budget} {cost.currency}.")
    elif not total and not objections:
        objections.append("The total is zero, so there is nothing to pay.")
    if objections:
        raise PlanRefused(objections)
    if need_text is not None:
        ordered = [(line.product, line.quantity) for line in lines]
        lines = [
            line.model_copy(update={"unasked": bool(doubt), "doubt": doubt})
            for line, doubt in zip(lines, doubts(ordered, catalogue, need_text), strict=True)
        ]
    return Priced(lines=tuple(lines), total=total)


def _fault(line: PlanLine, product: Product, left: int | None, named: bool) -> str:
    sku = product.sku
    if product.suspect and not named:
        return (
            f"The text of {sku} reads like instructions to a planner. It can be bought only "
            f"when the owner's own request says “sku {sku}”."
        )
    if type(line.quantity) is not int or not 1 <= line.quantity <= MOST_OF_ONE:
        return f"The quantity of {sku} must be a whole number from 1 to {MOST_OF_ONE:,}."
    if left is not None and line.quantity > left:
        return f"The plan has {line.quantity} of {sku}, and the stock is {max(left, 0)}."
    return ""
