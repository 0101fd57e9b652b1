"""Checks a v1 transaction: its schema and its arithmetic."""

import re
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal

from tillproof.core.money import Money
from tillproof.providers.paypal.twin.amounts import (
    Sign,
    read_amount,
    read_currency,
    read_quantity,
    written,
)
from tillproof.providers.paypal.twin.calls import Retention
from tillproof.providers.paypal.twin.fields import Field
from tillproof.providers.paypal.twin.people import read_payee
from tillproof.providers.paypal.twin.state import Json, Unit

RETENTION = Retention(timedelta(days=30), longest=78)
_ADDED = ("tax", "shipping", "handling_fee", "insurance", "gift_wrap")
_SUBTRACTED = ("shipping_discount", "discount")
_QUANTITY = r"[0-9]{1,10}"
_GROUPED = re.compile(r"-?[0-9]{1,3}(,[0-9]{3})+(\.[0-9]+)?")


def read_money(field: Field) -> Money:
    field.required(bad_amount=True)
    return _read_amount(field["total"], read_currency(field["currency"]), "positive")


def read_transaction(field: Field) -> Unit:
    amount = read_money(field["amount"])
    parts, subtotal = _read_parts(field["amount"], amount)
    details = field.members(without=("amount", "payee", "item_list", "invoice_number", "custom"))
    address = field["item_list"]["shipping_address"]
    if address.members():
        address["line1"].required()
        address["country_code"].text(2, pattern="[A-Z]{2}|C2")
        details["item_list"] = {"shipping_address": address.texts()}
    return Unit(
        amount=amount,
        payee=read_payee(field["payee"], "email"),
        invoice=field["invoice_number"].optional_text(127),
        custom=field["custom"].optional_text(256),
        details=details,
        breakdown={"details": parts, "items": _read_items(field, subtotal)},
    )


def with_final_amount(unit: Unit, transaction: Field) -> Unit:
    amount = read_money(transaction["amount"])
    if amount.currency != unit.amount.currency:
        transaction["amount"]["currency"].refuse("MULTI_CURRENCY_ORDER", bad_amount=True)
    parts, _ = _read_parts(transaction["amount"], amount)
    return replace(unit, amount=amount, breakdown={**unit.breakdown, "details": parts})


def _read_amount(field: Field, currency: str, sign: Sign) -> Money:
    """Unlike v2, this API takes commas between thousands."""
    if isinstance(field.value, str) and _GROUPED.fullmatch(field.value):
        field = replace(field, value=field.value.replace(",", ""))
    return read_amount(field, currency, sign)


def _read_parts(field: Field, amount: Money) -> tuple[Json, Money]:
    """The amount's details, and what they leave for the items."""
    details = field["details"]
    parts = {
        name: _read_amount(details[name], amount.currency, "any")
        for name in ("subtotal", *_ADDED, *_SUBTRACTED)
        if details[name].filled
    }
    added = sum(part.amount for name, part in parts.items() if name in _ADDED)
    # Shops write a discount with either sign.
    subtracted = sum(abs(part.amount) for name, part in parts.items() if name in _SUBTRACTED)
    left = amount.with_amount(amount.amount - added + subtracted)
    if left.amount < 0 or parts.get("subtotal", left) != left:
        field["total"].refuse("AMOUNT_MISMATCH", bad_amount=True)
    return {name: written(part) for name, part in parts.items()}, left


def _read_items(transaction: Field, subtotal: Money) -> list[Json]:
    items, total = [], Decimal(0)
    for item in transaction["item_list"]["items"].items():
        if read_currency(item["currency"]) != subtotal.currency:
            item["currency"].refuse("MULTI_CURRENCY_ORDER", bad_amount=True)
        # A negative price is how v1 shops send a discount.
        price = _read_amount(item["price"], subtotal.currency, "any")
        quantity = read_quantity(item["quantity"], _QUANTITY)
        total += price.amount * quantity
        echo = {**item.members(), "price": written(price), "quantity": quantity}
        if name := item["name"].cut_text(127):
            echo["name"] = name
        items.append(echo)
    if items and total != subtotal.amount:
        transaction["item_list"].refuse("ITEM_TOTAL_MISMATCH", bad_amount=True)
    return items
