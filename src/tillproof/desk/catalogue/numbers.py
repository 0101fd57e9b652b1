"""Prices and counts, in whichever way they were written."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal, InvalidOperation
from functools import lru_cache

from tillproof.core.money import minor_unit
from tillproof.desk.catalogue.currencies import without_currency
from tillproof.desk.catalogue.entries import Fault, JsonNumber, listed, quoted
from tillproof.desk.catalogue.words import folded

TOO_MUCH = 10**9

_OTHER = {",": ".", ".": ","}
_NAMES = {",": "comma", ".": "point"}
_FORMS = {
    mark: re.compile(
        rf"(?P<whole>\d*|[1-9]\d{{0,2}}(?P<gap>[ '{other}])(?:\d{{2,3}}(?P=gap))*\d{{3}})"
        rf"(?:[{mark}](?P<part>\d+))?",
        re.ASCII,
    )
    for mark, other in _OTHER.items()
}
_PLAIN = re.compile(r"[0-9]{1,9}(?:\.[0-9]{1,2})?")
_SCIENTIFIC = re.compile(r"\d(?:[.,]\d+)?e[-+]?\d+")
_FLOAT_NOISE = Decimal("1e-9")
_NOT_COUNTED = re.compile(
    r"[-\u2013\u2014∞]*|n/?\.?a\.?|null|none|unlimited|unbegrenzt|illimite|ilimitado|not counted"
    r"|in ?stock|y|yes|true|ja|oui|si"
)
_SOLD_OUT = re.compile(r"out ?of ?stock|sold out|n|no|false|nein|non|ausverkauft|epuise|agotado")
_PIECES = re.compile(r"(?<=\d) ?(pcs?|pieces?|units?|ea|stk|stuck|uds?|unidades|x)\.?$")


@lru_cache(maxsize=1024)
def _readings(text: str) -> dict[str, Decimal]:
    """The number by each decimal mark under which the text is one."""
    found = {mark: form.fullmatch(text) for mark, form in _FORMS.items() if 0 < len(text) < 40}
    return {
        mark: Decimal(f"0{re.sub('[^0-9]', '', parts['whole'])}.{parts['part'] or 0}")
        for mark, parts in found.items()
        if parts
    }


def _bare(cell: str) -> str:
    if not cell.strip("0123456789.,"):
        return cell
    text = without_currency(unicodedata.normalize("NFKC", cell))[0].replace("\u2019", "'")
    return _PIECES.sub("", re.sub(r"(?<=\d)[.,:][-\u2013\u2014]+$", "", folded(text)))


def is_number(cell: str) -> bool:
    return bool(_PLAIN.fullmatch(cell) or _readings(_bare(cell)))


class Numbers:
    """Reads 1.234 by the option, or else by the decimal mark that the file's other numbers have."""

    def __init__(self, cells: Iterable[str], option: str | None) -> None:
        self._option = option
        written = {cell for cell in cells if not isinstance(cell, JsonNumber)}
        readings = (_readings(_bare(cell)) for cell in written)
        shown = {mark for found in readings if len(found) == 1 for mark in found}
        self._mark = option or (shown.pop() if len(shown) == 1 else None)
        self._inferred: list[str] = []
        self._oversold: list[str] = []

    @property
    def notes(self) -> list[str]:
        notes = []
        if self._inferred:
            notes.append(
                f"Numbers that could be read in two ways: {listed(self._inferred, 3)}. "
                "Use --decimal if that is wrong."
            )
        if self._oversold:
            notes.append(f"A stock below zero is taken as none: {listed(self._oversold)}.")
        return notes

    def price(self, cell: str, place: str, currency: str) -> Decimal:
        step = minor_unit(currency)
        amount = self._read(cell, place, "price", has_no_fractions=step == 1)
        # A program that kept 19.99 as a float may have written 19.990000000000002.
        if abs(amount - amount.quantize(step)) > _FLOAT_NOISE:
            raise Fault(
                place,
                f"the price {quoted(cell)} has more decimals than {currency} has.",
                "Round it in the file. If its mark separates thousands, take the mark out.",
            )
        return amount.quantize(step)

    def stock(self, cell: str, place: str) -> int | None:
        if _NOT_COUNTED.fullmatch(folded(cell)):
            return None
        if _SOLD_OUT.fullmatch(folded(cell)):
            return 0
        if re.fullmatch(r"-\d+", cell):
            self._oversold.append(place)
            return 0
        at_least = re.fullmatch(r">=? ?(\d+)|(\d+) ?\+", cell)
        count = self._read(at_least[1] or at_least[2] if at_least else cell, place, "stock")
        if count != int(count):
            hint = "Write a whole number with no separators, or nothing if it is not counted."
            raise Fault(place, f"the stock {quoted(cell)} is not a whole number.", hint)
        return int(count)

    def _read(self, cell: str, place: str, field: str, has_no_fractions: bool = False) -> Decimal:
        if self._option != "," and _PLAIN.fullmatch(cell):
            return Decimal(cell)
        what = f"the {field} {quoted(cell)}"
        if re.match(r"[-\u2212] ?\d|\( ?[\d., ]+\)$", _bare(cell)):
            raise Fault(place, f"{what} is negative.", "Write zero or more, or remove the product.")
        if isinstance(cell, JsonNumber):
            try:
                number = Decimal(cell)
            except InvalidOperation:  # Its exponent is beyond all bounds.
                number = Decimal(TOO_MUCH)
        elif _SCIENTIFIC.fullmatch(_bare(cell)):
            message = f"{what} is in scientific notation, which a spreadsheet may have rounded."
            raise Fault(place, message, "Format the column as a number, and save it again.")
        else:
            number = self._choose(_readings(_bare(cell)), place, what, has_no_fractions)
        if number >= TOO_MUCH:
            raise Fault(place, f"{what} is out of range.", f"It must be below {TOO_MUCH:,}.")
        return number

    def _choose(
        self, readings: dict[str, Decimal], place: str, what: str, has_no_fractions: bool
    ) -> Decimal:
        values = sorted(set(readings.values()))
        if not values:
            example = "12" if what.startswith("the stock") else f"12{self._mark or '.'}50"
            raise Fault(place, f"{what} is not a number.", f"Write a number such as {example}.")
        if self._option:
            if self._option not in readings:
                message = f"{what} does not have the decimal {_NAMES[self._option]} of --decimal."
                raise Fault(place, message, "Mend the number, or change or leave out --decimal.")
            return readings[self._option]
        if len(values) == 1:
            return values[0]
        if not self._mark and not has_no_fractions:
            small, large = (f"{value.normalize():f}" for value in values)
            raise Fault(
                place,
                f"{what} could mean {large} or {small}.",
                "Name the file's decimal mark with --decimal , or with --decimal .",
            )
        number = readings[self._mark] if self._mark else values[-1]
        self._inferred.append(f"{what} ({place}) is taken as {number.normalize():f}")
        return number
