"""Untidiness that moves no money: warnings on a pass."""

from tillproof.core.faults import Operation
from tillproof.core.history import Call, History, PaymentStatus, Standing


def warnings(history: History) -> list[str]:
    end, owners = history.end, history.owners
    found = [
        f"The shop left payment {payment.id} unpaid at {history.provider}; no buyer ever saw it."
        for payment in end.payments
        if payment.status is PaymentStatus.CREATED
        and not payment.planted
        and payment.id not in owners
    ]
    tried = any(call.operation is Operation.CAPTURE for call in history.all(Call))
    if tried and not (end.before_approval or end.money_moved):
        found += [
            f"Order {order.id} stays {order.status}, and no money is on its way."
            for order in end.orders
            if order.standing is Standing.PENDING
        ]
    return found
