"""Turns a caller's items and sums into fixed terms."""

import re
import secrets
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import timedelta

from tillproof.core.terms import Line
from tillproof.guard import arguments
from tillproof.guard.arguments import Amount, Currency
from tillproof.guard.errors import InvalidError

MOST_ITEMS = 500
MOST_OF_ONE = 1_000_000
LONGEST_LIFE = timedelta(days=365)
_LONGEST_SKU = 127
_MOST_DETAILS = 200


@dataclass(frozen=True)
class Item:
    sku: str
    name: str
    price: Amount
    quantity: int = 1


def new_id() -> str:
    """Random, since a counter could be guessed, and would repeat another shop's invoice ids."""
    return f"TP{secrets.token_hex(12).upper()}"


def lines(items: Iterable[Item], currency: Currency) -> tuple[Line, ...]:
    listed = list(items) if isinstance(items, Iterable) else [items]
    if not 1 <= len(listed) <= MOST_ITEMS:
        raise InvalidError(f"A quote needs from 1 to {MOST_ITEMS} items, not {len(listed):,}.")
    return tuple(_line(item, currency) for item in listed)


def _line(item: object, currency: Currency) -> Line:
    if not isinstance(item, Item):
        raise InvalidError(f"Each item must be an Item, not {type(item).__name__}.")
    sku = arguments.text(item.sku, "An item's sku", _LONGEST_SKU)
    return Line(
        sku=sku,
        name=arguments.text(item.name, f"The name of {sku}", arguments.LONGEST_NOTE).strip(),
        price=currency.amount(item.price, f"The price of {sku}", or_zero=True),
        quantity=arguments.whole_number(item.quantity, f"The quantity of {sku}", MOST_OF_ONE),
    )


def lifetime(given: object) -> timedelta:
    if not isinstance(given, timedelta) or not timedelta() < given <= LONGEST_LIFE:
        raise InvalidError(f"valid_for cannot be {given!r:.60}.", "Give a timedelta up to a year.")
    return given


def countries(given: Iterable[str]) -> tuple[str, ...]:
    codes = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    for code in codes:
        if not (isinstance(code, str) and re.fullmatch("[A-Za-z]{2}", code)):
            raise InvalidError(f"A country cannot be {code!r:.40}.", "Give two letters, like DE.")
    return tuple(sorted({code.upper() for code in codes}))


def details(given: Mapping[str, str]) -> dict[str, str]:
    if not isinstance(given, Mapping) or len(given) > _MOST_DETAILS:
        raise InvalidError(f"details must be a dict of up to {_MOST_DETAILS} texts.")
    return {
        arguments.text(name, "A detail's name"): arguments.text(
            value, f"The detail {name}", arguments.LONGEST_NOTE, or_empty=True
        )
        for name, value in given.items()
    }
