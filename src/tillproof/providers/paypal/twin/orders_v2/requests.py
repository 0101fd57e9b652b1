"""Checks the purchase in an order's body: its schema and its arithmetic."""

from decimal import Decimal

from tillproof.core.money import Money
from tillproof.providers.paypal.twin.amounts import read_quantity
from tillproof.providers.paypal.twin.fields import Field
from tillproof.providers.paypal.twin.payments_v2.formats import money_json, read_money
from tillproof.providers.paypal.twin.people import read_payee
from tillproof.providers.paypal.twin.state import Json, Unit

ECHOED_OBJECTS = ("shipping", "payment_instruction", "supplementary_data")
_QUANTITY = r"[1-9][0-9]{0,9}"
_ADDED = ("item_total", "tax_total", "shipping", "handling", "insurance")
_SUBTRACTED = ("shipping_discount", "discount")
_SHOWN_DESCRIPTION = 127


def read_purchase(body: Field) -> tuple[str, list[Unit]]:
    intent = body["intent"].one_of("CAPTURE", "AUTHORIZE")
    fields = body["purchase_units"].required().items(least=1, most=10)
    if len(fields) > 1 and intent == "AUTHORIZE":
        body["intent"].refuse("UNSUPPORTED_INTENT", 422)
    units: list[Unit] = []
    for field in fields:
        if len(fields) > 1 and not field["reference_id"].filled:
            field["reference_id"].refuse("REFERENCE_ID_REQUIRED", 422)
        reference = field["reference_id"].optional_text(256) or "default"
        if any(unit.details["reference_id"] == reference for unit in units):
            field["reference_id"].refuse("DUPLICATE_REFERENCE_ID", 422)
        named = Field(field.value, f"/purchase_units/@reference_id=='{reference}'")
        units.append(_read_unit(named, reference))
        if units[-1].amount.currency != units[0].amount.currency:
            named["amount"]["currency_code"].refuse("MULTI_CURRENCY_ORDER", 422, bad_amount=True)
    return intent, units


def _read_unit(field: Field, reference: str) -> Unit:
    amount = read_money(field["amount"], "positive")
    description = field["description"].optional_text(3000)
    details = {
        "reference_id": reference,
        "description": description and description[:_SHOWN_DESCRIPTION],
        "soft_descriptor": field["soft_descriptor"].optional_text(1000),
        **{name: field[name].members() for name in ECHOED_OBJECTS},
        "shipping": _read_shipping(field["shipping"]),
    }
    return Unit(
        amount=amount,
        payee=read_payee(field["payee"], "email_address"),
        invoice=field["invoice_id"].optional_text(127),
        custom=field["custom_id"].optional_text(255),
        details={name: value for name, value in details.items() if value},
        breakdown=_read_breakdown(field, amount),
    )


def _read_shipping(field: Field) -> Json:
    checked = {name: field[name].texts() for name in ("name", "address") if field[name]}
    return field.members() | checked


def _read_breakdown(unit: Field, amount: Money) -> Json:
    def part(field: Field) -> Decimal:
        money = read_money(field, "not-negative")
        if money.currency != amount.currency:
            field["currency_code"].refuse("MULTI_CURRENCY_ORDER", 422, bad_amount=True)
        return money.amount

    def shown(value: Decimal) -> Json:
        return money_json(amount.with_amount(value))

    breakdown = unit["amount"]["breakdown"]
    parts = {name: part(breakdown[name]) for name in (*_ADDED, *_SUBTRACTED) if breakdown[name]}
    items, sums = [], dict[str, Decimal]()
    for item in unit["items"].items():
        quantity = read_quantity(item["quantity"], _QUANTITY)
        echo = {**item.members(), "name": item["name"].text(127), "quantity": str(quantity)}
        item["sku"].optional_text(127)
        item["unit_amount"].required()
        for name, total in (("unit_amount", "item_total"), ("tax", "tax_total")):
            if item[name]:
                each = part(item[name])
                echo[name] = shown(each)
                sums[total] = sums.get(total, Decimal(0)) + each * quantity
        items.append(echo)

    for total, expected in sums.items():
        if total not in parts and (expected or total == "item_total"):
            breakdown[total].refuse(f"{total.upper()}_REQUIRED", 422, bad_amount=True)
        if parts.get(total, 0) != expected:
            breakdown[total]["value"].refuse(f"{total.upper()}_MISMATCH", 422, bad_amount=True)
    net = sum(-value if name in _SUBTRACTED else value for name, value in parts.items())
    if parts and net != amount.amount:
        unit["amount"]["value"].refuse("AMOUNT_MISMATCH", 422, bad_amount=True)
    return {"parts": {name: shown(value) for name, value in parts.items()}, "items": items}
