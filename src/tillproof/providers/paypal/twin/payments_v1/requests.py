"""Checks a v1 transaction: its schema and its arithmetic."""

from dataclasses import replace
from decimal import Decimal

from tillproof.core.money import Money
from tillproof.providers.paypal.twin.amounts import (
    read_amount,
    read_currency,
    read_quantity,
    written,
)
from tillproof.providers.paypal.twin.fields import Field
from tillproof.providers.paypal.twin.people import read_payee
from tillproof.providers.paypal.twin.state import Json, Unit

_PARTS = ("subtotal", "tax", "shipping", "handling_fee", "insurance", "gift_wrap")
_DISCOUNT = "shipping_discount"


def read_money(field: Field) -> Money:
    return read_amount(field.required()["total"], read_currency(field["currency"]), "positive")


def read_transaction(field: Field) -> Unit:
    amount = read_money(field["amount"])
    parts = _read_parts(field["amount"], amount)
    subtotal = Decimal(parts["subtotal"]) if "subtotal" in parts else amount.amount
    field["custom"].optional_text(256, shortest=0)
    details = field.members(without=("amount", "payee", "item_list", "invoice_number"))
    if address := field["item_list"]["shipping_address"].members():
        details["item_list"] = {"shipping_address": address}
    return Unit(
        amount=amount,
        payee=read_payee(field["payee"], "email"),
        invoice=field["invoice_number"].optional_text(127, shortest=0) or None,
        details=details,
        breakdown={"parts": parts, "items": _read_items(field, amount.with_amount(subtotal))},
    )


def with_final_amount(unit: Unit, transaction: Field) -> Unit:
    amount = read_money(transaction["amount"])
    parts = _read_parts(transaction["amount"], amount)
    return replace(unit, amount=amount, breakdown={**unit.breakdown, "parts": parts})


def _read_parts(field: Field, amount: Money) -> Json:
    details = field["details"]
    parts = {
        name: read_amount(details[name], amount.currency, "any")
        for name in (*_PARTS, _DISCOUNT)
        if details[name]
    }
    # Shops write the discount with either sign.
    net = sum(-abs(p.amount) if name == _DISCOUNT else p.amount for name, p in parts.items())
    if parts and net != amount.amount:
        field["total"].refuse("AMOUNT_MISMATCH", bad_amount=True)
    return {name: written(part) for name, part in parts.items()}


def _read_items(transaction: Field, subtotal: Money) -> list[Json]:
    items, total = [], Decimal(0)
    for item in transaction["item_list"]["items"].items():
        if read_currency(item["currency"]) != subtotal.currency:
            item["currency"].refuse("MULTI_CURRENCY_ORDER", bad_amount=True)
        # A negative price is how v1 shops send a discount.
        price = read_amount(item["price"], subtotal.currency, "any")
        quantity = read_quantity(item["quantity"])
        item["name"].optional_text(127, shortest=0)
        total += price.amount * quantity
        items.append({**item.members(), "price": written(price), "quantity": quantity})
    if items and total != subtotal.amount:
        transaction["item_list"].refuse("ITEM_TOTAL_MISMATCH", bad_amount=True)
    return items
