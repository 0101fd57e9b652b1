"""Reads what an owner or an assistant has typed."""

import re
import unicodedata
from decimal import Decimal

from tillproof.core.errors import InputError
from tillproof.core.money import Money
from tillproof.providers.paypal.currencies import smallest_amount
from tillproof.report.plain import plain

LONGEST_REQUEST = 4_000
LONGEST_ANSWER = 1_000
_TOO_MUCH = 10**9
_SIGNS = {"EUR": "€", "GBP": "£", "JPY": "¥", "CNY": "¥", "BRL": "R$"} | dict.fromkeys(
    ("USD", "CAD", "AUD", "NZD", "SGD", "HKD", "TWD", "MXN"), "$"
)
_AMOUNT = re.compile(
    r"(?P<whole>\d{0,15}|[1-9]\d{0,2}(?P<gap>[ ',.])\d{3}(?:(?P=gap)\d{3}){0,4})"
    r"(?:(?!(?P=gap))[.,](?P<part>\d{0,2}|-))?",
    re.ASCII,
)


def text_of(typed: str, name: str, longest: int) -> str:
    text = plain(re.sub(r"\r\n?", "\n", typed)).strip()
    if not text:
        raise InputError(f"{name} is empty.")
    if len(text) > longest:
        raise InputError(f"{name} has {len(text):,} characters, and {longest:,} is the most.")
    return text


def money_of(typed: str, name: str, currency: str) -> Money:
    """Takes a decimal point or comma, groups of thousands, and the currency's own code or sign."""
    text = unicodedata.normalize("NFKC", typed[:100]).upper().replace("\u2019", "'")
    text = text.replace(currency, "", 1).replace(_SIGNS.get(currency, currency), "", 1).strip()
    step, parts = smallest_amount(currency), _AMOUNT.fullmatch(text)
    hint = f"Give an amount in {currency} above zero, such as {Decimal(150).quantize(step)}."
    if not typed.strip():
        raise InputError(f"{name} is empty.", hint)
    # 12.345 is a slip of the finger as often as it is twelve thousand.
    if parts is None or (step < 1 and re.fullmatch(r"\d+\.\d{3}", text)):
        raise InputError(f"{name} cannot be {typed!r:.40}.", hint)
    whole, part = re.sub(r"\D", "", parts["whole"]), (parts["part"] or "").strip("-")
    amount = Decimal(f"0{whole}.{part}0")
    if not amount or amount % step:
        raise InputError(f"{name} cannot be {typed!r:.40}.", hint)
    if amount >= _TOO_MUCH:
        raise InputError(f"{name} must be below {_TOO_MUCH:,} {currency}.")
    return Money(amount=amount.quantize(step), currency=currency)


def quantity_of(typed: str, name: str) -> int:
    text = unicodedata.normalize("NFKC", typed).strip()
    if not re.fullmatch("[0-9]{1,9}", text):
        message = f"The quantity of {name} cannot be {typed!r:.20}."
        raise InputError(message, "Give a whole number, or 0 to leave it out.")
    return int(text)
