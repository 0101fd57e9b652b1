"""A history told in lines: what the buyer did, and what the provider said to the shop."""

from dataclasses import dataclass, field

from tillproof.core.faults import Effect, Operation
from tillproof.core.history import Arrival, Call, History, Order, Outage, Payment, Step

_ROUTINE = (Operation.TOKEN, Operation.READ, None)
_NOUNS = {Operation.AUTHORIZE: "authorization"}
_OUTAGES = {
    "crashed": "the shop went down",
    "hung": "the shop stopped answering",
    "killed": "the shop was killed",
    "restarted": "the shop was restarted",
}


@dataclass
class Beat:
    text: str
    notes: list[str] = field(default_factory=list)


def tell(history: History) -> list[Beat]:
    beats: list[Beat] = []
    for event in history.events:
        if isinstance(event, Step):
            beats.append(Beat(_step(event, history.provider)))
        elif isinstance(event, Arrival):
            what = f"a forged {event.name}" if event.forged else event.name
            answer = "" if event.accepted else f", and it answered {event.status or 'nothing'}"
            beats.append(Beat(f"the shop's webhook got {what}{answer}"))
        elif isinstance(event, Outage) and event.how == "restarted":
            beats.append(Beat(_OUTAGES[event.how]))
        elif beats and (note := _note(event, history.provider)) and note not in beats[-1].notes:
            beats[-1].notes.append(note)
    return beats


def order_lines(order: Order) -> tuple[str, str]:
    times = f", fulfilled {order.effects} times" if (order.effects or 0) > 1 else ""
    back = f", {order.total.with_amount(order.refunded)} refunded" if order.refunded else ""
    return f"{order.total}  {order.status}{back}{times}", f"order {order.id}"


def payment_lines(payment: Payment) -> tuple[str, str]:
    state = {
        "created": "never approved",
        "approved": "approved, not captured",
        "authorized": "authorized, not captured",
    }.get(payment.status, payment.status.value)
    if payment.refunded:
        state += f", {payment.amount.with_amount(payment.refunded)} refunded"
    if payment.refunding:
        state += f", a refund of {payment.amount.with_amount(payment.refunding)} pending"
    if payment.planted:
        state += (
            ", to another merchant" if payment.planted == "other-payee" else ", the buyer's own"
        )
    charges = "".join(f"\ntransaction {charge}" for charge in payment.charges)
    return f"{payment.amount}  {state}", f"{payment.id}{charges}"


def charged_first(history: History) -> list[Payment]:
    """So that the money that moved stands beside the order."""
    return sorted(history.end.payments, key=lambda payment: not payment.charges)


def output_at_outage(history: History | None) -> str:
    """The last lines that the shop printed before it stopped."""
    outages = history.all(Outage) if history else []
    return next((outage.output for outage in outages if outage.output), "")


def _step(step: Step, provider: str) -> str:
    names = {"buyer": "", "other": "another buyer ", "provider": f"{provider} "}
    who = names.get(step.actor, f"the {step.actor} ")
    statuses = [exchange.status for exchange in step.exchanges]
    if None in statuses:
        return f"{who}{step.text}, and got no answer"
    # A cancel address that ends in an error page is common, and beside the point.
    refused = statuses and (statuses[-1] or 0) >= 400 and step.action != "cancel"
    return f"{who}{step.text}" + (f", and got {statuses[-1]}" if refused else "")


def _note(event: object, provider: str) -> str | None:
    if isinstance(event, Outage):
        return _OUTAGES[event.how]
    if not isinstance(event, Call):
        return None
    if event.operation in _ROUTINE and not event.fault and event.status != 401:
        return None
    fault, name = event.fault, event.operation or event.path
    debug = f" (debug id {event.debug_id})" if event.debug_id else ""
    if fault and fault.hides_answer:
        what = {
            Effect.ERROR: f"answered {fault.status}",
            Effect.RESET: "the connection was reset",
            Effect.EMPTY: "its answer was empty",
            Effect.KILL: "its answer never arrived",
        }[fault.effect]
        did = "carried it out, but" if fault.when == "after" else "did nothing, and"
        return f"{name}: {provider} {did} {what}"
    if event.code:
        return f"{name}: {provider} answered {event.status} {event.code}{debug}"
    if fault and fault.outcome:
        inside = f"a {fault.outcome} {_NOUNS.get(fault.operation, fault.operation)}"
        return f"{name}: {provider} answered {event.status}, with {inside}{debug}"
    return None
