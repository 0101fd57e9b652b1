"""The matcher's lines, and bringing them within a budget as the owner says."""

import re
from dataclasses import dataclass
from decimal import Decimal

from tillproof.desk.catalogue import Product
from tillproof.desk.planning.questions import says_yes
from tillproof.desk.planning.requests.request import read_request
from tillproof.desk.planning.requests.wishes import WishReader

_FIT = re.compile(r"\b(?:fit|trim|scale|you (?:choose|decide)|whatever|as m(?:uch|any) as)", re.I)
_FEWER = re.compile(r"\b(?:fewer|less|reduce|cut)\b", re.I)
_ONLY = re.compile(r"\b(?:only|just|keep)\b", re.I)


@dataclass
class Line:
    product: Product
    quantity: int
    reason: str


def total_of(lines: list[Line]) -> Decimal:
    return sum((line.product.price * line.quantity for line in lines), Decimal(0))


def revise(lines: list[Line], answer: str, budget: Decimal, reader: WishReader) -> None:
    """Changes the quantities in place. A line that is left out gets a quantity of zero."""
    by_sku = {line.product.sku: line for line in lines}
    wants_fewer = bool(_FEWER.search(answer))
    plain = re.sub(r"\b(?:keep|to)\b", "", _FEWER.sub("", answer), flags=re.I)
    request = read_request(plain, reader, [line.product for line in lines])
    for product in (product for wish in request.unwanted for product in wish.found.products):
        if product.sku in by_sku:
            by_sku[product.sku].quantity = 0
    uncounted, mentioned = [], set()
    for wish in (wish for wish in request.wishes if wish.found.is_whole):
        for line in (by_sku[one.sku] for one in wish.found.products if one.sku in by_sku):
            mentioned.add(line.product.sku)
            if wish.count and (units := wish.amount(line.product).units) is not None:
                is_cut = re.search(r"\d+ (?:fewer|less)|\bby \d", answer, re.I)
                line.quantity = max(line.quantity - units, 0) if is_cut else units
            else:
                uncounted.append(line)
    if len(lines) == 1 and request.loose_counts and (count := request.loose_counts[0].count):
        lines[0].quantity = lines[0].quantity if count.number is None else count.number
    elif uncounted and _ONLY.search(answer):
        for line in lines if not request.unwanted else ():
            line.quantity *= line.product.sku in mentioned
    elif uncounted and not wants_fewer:
        # The question was what to leave out.
        for line in uncounted:
            line.quantity = 0
    elif _FIT.search(answer) or says_yes(answer) or (wants_fewer and (uncounted or not mentioned)):
        _trim(uncounted or lines, budget - total_of(lines) + total_of(uncounted or lines))


def _trim(lines: list[Line], budget: Decimal) -> None:
    """Every line shrinks by the same share. What rounding leaves over goes to the first lines."""
    total, wanted = total_of(lines), [line.quantity for line in lines]
    if total <= budget or not total:
        return
    for line in lines:
        line.quantity = int(line.quantity * max(budget, Decimal(0)) / total)
    for is_first_unit in (True, False):
        for line, most in zip(lines, wanted, strict=True):
            left, price = max(budget - total_of(lines), Decimal(0)), line.product.price
            fitting = line.quantity + int(left / price) if price else most
            line.quantity = max(line.quantity, min(fitting, most, 1 if is_first_unit else most))
