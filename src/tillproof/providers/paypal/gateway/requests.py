"""The bodies that a merchant sends."""

from decimal import Decimal

from tillproof.core.terms import Terms
from tillproof.providers.paypal.client import Json
from tillproof.providers.paypal.currencies import smallest_amount


def money(amount: Decimal, currency: str) -> Json:
    return {"currency_code": currency, "value": str(amount.quantize(smallest_amount(currency)))}


def order(terms: Terms, return_url: str | None, cancel_url: str | None) -> Json:
    extras = {"tax_total": terms.tax, "shipping": terms.shipping, "discount": terms.discount}
    parts = {"item_total": terms.goods} | {name: part for name, part in extras.items() if part}
    breakdown = {name: money(part, terms.currency) for name, part in parts.items()}
    items = [
        {
            "sku": line.sku,
            "name": line.short_name,
            "quantity": str(line.quantity),
            "unit_amount": money(line.price, terms.currency),
        }
        for line in terms.items
    ]
    # No payee is named: a mistyped one would be paid, while the caller's own can be checked.
    unit = {
        "invoice_id": terms.id,
        "custom_id": terms.fingerprint,
        "amount": {**money(terms.amount, terms.currency), "breakdown": breakdown},
        "items": items,
    }
    body: Json = {"intent": terms.intent.upper(), "purchase_units": [unit]}
    if return_url:
        way_back = {"return_url": return_url, "cancel_url": cancel_url or return_url}
        context = {**way_back, "user_action": "PAY_NOW"}
        body["payment_source"] = {"paypal": {"experience_context": context}}
    return body
