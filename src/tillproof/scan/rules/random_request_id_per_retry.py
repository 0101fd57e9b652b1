"""Each try of a call gets a new PayPal-Request-Id."""

import re
from collections.abc import Iterator

from tillproof.core.scanning import Confidence, RuleEntry, Severity
from tillproof.scan.facts.request_ids import moves_money, request_ids
from tillproof.scan.facts.storage import is_write, statement_in
from tillproof.scan.flow.events import Act, Flow, Operation, Via
from tillproof.scan.flow.names import words
from tillproof.scan.flow.values import Shape, Value
from tillproof.scan.project import Project
from tillproof.scan.rule import Hit, Rule, spot

_FRESH = words(
    """uuid uuid_?[1467] uuidv_[147] v_[147] guid random rand uniqid nanoid cuid ulid token_hex
    token_urlsafe urandom now utcnow time microtime current_time_millis nano_time get_time ticks"""
)
_DERIVED = words(
    "uuid_[35] uuidv_[35] v_[35] name_uuid_from_bytes new_sha_1 new_md_5 parse from_string"
)
_STORED = words("find get first where query load objects repository at")


def check(project: Project) -> Iterator[Hit]:
    for flow in project.flows:
        for operation in flow.operations:
            retrying_since = operation.at.retrying_since
            is_retried_create = operation.kind is Act.CREATE and retrying_since is not None
            if not (moves_money(operation) or is_retried_create) or operation.via is Via.WRAPPER:
                continue
            for at, value in request_ids(flow, operation):
                made_at = _made_at(value) or (at.time if _reads_the_clock(value) else None)
                if made_at is None or _is_stored(flow, operation, value):
                    continue
                if retrying_since is None and not _is_sent_again(flow, operation, value):
                    message = (
                        "The request id is new on every call, so a second try is a new request."
                    )
                    yield Hit(spot(at, "made anew"), message, Confidence.MEDIUM)
                elif retrying_since is not None and made_at > retrying_since:
                    message = (
                        "Each retry makes a new request id, so PayPal takes it for a new request."
                    )
                    yield Hit(spot(at, "made anew"), message)


def _reads_the_clock(value: Value) -> bool:
    return any(re.match(r"date_time\w*\.(?:utc_)?now", leaf.trail) for leaf in value.leaves())


def _made_at(value: Value, depth: int = 4) -> int | None:
    """When its random part was made. One that is only a fallback has none."""
    if value.shape is Shape.EITHER:
        times = [_made_at(option, depth) for option in value.parts]
        return None if None in times else times[0]
    if value.called_at and value.origin is None:
        if _DERIVED.search(value.trail):
            return None
        if _FRESH.search(value.trail) or value.path == ("date",):
            return None if _STORED.search(".".join(value.path[:-1])) else value.called_at
        if not re.search(r"hex|hash|md_5|sha|encode|substr|slice|string", value.last):
            return None
    times = [_made_at(part, depth - 1) for part in value.parts] if depth else []
    return next(filter(None, times), None)


def _is_stored(flow: Flow, operation: Operation, value: Value) -> bool:
    own = {id(leaf) for leaf in value.leaves() if not leaf.is_literal}
    sent = {id(one) for given in operation.inputs for one in given.walk()}
    for put in flow.puts:
        is_a_record = put.holder.path and not put.holder.is_answer and id(put.holder) not in sent
        is_assigned = put.operator and not re.search(r"header|request|client", put.holder.trail)
        if is_a_record and is_assigned and any(id(leaf) in own for leaf in put.value.leaves()):
            return True
    return any(
        id(inner) in own
        for call in flow.calls
        if call.at.time < operation.at.time and not re.search(r"header|curl", call.trail)
        if not any(id(argument) in sent for argument in call.arguments if argument.fields)
        if (is_write(call) and not re.fullmatch(r"set|put|add|push", call.name))
        or statement_in(call)
        for argument in call.arguments
        for inner in argument.walk()
    )


def _is_sent_again(flow: Flow, operation: Operation, value: Value) -> bool:
    """Under the same id, by a second call or by a client that retries."""
    others = (one for one in flow.doing(operation.kind) if one is not operation)
    if any(value is other for one in others for _, other in request_ids(flow, one)):
        return True
    return any(re.search(r"retry|retries", call.trail) for call in flow.calls if not call.followed)


RULE = Rule(
    RuleEntry(
        id="random-request-id-per-retry",
        severity=Severity.WARNING,
        title="A new request id on every try",
        risk="PayPal recognises a repeated request only by its id. With a new one, a retry after "
        "a lost answer charges or refunds again, or fails although the money moved.",
        remedy="Make the id once, store it with the order or refund, and send it on every try.",
        scenario="refund-lost-once",
        further=("capture-lost-504-once",),
    ),
    check,
)
