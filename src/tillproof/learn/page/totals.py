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
_TOTAL = Words(
    r"totale?|totaal\w*|\w*summe|gesamt\w*|\w+betrag|endpreis|montant|importe",
    "amount(?: due)?|(?:to|you) pay|due(?: today)?|zu zahlen|a payer|a pagar",
)
_SUBTOTAL = Words(r"sub ?totale?|subtotaal|zwischensumme|sous total|(?:items?|products?) total")
_OTHER_SUM = Words(
    r"(?:tax|vat|shipping|delivery|discount|line) (?:total|amount)|savings?|saved",
    r"total (?:tax\w*|vat|tva|iva|shipping|delivery|discounts?|weight|items|quantity)",
)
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
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    totals: list[Decimal | None] = []
    subtotals: list[Decimal | None] = []
    for index, line in enumerate(lines):
        words = spoken(line) if len(line) <= _LONGEST_LABEL else ""
        if _OTHER_SUM(words) or not (_TOTAL(words) or _SUBTOTAL(words)):
            continue
        following = lines[index + 1 : index + 1 + _LINES_TO_THE_AMOUNT]
        for place, candidate in enumerate([line, *following]):
            stated = re.sub(r"\(.*?\)", "", candidate)  # Brackets hold the tax that is included.
            rest = spoken(re.sub(_CURRENCY, "", _PRICE.sub("", stated)))
            prices, is_garbled = prices_in(stated), _GARBLED.search(stated)
            # Under a column that is headed "Total" stands a product's name, and not its sum.
            if place and not is_garbled and len(rest) > 3 and not _is_a_remark(rest):
                break
            if prices or is_garbled:
                is_part = _SUBTOTAL(words) and len(prices) < 2
                (subtotals if is_part else totals).append(None if is_garbled else max(prices))
                break
    return totals, subtotals


def _is_a_remark(words: str) -> bool:
    return bool(re.match(r"in[ck]l\w*|exc?l\w*|zzgl|ttc|iva incl", words))


def _decimal(number: str) -> Decimal:
    whole, cents = re.fullmatch(r"(.*?)(?:[.,](\d{1,2}))?", number, re.S).groups("")  # type: ignore[union-attr]
    digits = re.sub(r"[^\d-]", "", whole)
    return Decimal(f"{digits}.{cents}" if cents else digits)
