"""A call that moves money carries no PayPal-Request-Id."""

import re
from collections.abc import Iterator

from tillproof.core.scanning import Confidence, RuleEntry, Severity
from tillproof.scan.facts.request_ids import moves_money, request_ids
from tillproof.scan.facts.unwalked import unwalked_addresses
from tillproof.scan.flow.events import Act, Flow, Operation, Put, Via
from tillproof.scan.flow.values import Shape, Value
from tillproof.scan.project import Project
from tillproof.scan.rule import Hit, Rule, spot

_OPEN = re.compile(r"headers?|options|opts|kwargs|config|request_id|idempotency\w*|params|args")
_A_BODY = ("params", "args")
_NAMES_THE_HEADER = re.compile(r"(?i)paypal.?request.?id|idempoten")


def check(project: Project) -> Iterator[Hit]:
    if _is_set_for_all_calls(project):
        return
    for flow in project.flows:
        for operation in filter(moves_money, flow.operations):
            if (
                flow.cut_short
                or request_ids(flow, operation)
                or _caller_may_set_it(flow, operation)
            ):
                continue
            yield Hit(spot(operation.named_at, "moves money"), _message(operation.kind))
    # However such an address is called, a project that never names the header does not send it.
    if not any(project.mentions(path, _NAMES_THE_HEADER) for path in project.parsed):
        for kind, where in unwalked_addresses(project):
            yield Hit(where, _message(kind), Confidence.MEDIUM)


def _message(kind: Act) -> str:
    if kind is Act.REFUND:
        return "This refund has no PayPal-Request-Id, so a retry can refund twice."
    verb = "authorization" if kind is Act.AUTHORIZE else "capture"
    return (
        f"This {verb} has no PayPal-Request-Id, so it cannot be safely repeated "
        "when its answer is lost."
    )


def _is_set_for_all_calls(project: Project) -> bool:
    """By an interceptor, a session's defaults, or a base class that a library calls."""
    return any(
        put.key == "paypal_request_id" and not put.value.is_null and _is_a_hook(flow, put)
        for flow in project.flows
        if not flow.operations
        for put in flow.puts
    )


def _is_a_hook(flow: Flow, put: Put) -> bool:
    said = f"{flow.name}.{flow.owner}.{put.holder.trail}"
    return bool(
        re.search(
            r"intercept|inject|\brequest\.headers|middleware|defaults|hook|handler|filter|round_trip",
            said,
        )
    )


def _caller_may_set_it(flow: Flow, operation: Operation) -> bool:
    """Headers or options that are handed in from outside the project."""
    for given in operation.inputs:
        headers = [value.fields["headers"] for value in given.walk() if "headers" in value.fields]
        for holder in (given, *headers):
            inner = holder.parts if holder.shape is not Shape.TEXT else ()
            for value in (holder, *inner):
                is_handed_in = value.path[:1] and value.path[0] in flow.open_parameters
                if is_handed_in and _may_hold_headers(value, holder, operation):
                    return True
    return False


def _may_hold_headers(value: Value, holder: Value, operation: Operation) -> bool:
    if operation.via is not Via.SDK and value.last in _A_BODY:
        return False
    # Headers that are made from the settings hold the credentials.
    is_made_from_it = holder is not value and holder.called_at is not None
    return bool(_OPEN.search(value.last)) and not (is_made_from_it and "config" in value.last)


RULE = Rule(
    RuleEntry(
        id="no-request-id",
        severity=Severity.WARNING,
        title="Money moves without a request id",
        risk="When an answer is lost, a second refund pays out again, and a second capture fails "
        "although the buyer was charged.",
        remedy="Send a PayPal-Request-Id that is stored with the order or refund, and the same "
        "one on every try. After a lost answer, read the order back.",
        scenario="capture-lost-504-once",
        further=("refund-lost-once",),
    ),
    check,
)
