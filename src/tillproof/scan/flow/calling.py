"""Finds the project's function or class that a call means."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from tillproof.scan.flow import following, members, numbers, outside, paypal, requests, variables
from tillproof.scan.flow.events import Call
from tillproof.scan.flow.names import names, snake
from tillproof.scan.flow.outside import routing
from tillproof.scan.flow.scopes import Class, Function, Imported
from tillproof.scan.flow.values import KEYWORDS, Shape, Value, either, record, unknown
from tillproof.scan.languages import build
from tillproof.scan.syntax import Kind, Language, Node

if TYPE_CHECKING:
    from tillproof.scan.flow.walker import Walker

_LEAVES = names("exit die abort wp_die wp_send_json wp_send_json_error wp_send_json_success")
_INCLUDES = names("require require_once include include_once require_relative")
_OF_TYPESCRIPT = names("__exportStar __importStar __importDefault _interopRequireDefault")
_RUBY_CALLS = numbers.CONVERSIONS | names(
    "create execute save uuid hex now deliver_later deliver_now deliver call capture refund to_json"
)
_THREADS = {"to_thread": 1, "run_in_threadpool": 1, "run_sync": 1, "run_in_executor": 2}
"""Each with the place of the function among its arguments."""
_TYPED = frozenset({Language.JAVA, Language.CSHARP, Language.GO})


def call(walk: "Walker", node: Node) -> Value:
    node = _handed_to_a_thread(node) or node
    callee_node, *argument_nodes = node.parts
    holder = walk.value(callee_node.parts[0]) if callee_node.kind is Kind.FIELD else None
    arguments = _arguments(walk, argument_nodes)
    if holder is not None:
        return call_member(walk, node, holder, arguments)
    if callee_node.kind is not Kind.NAME:
        return invoke(walk, node, walk.value(callee_node), None, arguments)
    if node.name in _INCLUDES and arguments and walk.language is not Language.RUBY:
        return _include(walk, arguments[0])
    if node.name in _OF_TYPESCRIPT and arguments:
        if node.name == "__exportStar":
            variables.include(walk.frame.scope, arguments[0])
        return arguments[0]
    if node.name in ("super", "base") and (parent := _parent(walk)):
        if not arguments or walk.language is Language.PYTHON:
            return parent
        return call_member(walk, node, parent, arguments, "constructor")
    result = invoke(walk, node, variables.look_up(walk, node.name), None, arguments)
    if node.name in _LEAVES:
        walk.frame.left = "return"
    return result


def _handed_to_a_thread(node: Node) -> Node | None:
    """`to_thread(f, x)` and `sync_to_async(f)(x)` are `f(x)`."""
    callee = node.parts[0]
    if callee.kind is Kind.CALL and callee.name == "sync_to_async" and callee.parts[1:]:
        parts = [callee.parts[1], *node.parts[1:]]
    elif node.name in _THREADS:
        parts = list(node.parts[_THREADS[node.name] :])
    else:
        return None
    if not parts or parts[0].kind not in (Kind.NAME, Kind.FIELD):
        return None
    return build.call(parts[0], parts[1:], build.span_of(node))


def _arguments(walk: "Walker", nodes: Sequence[Node]) -> list[Value]:
    values: list[Value] = []
    keywords: list[Node] = []
    for node in nodes:
        if node.kind is Kind.PAIR or (node.kind is Kind.SPREAD and keywords):
            keywords.append(node)
            continue
        value = walk.value(node)
        if node.kind is Kind.SPREAD and value.shape is Shape.RECORD:
            is_keywords = value.fields or value.name == KEYWORDS
            values += (
                [following.as_keywords(members.merged([value]))] if is_keywords else value.parts
            )
        else:
            values.append(value)
    if keywords:
        given = following.as_keywords(walk.filled(record(), keywords))
        if values and values[-1].name == KEYWORDS:
            given = following.as_keywords(members.merged([values.pop(), given]))
        values.append(given)
    return values


def _parent(walk: "Walker") -> Value | None:
    function, holder = walk.frame.function, walk.frame.scope.holding("self")
    if function is None or function.owner is None or holder is None:
        return None
    base = next(iter(list(members.lineage(walk, function.owner))[1:]), None)
    if base is None:
        return unknown("super")
    parent = members.instance_of(base, "self")
    parent.fields = holder.values["self"].fields
    return parent


def _include(walk: "Walker", name: Value) -> Value:
    module = variables.module_named(walk, name.name.rpartition("\0")[2])
    if walk.language is Language.PHP and isinstance(module.code, Imported):
        walk.frame.scope.top.included += module.code.paths
        for scope in walk.program.scopes_of(module.code.paths, parse=False):
            walk.frame.scope.values = scope.values | walk.frame.scope.values
    walk.flow.guards += module.path[-2:] if walk.language is Language.PHP else ()
    return module


def is_ruby_call(holder: Value, name: str) -> bool:
    """Ruby needs no parentheses."""
    if snake(name) in holder.fields or (holder.origin and name in ("capture", "refund")):
        return False
    return name in _RUBY_CALLS or (isinstance(holder.code, Imported) and name[:1].islower())


def call_member(
    walk: "Walker", node: Node, holder: Value, arguments: list[Value], name: str = ""
) -> Value:
    name = name or node.name
    if holder.name in ("parent", "super", "base") and holder.shape is Shape.UNKNOWN:
        holder = _parent(walk) or holder
        name = "constructor" if name == "__construct" else name
    holder = members.opened(walk, holder, parse=_matters(walk))
    if isinstance(holder.code, Function) and name in ("call", "apply", "bind", "invoke", "Invoke"):
        given = arguments[1:] if walk.language is Language.JAVASCRIPT else arguments
        return holder if name == "bind" else invoke(walk, node, holder, None, given)
    if name == "bind" and holder.shape is Shape.UNKNOWN and walk.language is Language.JAVASCRIPT:
        return holder if holder.called_at is None else holder.further(parts=arguments)
    if isinstance(holder.code, Function) and name in ("delay", "apply_async"):
        return invoke(walk, node, holder, None, arguments)
    if (job := _job(walk, node, holder, name, arguments)) is not None:
        return job
    has_code = any(option.code for option in holder.options())
    if has_code or snake(name) in holder.fields:
        callee = members.member(walk, holder, "constructor" if name == "__init__" else name)
    else:
        callee = holder.further(snake(name))
        callee.name = name
    return invoke(walk, node, callee, holder, arguments)


def _job(walk: "Walker", node: Node, holder: Value, name: str, given: list[Value]) -> Value | None:
    """Work that is queued is as good as called."""
    if not isinstance(holder.code, Class) or members.method_of(walk, holder.code, name):
        return None
    if name.startswith("perform_"):
        return call_member(walk, node, members.instance_of(holder.code), given, "perform")
    if name.startswith("dispatch") and walk.language is Language.PHP:
        return call_member(walk, node, invoke(walk, node, holder, None, given), [], "handle")
    return None


def _matters(walk: "Walker") -> bool:
    """Whether a call is worth parsing another file for."""
    return bool(walk.flow.operations) or walk.program.concerns_payment(walk.flow)


def invoke(
    walk: "Walker", node: Node, callee: Value, receiver: Value | None, arguments: list[Value]
) -> Value:
    name = snake(node.name) or callee.last
    callee = members.opened(walk, callee, parse=_matters(walk))
    creates = node.kind is Kind.NEW
    if receiver is None and _is_a_borrowed_method(walk, callee) and not creates:
        name, receiver = callee.last, callee.further()
        receiver.path = callee.path[:-1]
    called = Call(walk.now(node), name, callee, receiver, arguments, creates)
    walk.flow.calls.append(called)
    if handler := routing.registered(walk, called):
        return handler
    results = []
    for option in callee.options():
        code = option.code if option.shape is Shape.CODE else None
        if isinstance(code, Class):
            results.append(_construct(walk, called, code))
        elif isinstance(code, Function) and _has_body(code):
            results.append(_follow(walk, called, _overload(code, len(arguments))))
    if results:
        return either(results)
    if not creates and (function := _guess(walk, called)):
        return _follow(walk, called, function)
    return outside.result_of(walk, called)


def _is_a_borrowed_method(walk: "Walker", callee: Value) -> bool:
    """`const pay = promisify(paypal.payment.create)`."""
    is_a_member = callee.shape is Shape.UNKNOWN and len(callee.path) > 2 and not callee.called_at
    return walk.language is Language.JAVASCRIPT and is_a_member and "paypal" in callee.trail


def _has_body(function: Function) -> bool:
    return function.node.parts[2].kind is not Kind.EMPTY


def _overload(function: Function, count: int) -> Function:
    others = function.owner.methods.get(function.node.name, ()) if function.owner else ()
    if len(others) < 2 or all(other.node is not function.node for other in others):
        return function
    fitting = next((other for other in others if len(other.parameters) == count), function)
    return replace(fitting, receiver=function.receiver)


def _guess(walk: "Walker", called: Call) -> Function | None:
    """The method of an object that was injected, and so is known by its type or name alone."""
    receiver = called.receiver
    if receiver is None or receiver.shape not in (Shape.UNKNOWN, Shape.CODE):
        return None
    if receiver.origin is not None:
        return _method_of_data(walk, called, receiver)
    scope = walk.frame.scope
    is_sdk = "paypal" in receiver.library.lower() and walk.language is not Language.PHP
    if is_sdk or paypal.by_sdk(called, walk.program.signs(scope.module)):
        return None
    name, parse = called.at.node.name, _matters(walk)
    for known in walk.program.symbols.classes_for(receiver, name, scope, parse=parse):
        method = members.method_of(walk, known, name, len(called.arguments))
        if method and _has_body(method) and not following.is_being_walked(walk, method):
            return replace(method, receiver=members.instance_of(known))
    return None


def _method_of_data(walk: "Walker", called: Call, data: Value) -> Function | None:
    """A request or an answer that was read into one of the project's classes."""
    name = called.at.node.name
    known = (
        walk.program.symbols.only_class_with(name, walk.language)
        if walk.language in _TYPED
        else None
    )
    if (
        known is None
        or not known.members
        or following.is_being_walked(walk, known.methods[name][0])
    ):
        return None
    if not called.arguments and snake(name).removeprefix("get_") in map(snake, known.members):
        return None
    itself = members.instance_of(known)
    itself.fields = {snake(one): members.member(walk, data, one) for one in known.members}
    return replace(known.methods[name][0], receiver=itself)


def _construct(walk: "Walker", called: Call, known: Class) -> Value:
    instance = members.instance_of(known)
    constructor = members.method_of(walk, known, "constructor", len(called.arguments))
    given = called.arguments
    if (
        given
        and given[-1].name == KEYWORDS
        and (not constructor or walk.language is Language.CSHARP)
    ):
        instance.fields |= given[-1].fields
    called.creates = True
    if constructor is not None:
        _follow(walk, called, replace(constructor, receiver=instance))
    else:
        declared = [name for name, node in known.members.items() if node.kind is Kind.ASSIGN]
        positional = [value for value in given if value.name != KEYWORDS]
        for name, value in zip(declared, positional, strict=False):
            instance.fields[snake(name)] = value
            walk.put(called.at.node, instance, name, value, called.at.node)
    return instance


def _follow(walk: "Walker", called: Call, function: Function) -> Value:
    asked = len(walk.flow.operations)
    result = following.follow(walk, called, function, called.arguments)
    if result is None:
        return outside.result_of(walk, called)
    called.followed = True
    answers = [Value(Shape.UNKNOWN, origin=one) for one in walk.flow.operations[asked:]]
    if walk.language is Language.GO:
        outside.fill_references(walk, called, answers[-1] if answers else result)
    # What a helper hands back of its own lookups is best known by the helper's name.
    if result.shape is Shape.UNKNOWN and result.origin is None and not result.fields:
        vague, result = result, result.further(called.name)
        result.type = vague.type
    return result


def read_property(walk: "Walker", node: Node, value: Value) -> Value:
    """A method that is named without being called may be a getter."""
    function = value.code
    if not isinstance(function, Function) or function.receiver is None:
        return value
    if walk.language is Language.PYTHON:
        if not any("property" in name for name in requests.decorator_names(function.node)):
            return value
    elif function.parameters:
        return value if walk.language is not Language.RUBY else unknown("self", node.name)
    if following.is_being_walked(walk, function):
        return unknown("self", node.name)
    return invoke(walk, node, value, function.receiver, [])
