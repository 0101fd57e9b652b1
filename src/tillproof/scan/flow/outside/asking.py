"""Writes down a call to PayPal, and gives its answer."""

import re
from typing import TYPE_CHECKING

from tillproof.scan.flow import paypal, variables
from tillproof.scan.flow.events import Call, Operation, Site, Via
from tillproof.scan.flow.values import Shape, Value
from tillproof.scan.syntax import Kind

if TYPE_CHECKING:
    from tillproof.scan.flow.walker import Walker

_TELLING = re.compile(r"capture|authorize|refund|execute|orders|payment|verify")


def answer(walk: "Walker", called: Call) -> Value | None:
    if called.name == "getresponse":
        return _answer_on_the_connection(walk)
    module, node = called.at.module, called.at.node
    found = paypal.recognise(called, walk.program.signs(module))
    if found is None:
        return None
    inputs = [*called.arguments, *filter(None, [called.receiver])]
    named_at = _naming_call(walk, found.address) or Site(module, node)
    operation = next(reversed(walk.flow.operations), None)
    is_given = any(value.origin is operation and not value.path for value in inputs)
    is_given = is_given and found.via is not Via.SDK
    if operation and operation.kind is found.kind and (is_given or operation.named_at == named_at):
        # The same request is given its body, sent, or sent again.
        operation.inputs += inputs
    else:
        operation = Operation(called.at, found.kind, found.api, found.via, inputs, named_at)
        walk.flow.operations.append(operation)
    result = Value(Shape.UNKNOWN, origin=operation)
    if called.name.startswith("curl_setopt") and node.parts[1].kind is Kind.NAME:
        variables.assign(walk, node.parts[1], result)
    return result


def _answer_on_the_connection(walk: "Walker") -> Value | None:
    """Python's http.client sends with one call, and gives the answer to another."""
    sendings = (call for call in reversed(walk.flow.calls) if call.name == "request")
    sent = next((call for call in sendings if not call.followed), None)
    operation = next(reversed(walk.flow.operations), None)
    if sent and operation and all(argument in operation.inputs for argument in sent.arguments):
        return Value(Shape.UNKNOWN, origin=operation)
    return None


def _naming_call(walk: "Walker", address: Value | None) -> Site | None:
    """The outermost call that was handed the telling end of the address."""
    if address is None:
        return None
    pieces = [piece for piece in address.leaves() if _TELLING.search(piece.name)]
    ending = max(pieces, key=lambda piece: address.name.rfind(piece.name), default=address)
    for called in filter(None, (frame.called for frame in walk.frames)):
        given = (text for argument in called.arguments for text in paypal.texts_in(argument))
        if ending in called.arguments or any(ending in text.leaves() for text in given):
            return Site(called.at.module, called.at.node)
    return None
