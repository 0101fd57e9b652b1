"""Finds prices in a page's words, and the order's total among them."""

import re
from decimal import Decimal

from tillproof.learn.page.words import Words, spoken
from tillproof.learn.path import Total

_NUMBER = r"\d{1,3}(?:[., \u00a0\u202f']\d{3})+(?:[.,]\d{1,2})?(?!\d)|\d+(?:[.,]\d{1,2})?(?!\d)"
_CODES = "USD|EUR|GBP|CHF|CAD|AUD|NZD|JPY|SEK|NOK|DKK|PLN|CZK|HUF|MXN|BRL|INR|ZAR|SGD|HKD|CNY"
_CURRENCY = rf"[$€£¥₹₽₺₩₪฿]|(?<![A-Za-z])(?:{_CODES}|zł|kr|Kč|Ft|Fr\.|Rs\.?)(?![A-Za-z])"
_PRICE = re.compile(
    rf"(?:{_CURRENCY})[^\S\n]*(?P<after>-?(?:{_NUMBER}))(?![.,]?\d)"
    rf"|(?P<before>(?<![\d.,])(?:{_NUMBER}))(?:,-)?[^\S\n]*(?:{_CURRENCY})(?![^\S\n]?\d)"
    r"|(?P<bare>(?<![\d.,])\d[\d.,]{0,12}[.,]\d\d)(?![.,]?\d|\s?(?:%|kg|cm))"
)
_GARBLED = re.compile(r"(?<![A-Za-z])(?:NaN|NAN|undefined|null|None|Infinity)\b|\{\{|\[object")
_NEGATIVE = re.compile(rf"(?<!\w)[-\u2212](?:{_CURRENCY})?\d")
_TOTAL = Words(r"totale?|totaal\w*|(?:gesamt|end|rechnungs)?summe|gesamt\w*|end(?:preis|betrag)")
# These name the total only on a page that has no plainer word for it.
_AMOUNT_DUE = Words(
    r"^(?:(?:order )?amount|montant|importe|(?:rechnungs|zahl)?betrag|balance|due)",
    "^(?:to pay|you pay|(?:noch )?zu zahlen\\w*|(?:net |reste )?a pa[yg][ea]r)",
)
_SUBTOTAL = Words(r"sub ?totale?|subtotaal|zwischensumme|sous total|(?:items?|products?) total")
_OTHER_SUM = Words(
    r"tax\w*|vat|tva|iva|mwst|impuestos?|shipping|delivery|livraison|envio|versand\w*|discounts?",
    r"savings?|saved|weight|quantity|paid|gift|line|total items",
)
_INCLUDED = Words(r"in[ck]l?\w*|exc?l\w*|with|ttc|zzgl|hors")
_LONGEST_LABEL = 80
_LINES_TO_THE_AMOUNT = 2
_RANKS: tuple[Total, ...] = ("amount", "subtotal", "total")


def prices_in(text: str) -> list[Decimal]:
    return [_decimal(m["after"] or m["before"] or m["bare"]) for m in _PRICE.finditer(text)]


def total_in(text: str) -> Total | None:
    """The best kind of sum that the text shows, unless that is garbled or comes to nothing."""
    totals, subtotals = _sums(text)
    if totals:
        return "total" if None not in totals and (totals[-1] or 0) > 0 else None
    if subtotals:
        return "subtotal" if (subtotals[-1] or 0) > 0 else None
    return "amount" if any(price > 0 for price in prices_in(text)) else None


def names_a_sum(text: str) -> bool:
    """Whether there is a total or subtotal at all, sound or not."""
    return any(_sums(text))


def is_at_least(found: Total | None, wanted: Total) -> bool:
    return found is not None and _RANKS.index(found) >= _RANKS.index(wanted)


def _sums(text: str) -> tuple[list[Decimal | None], list[Decimal | None]]:
    """The totals and the subtotals, with None for one that is garbled."""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    found: dict[Words, list[Decimal | None]] = {_SUBTOTAL: [], _TOTAL: [], _AMOUNT_DUE: []}
    for index, line in enumerate(lines):
        label = spoken(_without_brackets(line)) if len(line) <= _LONGEST_LABEL else ""
        kind = next((says for says in found if says(label)), None)
        if kind and not (_OTHER_SUM(label) and not _INCLUDED(label)):
            amounts = _amounts_for(lines[index : index + 1 + _LINES_TO_THE_AMOUNT])
            holds_both = kind is _SUBTOTAL and len(amounts) > 1
            best = None if None in amounts else max(filter(None, amounts), default=Decimal(0))
            found[_TOTAL if holds_both else kind] += [best] if amounts else []
    return found[_TOTAL] or found[_AMOUNT_DUE], found[_SUBTOTAL]


def _amounts_for(lines: list[str]) -> list[Decimal | None]:
    """Those in the label's own line, or in one just below that holds nothing else."""
    for place, line in enumerate(map(_without_brackets, lines)):
        if _GARBLED.search(line) or (_NEGATIVE.search(line) and prices_in(line)):
            return [None] if not place or len(spoken(line).split()) <= 3 else []
        # Under a column that is headed "Total" stands a product's name, and not its sum.
        rest = spoken(re.sub(_CURRENCY, "", _PRICE.sub("", line)))
        if place and len(rest) > 3 and not _INCLUDED(rest):
            break
        if prices := prices_in(line):
            return [*prices]
    return []


def _without_brackets(line: str) -> str:
    """They hold the tax that is included, or a count."""
    return re.sub(r"\(.*?\)", "", line)


def _decimal(number: str) -> Decimal:
    whole, mark, cents = re.sub(r"[.,](?=\d{1,2}$)", "|", number).partition("|")
    return Decimal(re.sub(r"[^\d-]", "", whole) + ("." if mark else "") + cents)
