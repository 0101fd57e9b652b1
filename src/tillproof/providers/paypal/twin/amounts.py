"""Which amounts PayPal takes, and how it writes them."""

import re
from decimal import ROUND_HALF_UP, Decimal
from typing import Literal

from tillproof.core.money import Money
from tillproof.providers.paypal.currencies import CURRENCIES, WHOLE_CURRENCIES, smallest_amount
from tillproof.providers.paypal.twin.fields import Field
from tillproof.providers.paypal.twin.state import Capture

_NUMBER = re.compile(r"-?(?:[0-9]+|[0-9]*\.(?P<decimals>[0-9]+))")
_LONGEST_NUMBER = 32
_TOO_MUCH = Decimal(10) ** 15
_WALLET_SHARE = Decimal("0.0349")
_CARD_SHARE = Decimal("0.0259")
_FEE_FIXED = Decimal("0.49")

Sign = Literal["positive", "not-negative", "any"]


def written(money: Money) -> str:
    return str(money.amount.quantize(smallest_amount(money.currency)))


def fee_on(capture: Capture) -> Money:
    """A US seller's fee, whatever the currency."""
    money = capture.amount
    fee = money.amount * (_CARD_SHARE if capture.checkout.card else _WALLET_SHARE) + _FEE_FIXED
    rounded = fee.quantize(smallest_amount(money.currency), ROUND_HALF_UP)
    return money.with_amount(min(rounded, money.amount))


def read_currency(field: Field) -> str:
    currency = field.text(3, shortest=3).upper()
    if currency not in CURRENCIES:
        field.refuse("INVALID_CURRENCY_CODE", 422)
    return currency


def read_amount(field: Field, currency: str, sign: Sign) -> Money:
    text = str(field.required(bad_amount=True).value)
    match = _NUMBER.fullmatch(text)
    if not match or len(text) > _LONGEST_NUMBER:
        field.refuse("INVALID_PARAMETER_SYNTAX", bad_amount=True)
    amount, decimals = Decimal(text), len(match["decimals"] or "")
    issue = None
    if decimals and currency in WHOLE_CURRENCIES:
        issue = "DECIMALS_NOT_SUPPORTED"
    elif decimals > 2:
        issue = "DECIMAL_PRECISION"
    elif abs(amount) >= _TOO_MUCH:
        issue = "MAX_VALUE_EXCEEDED"
    elif sign == "positive" and amount <= 0:
        issue = "CANNOT_BE_ZERO_OR_NEGATIVE"
    elif sign == "not-negative" and amount < 0:
        issue = "CANNOT_BE_NEGATIVE"
    if issue:
        field.refuse(issue, 422, bad_amount=True)
    # Unary plus turns "-0.00" into zero.
    return Money(amount=+amount.quantize(smallest_amount(currency)), currency=currency)


def read_quantity(field: Field, pattern: str) -> int:
    if not re.fullmatch(pattern, str(field.required(bad_amount=True).value)):
        field.refuse("INVALID_PARAMETER_SYNTAX", bad_amount=True)
    return int(field.value)
