"""Sums and payees that differ from what the shop asked for."""

from decimal import ROUND_DOWN

from tillproof.core.faults import Forgery, Outcome
from tillproof.core.money import Money
from tillproof.providers.paypal.currencies import smallest_amount
from tillproof.providers.paypal.twin.state import STRANGER, Unit

WRONG_SUMS = {Outcome.WRONG_AMOUNT: Forgery.CHEAPER, Outcome.WRONG_CURRENCY: Forgery.OTHER_CURRENCY}


def forge(unit: Unit, forgery: Forgery) -> None:
    if forgery is Forgery.OTHER_PAYEE:
        unit.payee = STRANGER
    else:
        unit.amount, unit.breakdown = forged_sum(unit.amount, forgery), {}


def forged_sum(money: Money, forgery: Forgery) -> Money:
    if forgery is Forgery.CHEAPER:
        smallest = smallest_amount(money.currency)
        return money.with_amount(max((money.amount / 10).quantize(smallest, ROUND_DOWN), smallest))
    return Money(amount=money.amount, currency="PHP" if money.currency == "MXN" else "MXN")
