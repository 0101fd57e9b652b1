"""From what the owner counted to how many of the catalogue's unit that is."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from tillproof.desk.catalogue import Product
from tillproof.desk.catalogue.words import is_plural, spelled, stems, words_of
from tillproof.desk.planning.requests.counts import Count
from tillproof.desk.planning.requests.finder import Term
from tillproof.desk.planning.requests.traits import traits_of
from tillproof.desk.planning.requests.vocabulary import BULK, CONTAINERS

_SCALES = {"g": ("g", 1), "kg": ("g", 1000), "ml": ("ml", 1), "cl": ("ml", 10), "l": ("ml", 1000)}
_SCALES |= {measure: (measure, 1) for measure in ("m", "foot", "lb", "oz")}
_MOST_PACKS = 12
"""`3 gloves` may mean three boxes of 100, but `50 gloves` does not mean fifty."""
_SINGLE = stems("each ea piece pc pcs unit item stk stuck 1")


@dataclass(frozen=True)
class Amount:
    units: int | None
    """None if the owner has to say."""
    note: str = ""
    most: int = 0
    """The most that the same words could also mean."""


def amount_of(count: Count | None, terms: Iterable[Term], product: Product, by_sku: bool) -> Amount:
    pieces, unit = traits_of(product).pieces, stems(product.unit)
    is_single = pieces == 1 and unit <= _SINGLE
    if count is None:
        as_named = spelled(product.name)
        wants_several = any(is_plural(t.typed) and t.typed not in as_named for t in terms)
        return Amount(None) if wants_several else Amount(1, "no quantity was given")
    number = count.number
    if number is None:
        return Amount(None)
    if count.container == "pair" and "pair" not in unit | traits_of(product).name and pieces != 2:
        number *= 2
    elif count.container in BULK and is_single and not traits_of(product).name & BULK:
        return Amount(None, "It is sold singly.")
    elif count.container or by_sku or {term.word for term in terms} & unit & CONTAINERS:
        return Amount(number, count.note)
    if pieces > 1 and number > 1 and not (count.is_times and number < max(pieces, 20)):
        units = math.ceil(number / pieces)
        note = f"{number} was read as pieces, which come in {pieces}s"
        note = f"{count.note}; {note}" if count.note else note
        return Amount(units, note, most=number if number <= min(pieces, _MOST_PACKS) else 0)
    if "pair" in unit and number > 1 and not count.is_times and not count.note:
        return Amount(number, f"{number} was read as pairs")
    return Amount(number, count.note)


def measured(term: Term, product: Product, is_loose_goods: bool) -> Count | None:
    """`10 m` of what is sold by the metre, or `10 kg` of what comes in bags of 5 kg.

    Without `of` it could be another size of the product, so it has to come out even.
    """
    if term.measure not in _SCALES:
        return None
    base, scale = _SCALES[term.measure]
    unit = [
        word for word in words_of(f"1 {product.unit.lower().removeprefix('per ')}") if word != "1"
    ]
    sizes = [("1", unit[0])] if len(unit) == 1 else []
    is_by_measure = any(measure in _SCALES for _, measure in sizes)
    own = stems(f"{product.name} {product.unit}")
    sizes += sorted(pair for pair in traits_of(product).pairs if own.issuperset(pair))
    for number, measure in sizes:
        if _SCALES.get(measure, ("", 0))[0] == base and Decimal(number):
            units = Decimal(term.word) * scale / (Decimal(number) * _SCALES[measure][1])
            # Two cables of 1 m do not make one of 2 m.
            adds_up = (
                is_by_measure or is_loose_goods or (base in ("g", "ml") and units == int(units))
            )
            # A case holds so many bottles of the named size. A weight may be the whole box's.
            pieces, is_each = traits_of(product).pieces, {number, measure} <= stems(product.name)
            if adds_up and (pieces == 1 or (base == "ml" and is_each)):
                return Count(math.ceil(units / pieces), "unit", note=f"that makes up {term.typed}")
    return None
