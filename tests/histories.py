"""Builders for the tiny histories that the rules are tested on."""

from decimal import Decimal

from tillproof.core.faults import Fault
from tillproof.core.history import Call, History, Order, Payment, Snapshot, Step
from tillproof.core.money import Money
from tillproof.core.pricing import Pricing

PRICES = {"cap": Decimal("48.00"), "boot": Decimal("310.00")}
CAP = (("cap", 1),)
BOTH = (("boot", 1), ("cap", 1))


def money(text):
    amount, _, currency = text.partition(" ")
    return Money(amount=Decimal(amount), currency=currency or "EUR")


def order(standing="paid", total="48.00", id="o1", buyer="buyer", **more):
    return Order(id=id, buyer=buyer, status=standing, standing=standing, total=money(total), **more)


def payment(status="settled", amount="48.00", id="p1", **more):
    return Payment(id=id, api="v2", status=status, amount=money(amount), **more)


def checkout(handed="p1", *baskets, buyer="buyer"):
    return Step(
        actor=buyer,
        action="checkout",
        text="checked out",
        handed=handed,
        baskets=baskets or (CAP,),
        wanted=(baskets or (CAP,))[0],
    )


def seen(*things):
    return Snapshot(
        orders=tuple(thing for thing in things if isinstance(thing, Order)),
        payments=tuple(thing for thing in things if isinstance(thing, Payment)),
    )


def capture(status=201, payment="p1", **more):
    return Call(
        operation="capture", method="POST", path="/c", status=status, payment=payment, **more
    )


LOST = capture(None, fault=Fault(operation="capture", effect="reset", when="after"))


def history(*events, webhook=False, **pricing):
    return History(
        provider="PayCo",
        pricing=Pricing(currency="EUR", prices=PRICES, **pricing),
        undelivered_webhook=webhook,
        events=events,
    )


def found(violations):
    return [(violation.cause, str(violation.amount)) for violation in violations]
