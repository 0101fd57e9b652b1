"""Compares what the provider shows with what was approved. No I/O."""

import re
from collections.abc import Iterable
from decimal import Decimal

from tillproof.core.gateway import Evidence, Movement, Result
from tillproof.core.terms import Line
from tillproof.guard.commitment import Commitment

_UNEXPLAINED = "Part of the capture has gone back, and no refund is listed."


def differences(commitment: Commitment, shown: Evidence) -> list[str]:
    """Nothing that a buyer can do by honest means causes one of these."""
    approved = commitment.approval.fingerprint if commitment.approval else None
    pairs = {
        "merchant": (shown.merchant, commitment.merchant),
        "intent": (shown.intent, commitment.intent),
        "currency": (shown.total and shown.total.currency, commitment.currency),
        "amount": (shown.total and shown.total.amount, commitment.amount),
        "invoice id": (shown.invoice, commitment.id),
        "fingerprint": (shown.fingerprint, approved),
        "number of purchases": (shown.parts, 1),
    }
    found = [
        f"The payment's {name} is {'missing' if theirs is None else theirs}, not {ours}."
        for name, (theirs, ours) in pairs.items()
        if theirs != ours
    ]
    if _comparable(shown.items) != _comparable(commitment.items):
        found.append("The payment's items are not those that were approved.")
    if commitment.fingerprint != approved:
        found.append("The stored terms are not those that were approved.")
    return found


def objection(commitment: Commitment, shown: Evidence) -> str | None:
    """What the buyer chose at the provider, and can choose otherwise."""
    if shown.card_unverified:
        return "The card failed 3-D Secure."
    if commitment.countries and shown.country not in commitment.countries:
        where = f"in {shown.country}" if shown.country else "missing"
        return f"The address is {where}, and the price is for {', '.join(commitment.countries)}."
    return None


def money_problems(commitment: Commitment, shown: Evidence) -> list[str]:
    captures = [each for each in shown.captures if each.result is not Result.FAILED]
    found = [f"The payment has {len(captures)} captures."] if len(captures) > 1 else []
    if capture := commitment.capture:
        found += _problems_of("capture", capture, commitment)
        if capture.result is Result.PARTLY_RETURNED and not (
            commitment.refunded or commitment.refunding
        ):
            found.append(_UNEXPLAINED)
    elif authorization := commitment.authorization:
        found += _problems_of("authorization", authorization, commitment)
    return found


def may_pass(problem: str) -> bool:
    """It is of something that a reading left out, so the next one judges it anew."""
    return problem == _UNEXPLAINED or bool(re.match(r"The payment's [a-z ]+ is missing, ", problem))


def _problems_of(kind: str, movement: Movement, commitment: Commitment) -> list[str]:
    found = []
    if movement.money != commitment.total:
        found.append(f"The {kind} is for {movement.money}, not {commitment.total}.")
    if movement.invoice not in (None, commitment.id):
        found.append(f"The {kind} is for invoice {movement.invoice}.")
    if movement.result is Result.STRANGE:
        found.append(f"The {kind} has the status {movement.status}.")
    return found


def _comparable(lines: Iterable[Line]) -> list[tuple[str, int, Decimal, str]]:
    return sorted((line.sku.strip(), line.quantity, line.price, _plain(line)) for line in lines)


def _plain(line: Line) -> str:
    """A provider may drop from a name what it cannot show."""
    return re.sub("[^A-Za-z0-9]", "", line.short_name)
