"""Reading, assigning and importing names."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from tillproof.scan.flow import members, numbers, requests
from tillproof.scan.flow.names import snake
from tillproof.scan.flow.scopes import Imported, Scope, code_value
from tillproof.scan.flow.values import Shape, Value, carried, either, element_of, unknown
from tillproof.scan.syntax import Kind, Language, Node

if TYPE_CHECKING:
    from tillproof.scan.flow.walker import Walker

_IMPLICIT_SELF = frozenset({Language.JAVA, Language.CSHARP, Language.RUBY})
_STEPS = re.compile(r"[./\\]+")


def look_up(walk: "Walker", name: str) -> Value:
    scope, language = walk.frame.scope, walk.language
    holder = scope.holding(name)
    if holder is not None and (holder.outer is not None or language not in _IMPLICIT_SELF):
        value = holder.values[name]
        is_global = holder is not scope and holder.outer is None
        # Another request may have set it.
        return unknown(name) if is_global and value.shape is Shape.CONSTANT else value
    owner = walk.frame.function.owner if walk.frame.function else None
    is_a_model = owner is not None and any(
        "Record" in base.trail()[0] for base in owner.node.parts[0].parts if base.trail()
    )
    if not is_a_model and (given := requests.global_named(name, language)):
        return given
    if (itself := _self_having(walk, name)) is not None:
        return members.member(walk, itself, name)
    if holder is not None:
        return holder.values[name]
    found = walk.program.symbols.value_of(name, scope)
    if found is None:
        found = unknown(name)
        found.name = name
    return found


def _self_having(walk: "Walker", name: str) -> Value | None:
    holder = walk.frame.scope.holding("self") if walk.language in _IMPLICIT_SELF else None
    if holder is None:
        return None
    itself = holder.values["self"]
    return itself if members.declares(walk, itself, name) else None


def assign(walk: "Walker", target: Node, value: Value, node: Node | None = None) -> None:
    """`node` is the assignment, where the code has one."""
    if target.kind is Kind.NAME:
        _assign_name(walk, target, value, node)
    elif target.kind in (Kind.FIELD, Kind.INDEX):
        holder = walk.value(target.parts[0])
        key = target.name or members.key_of(walk.value(target.parts[-1]))
        members.write(walk, holder, key, value)
        if node is not None:
            walk.put(node, holder, key, value, node.parts[-1], node.name)
    elif target.kind is Kind.MAP:
        for entry in target.parts:
            part = members.member(walk, value, entry.name) if entry.name else value
            assign(walk, entry.parts[0] if entry.parts else entry, part)
    elif target.kind is Kind.LIST:
        for place, entry in enumerate(target.parts):
            assign(walk, entry, _nth(walk, value, place, entry))
    elif target.kind is Kind.ASSIGN:
        assign(walk, target.parts[0], walk.value(target.parts[1]) if value.is_null else value)
    elif target.kind in (Kind.SPREAD, Kind.UNARY):
        assign(walk, target.parts[0], value)


def _nth(walk: "Walker", value: Value, place: int, target: Node) -> Value:
    if value.shape is Shape.EITHER:
        return either(_nth(walk, option, place, target) for option in value.parts)
    if value.shape is Shape.RECORD and not value.path and place < len(value.parts):
        return value.parts[place]
    if target.name in ("err", "error"):
        return unknown("error")
    return value if walk.language is Language.GO else element_of(value)


def _assign_name(walk: "Walker", target: Node, value: Value, node: Node | None) -> None:
    scope, name = walk.frame.scope, target.name
    if target.type:
        value = typed(walk, value, target)
    holder = scope.holding(name)
    if holder is None and not target.type and node and (itself := _self_having(walk, name)):
        is_field = walk.language is not Language.RUBY
        if is_field:
            members.write(walk, itself, name, value)
            walk.put(node, itself, name, value, node.parts[-1], node.name)
            return
    if holder is not None and holder is not scope and node is not None:
        # A callback fills in a variable of the function around it.
        old = holder.values[name]
        if holder.outer is not None and (old.is_literal or node.name != "=" or carried(value)):
            holder.values[name] = either([value, old])
    scope.values[name] = value


def typed(walk: "Walker", value: Value, declaration: Node) -> Value:
    """A declared type tells of a value where nothing else does."""
    value = numbers.declared(value, declaration.type)
    if value.is_null or (value.shape is Shape.UNKNOWN and value.origin is None):
        name = declaration.name or declaration.parts[0].name
        value = unknown(name) if value.is_null else value.further()
        value.type = re.sub(r"^(?:Optional|Lazy|Promise)[<\[]|[*&?:\s]", "", declaration.type)
        value.type = re.split(r"[<\[\]>|]", value.type)[0]
        first = _STEPS.split(value.type)[0]
        holder = walk.frame.scope.holding(first)
        value.library = (holder.values[first].library if holder else "") or value.library
    return value


def shadowed_by(targets: Sequence[Node], values: dict[str, Value]) -> dict[str, Value]:
    names = (node.name for target in targets for node in target.walk() if node.kind is Kind.NAME)
    return {name: values[name] for name in names if name in values}


def merge(ends: Sequence[dict[str, Value]]) -> dict[str, Value]:
    merged = ends[0]
    for other in ends[1:]:
        for name, value in other.items():
            if merged.setdefault(name, value) is not value:
                merged[name] = either([merged[name], value])
    return merged


def module_named(walk: "Walker", name: str) -> Value:
    module = walk.frame.scope.module
    steps = tuple(snake(step) for step in _STEPS.split(name) if step)
    if paths := walk.program.locator.imported(name, module.language, module.path):
        value = code_value(Imported(paths), steps[-1:])
    else:
        value = Value(Shape.UNKNOWN, path=steps)
        value.library = name
    return value


def bind_imports(walk: "Walker", node: Node) -> None:
    scope, language = walk.frame.scope, walk.language
    module = module_named(walk, node.name)
    for pair in node.parts:
        wanted = pair.parts[0].name
        if pair.name == "*":
            include(scope, module)
        elif wanted == "*" or (wanted == "default" and module.library):
            scope.values[pair.name] = module
        elif language in (Language.PHP, Language.JAVA, Language.CSHARP) and module.library:
            scope.values[pair.name] = module
            module.name = wanted
        else:
            scope.values[pair.name] = _imported(walk, node.name, module, wanted)
    if not node.parts and language in (Language.PYTHON, Language.JAVASCRIPT):
        include(scope, module)


def _imported(walk: "Walker", module_name: str, module: Value, wanted: str) -> Value:
    if walk.language is Language.PYTHON:
        if module_name == "flask" and wanted == "request":
            return requests.request()
        dot = "" if module_name.endswith(".") else "."
        if (inner := module_named(walk, f"{module_name}{dot}{wanted}")).code:
            return inner
    if isinstance(module.code, Imported):
        path = module.path if wanted == "default" else (*module.path, snake(wanted))
        return code_value(Imported(module.code.paths, (wanted,)), path)
    found = module.further(snake(wanted))
    found.name = wanted
    return found


def include(scope: Scope, module: Value) -> None:
    if isinstance(module.code, Imported):
        scope.top.included += module.code.paths
