"""The project's classes, and the names that its files share."""

import re
from collections.abc import Iterator
from posixpath import commonprefix
from typing import TYPE_CHECKING

from tillproof.scan.flow.locating import bare
from tillproof.scan.flow.names import snake
from tillproof.scan.flow.scopes import Class, Function, Imported, Scope, code_value
from tillproof.scan.flow.values import Shape, Value
from tillproof.scan.syntax import Kind, Language, Module, Node

if TYPE_CHECKING:
    from tillproof.scan.flow.program import Program
    from tillproof.scan.project import Project

_SHARES_NAMES = frozenset({Language.PHP, Language.RUBY, Language.JAVA, Language.CSHARP})
# Text, as in PHP's `define("NAME", 1)`, and pairs, as in an import.
_DECLARING = (Kind.FUNCTION, Kind.CLASS, Kind.TEXT, Kind.PAIR)
_ROLE = re.compile(r"^i(?=paypal|payment|order|checkout)|impl$|interface$")


class Symbols:
    def __init__(self, program: "Program", project: "Project") -> None:
        self._program = program
        self._project = project
        self._classes: dict[Node, Class] = {}
        self._classes_by_name: dict[tuple[str, Language], list[Class]] = {}
        self._classes_by_method: dict[tuple[str, Language], list[Class]] = {}
        self._classes_by_file: dict[tuple[str, str], Class] = {}
        self._declared: set[str] = set()

    def note_names(self, module: Module) -> None:
        """Most names that a page lacks are built in, and need no search of every other file."""
        if module.language in (Language.PHP, Language.JAVASCRIPT):
            self._declared.update(node.name for kind in _DECLARING for node in module.nodes[kind])
            targets = (node.parts[0] for node in module.nodes[Kind.ASSIGN])
            plain = (one for one in targets if one.kind not in (Kind.FIELD, Kind.INDEX))
            self._declared.update(node.name for target in plain for node in target.walk())

    def forget(self, module: Module) -> None:
        for node in module.nodes[Kind.CLASS]:
            self._classes.pop(node, None)

    def define(self, node: Node, scope: Scope) -> Class:
        if node in self._classes:
            return self._classes[node]
        known = self._classes[node] = self._go_type(node, scope) or Class(node, scope)
        known.node = node
        name, home = bare(node.name), known.scope.module
        self._classes_by_name.setdefault((name, home.language), []).append(known)
        self._classes_by_file.setdefault((name, home.path), known)
        waiting = list(node.parts[2].parts)
        for part in waiting:
            function = part.parts[-1] if part.kind is Kind.ASSIGN else part
            if function.kind is Kind.FUNCTION:
                self._add_method(known, Function(function, scope, known))
            elif part.kind is Kind.CLASS:
                known.members[part.name] = part
                inner = self.define(part, scope)
                scope.top.values.setdefault(part.name, code_value(inner, (snake(part.name),)))
            elif part.kind is Kind.ASSIGN:
                known.members.setdefault(part.parts[0].name, part)
            elif part.kind in (Kind.BLOCK, Kind.IF):
                waiting += part.parts
        return known

    def _add_method(self, known: Class, method: Function) -> None:
        known.methods.setdefault(method.node.name, []).append(method)
        key = (method.node.name, known.scope.module.language)
        self._classes_by_method.setdefault(key, []).append(known)
        self._program.note(method)

    def define_go_methods(self, scope: Scope) -> None:
        for node in scope.module.root.parts:
            if node.kind is Kind.FUNCTION and node.type:
                empty = Node(Kind.LIST, "", (), node.line, 0, node.line, 0)
                stand_in = Node(Kind.CLASS, node.type, [empty] * 3, node.line, 0, node.line, 0)
                known = self.define(stand_in, scope)
                self._add_method(known, Function(node, scope, known))

    def _go_type(self, node: Node, scope: Scope) -> Class | None:
        """Its methods may lie in any file of its package."""
        name, package = (
            bare(node.name),
            scope.included if scope.module.language is Language.GO else (),
        )
        return next(filter(None, (self._classes_by_file.get((name, one)) for one in package)), None)

    def value_of(self, name: str, scope: Scope) -> Value | None:
        """A name that the file neither declares nor imports by itself."""
        module, path = scope.module, (snake(name),)
        for other in self._program.scopes_of(scope.top.included, parse=False):
            if name in other.values:
                return other.values[name]
        if module.language in _SHARES_NAMES and name[:1].isupper():
            if known := self.class_named(name, scope, parse=False):
                return code_value(known, path)
            if paths := self._program.locator.named(name, module.language, module.path):
                return code_value(Imported(paths, (name,)), path)
        if name in self._declared and (module.language is Language.PHP or module.in_page):
            shared = [
                other
                for other in self._program.scopes.values()
                if name in other.values and other.module.language is module.language
                if other.values[name].shape is Shape.CODE or name.isupper()
            ]
            if shared:
                nearest = max(
                    shared, key=lambda one: len(commonprefix([one.module.path, module.path]))
                )
                return nearest.values[name]
        unparsed = tuple(p for p in scope.top.included if p not in self._project.parsed)
        declaration = re.compile(rf"\b(?:func|function|def) {re.escape(name)}\(")
        for other_path in unparsed[:40]:
            if self._project.mentions(other_path, declaration):
                return code_value(Imported((other_path,), (name,)), path)
        return None

    def class_named(self, name: str, near: Scope, *, parse: bool = False) -> Class | None:
        return next(self._classes_named(name, near, parse=parse), None)

    def _classes_named(self, name: str, near: Scope, *, parse: bool) -> Iterator[Class]:
        language, holder = near.module.language, near.holding(name)
        value = holder.values[name] if holder else None
        if value is not None and value.library:
            return
        if value is not None and isinstance(value.code, Imported):
            self._program.scopes_of(value.code.paths, parse=parse, wanted=[name])
        elif value is None:
            paths = self._program.locator.named(name, language, near.module.path)
            self._program.scopes_of(paths, parse=parse)
        found = self._classes_by_name.get((bare(name), language), [])
        yield from sorted(found, key=lambda known: known.scope.module is not near.module)

    def classes_for(
        self, receiver: Value, method: str, near: Scope, *, parse: bool
    ) -> Iterator[Class]:
        """The classes that an injected object may be of, the likeliest first."""
        type_name = re.split(r"[.\\]", receiver.type)[-1]
        if type_name:
            yield from self._classes_named(type_name, near, parse=parse)
        hint = _ROLE.sub("", bare(type_name or receiver.last))
        if parse and len(hint) > 6 and not receiver.library:
            for name in (hint, f"{hint}impl"):
                paths = self._program.locator.named(name, near.module.language, near.module.path)
                self._program.scopes_of(paths, parse=True)
        having = [*self._classes_by_method.get((method, near.module.language), ())]
        for known in having:
            own = [_ROLE.sub("", bare(name)) for name in (known.node.name, *known.base_names)]
            if len(hint) > 3 and (hint in own or (hint in own[0] and "paypal" in own[0])):
                yield known
        is_telling = "paypal" in snake(method) or snake(method).count("_") >= 2
        is_of_paypal = "paypal" in hint and any(
            "paypal" in k.scope.module.path.lower() for k in having
        )
        if len(set(having)) == 1 and not receiver.library and (is_telling or is_of_paypal):
            yield having[0]

    def only_class_with(self, method: str, language: Language) -> Class | None:
        having = self._classes_by_method.get((method, language), [])
        return having[0] if len(set(having)) == 1 else None
