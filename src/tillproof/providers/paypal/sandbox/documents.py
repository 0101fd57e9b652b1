"""Reads PayPal's orders and v1 payments into the neutral form."""

from dataclasses import dataclass
from decimal import Decimal

from tillproof.core.history import Payment, PaymentStatus
from tillproof.core.money import Money
from tillproof.providers.paypal.client import Json
from tillproof.providers.paypal.codes import Api

_TAKEN = ("COMPLETED", "PARTIALLY_REFUNDED", "REFUNDED")
_BY_HOLD = {
    "PENDING": PaymentStatus.PENDING,
    "DENIED": PaymentStatus.DECLINED,
    "VOIDED": PaymentStatus.VOIDED,
    "EXPIRED": PaymentStatus.VOIDED,
}


@dataclass(frozen=True)
class Movement:
    """A capture, a sale, an authorization or a refund."""

    id: str
    path: str
    status: str
    amount: Money


@dataclass(frozen=True)
class Reading:
    payment: Payment
    payer_id: str | None
    captures: list[Movement]
    holds: list[Movement]


def read(api: Api, document: Json, token: str) -> Reading:
    v1 = api is Api.PAYMENTS_V1
    units = document["transactions" if v1 else "purchase_units"]
    movements = _v1_movements if v1 else _v2_movements
    captures = movements(units, "capture") + (movements(units, "sale") if v1 else [])
    holds = movements(units, "authorization")
    refunds = movements(units, "refund")
    payer = document.get("payer", {})
    payer_id = (payer.get("payer_info", {}) if v1 else payer).get("payer_id")

    amount = _total([money_of(unit["amount"]) for unit in units])
    if taken := [c.amount for c in captures if c.status in _TAKEN]:
        status, amount = PaymentStatus.SETTLED, _total(taken)
    elif pending := [c.amount for c in captures if c.status == "PENDING"]:
        status, amount = PaymentStatus.PENDING, _total(pending)
    elif holds:
        status, amount = _BY_HOLD.get(holds[-1].status, PaymentStatus.AUTHORIZED), holds[-1].amount
    elif captures:
        status = PaymentStatus.DECLINED
    else:
        approved = payer_id if v1 else document["status"] == "APPROVED"
        status = PaymentStatus.APPROVED if approved else PaymentStatus.CREATED
    payment = Payment(
        id=document["id"],
        api=api,
        status=status,
        amount=amount,
        refunded=_refunds_that_are("COMPLETED", refunds),
        refunding=_refunds_that_are("PENDING", refunds),
        token=token,
        charges=tuple(charge.id for charge in (*captures, *holds)),
        invoice=units[0].get("invoice_number" if v1 else "invoice_id"),
    )
    return Reading(payment, payer_id, captures, holds)


def money_of(amount: Json) -> Money:
    if "total" in amount:
        return Money(amount=Decimal(amount["total"]), currency=amount["currency"])
    return Money(amount=Decimal(amount["value"]), currency=amount["currency_code"])


def _total(sums: list[Money]) -> Money:
    return sums[0].with_amount(sum((money.amount for money in sums), Decimal(0)))


def _refunds_that_are(status: str, refunds: list[Movement]) -> Decimal:
    # Payments v1 shows a refund as negative.
    return sum((abs(each.amount.amount) for each in refunds if each.status == status), Decimal(0))


def _v2_movements(units: list[Json], kind: str) -> list[Movement]:
    found = (each for unit in units for each in unit.get("payments", {}).get(f"{kind}s", []))
    return [_movement(each, f"/v2/payments/{kind}s", each["status"]) for each in found]


def _v1_movements(units: list[Json], kind: str) -> list[Movement]:
    found = (r[kind] for unit in units for r in unit.get("related_resources", []) if kind in r)
    return [_movement(each, f"/v1/payments/{kind}", each["state"]) for each in found]


def _movement(shown: Json, folder: str, status: str) -> Movement:
    path = f"{folder}/{shown['id']}"
    return Movement(shown["id"], path, status.upper(), money_of(shown["amount"]))
