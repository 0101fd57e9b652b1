"""Finds where flows begin, and walks each once."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from typing import TYPE_CHECKING

from tillproof.scan.flow.walker import Walker  # isort: skip
from tillproof.scan.flow import handlers, paypal
from tillproof.scan.flow.events import Flow, Site
from tillproof.scan.flow.locating import SUFFIXES, Locator
from tillproof.scan.flow.relevance import Relevance
from tillproof.scan.flow.scopes import Function, Scope
from tillproof.scan.flow.symbols import Symbols
from tillproof.scan.flow.values import Source, Value, record, unknown
from tillproof.scan.syntax import Kind, Language, Module, Node

if TYPE_CHECKING:
    from tillproof.scan.project import Project

_MOST_STEPS_A_FILE = 300_000


class Program:
    def __init__(self, project: "Project") -> None:
        self._project = project
        self.locator = Locator(project.files.paths)
        self.symbols = Symbols(self, project)
        self.clock = count(1)
        self._flows: list[Flow] = []
        self.shared: set[Value] = set()
        """The objects that modules hold, and that outlive a request."""
        self._primary: set[Module] = set()
        self.scopes: dict[Module, Scope] = {}
        self._waiting: dict[Node, Function] = {}
        self._routes: list[tuple[str, Sequence[Value]]] = []
        self._walked: set[Node] = set()
        self._routed: set[Node] = set()
        self._relevance = Relevance(self.source)
        self._signs: dict[Module, paypal.Signs] = {}
        self._recursive: dict[Node, bool] = {}
        self._steps: Counter[Module] = Counter()

    def add(self, modules: Sequence[Module]) -> None:
        """Walks everything in these modules."""
        modules = [module for module in modules if module.language in SUFFIXES]
        known = [module for module in modules if module in self.scopes]
        self._primary.update(modules)
        self._relevance.add(modules)
        for module in known:
            del self.scopes[module]
            self.symbols.forget(module)
        for module in modules:
            self._scope_of(module)
        called = {node.name for module in self._primary for node in module.nodes[Kind.CALL]}
        while self._routes or self._waiting:
            while self._routes:
                self._walk_route(*self._routes.pop())
            waiting, self._waiting = self._waiting, {}
            # Callers go first, so that what they call need not be walked by itself.
            for function in sorted(waiting.values(), key=lambda f: f.node.name in called):
                if function.node not in self._walked:
                    self._walk([function], "", [])

    @property
    def flows(self) -> list[Flow]:
        for flow in self._flows:
            flow.takes_a_request |= any(value.origin is Source.SENDER for value in flow.reads)
        followed = {node for flow in self._flows for node in flow.followed - {flow.start.node}}
        followed -= self._routed
        return [flow for flow in self._flows if flow.start.node not in followed]

    def matters(self, function: Function) -> bool:
        return self._relevance.holds_for(function.scope.module, function.node)

    def signs(self, module: Module) -> paypal.Signs:
        if module not in self._signs:
            self._signs[module] = paypal.signs_in(self.source(module))
        return self._signs[module]

    def source(self, module: Module) -> str:
        return self._project.files.text(module.path) or ""

    def note(self, function: Function) -> None:
        is_new = function.node not in self._walked and function.scope.module in self._primary
        if is_new and self.matters(function):
            self._waiting.setdefault(function.node, function)

    def add_route(self, route: str, chain: Sequence[Value]) -> None:
        handler = [value.code for value in chain if isinstance(value.code, Function)][-1]
        is_new = handler.node not in self._routed and handler.scope.module in self._primary
        if is_new and self.matters(handler):
            self._routed.add(handler.node)
            self._routes.append((route, chain))

    def _walk_route(self, route: str, chain: Sequence[Value]) -> None:
        functions = [value.code for value in chain if isinstance(value.code, Function)]
        if (node := functions[-1].node) in self._walked:
            self._flows = [flow for flow in self._flows if flow.start.node is not node]
        guards = [value.trail for value in chain if value.path]
        # Such as the role in `allow("admin")`.
        guards += [part.name for value in chain for part in value.parts if part.is_literal]
        self._walk(functions, route, guards)

    def _walk(self, functions: Sequence[Function], route: str, guards: list[str]) -> None:
        handler = functions[-1]
        flow = handlers.flow_of(handler, route, guards)
        module, node = flow.start
        if self._steps[module] > _MOST_STEPS_A_FILE:
            self._project.unfollowed.setdefault(module.path, (node.line, None))
            return
        walk = Walker(self, flow, Scope(module, handler.scope))
        with self._contained(flow):
            handlers.enter(walk, functions, routed=bool(route))
        # Functions that it declared may still be walked, and need what it set up.
        if flow.takes_a_request:
            walk.undo_writes()
        self._walked |= {node, *flow.followed}
        self._flows.append(flow)

    @contextmanager
    def _contained(self, flow: Flow) -> Iterator[None]:
        """A function that cannot be walked is listed, and the others are walked all the same."""
        module, node = flow.start
        try:
            yield
        except Exception as error:
            flow.cut_short = True
            self._project.unfollowed[module.path] = (node.line, error)
        self._steps[module] += flow.steps
        if flow.cut_short:
            self._project.unfollowed.setdefault(module.path, (node.line, None))

    def _scope_of(self, module: Module) -> Scope:
        if module not in self.scopes:
            scope = self.scopes[module] = Scope(module)
            self.symbols.note_names(module)
            if module.language is Language.JAVASCRIPT:
                scope.values["module"], scope.values["exports"] = record(), record([unknown()])
                scope.values["module"].fields["exports"] = scope.values["exports"]
            if module.language is Language.RUBY:
                scope.values["self"] = unknown("self")
            if module.language is Language.GO:
                scope.included = list(self.locator.package_of(module.path))
                self.symbols.define_go_methods(scope)
            flow = Flow(Site(module, module.root))
            with self._contained(flow):
                Walker(self, flow, scope).value(module.root)
            if module.language is not Language.PHP:
                self.shared.update(scope.values.values())
            if module in self._primary:
                self._flows.append(flow)
                self._walked |= flow.followed
        return self.scopes[module]

    def scopes_of(
        self, paths: Sequence[str], *, parse: bool, wanted: Sequence[str] = ()
    ) -> list[Scope]:
        """Of several files, only those that hold a `wanted` name are parsed."""
        found: list[Scope] = []
        for path in paths:
            if path not in self._project.parsed:
                text = (self._project.files.text(path) or "") if parse else ""
                is_wanted = parse and (len(paths) == 1 or any(name in text for name in wanted))
                if not is_wanted or not self._project.can_afford(path):
                    continue
            modules = [one for one in self._project.load(path) if one.language in SUFFIXES]
            found += map(self._scope_of, modules[:1])
        return found

    def concerns_payment(self, flow: Flow) -> bool:
        module, node = flow.start
        is_a_script = node is not module.root or module.language is Language.PHP
        return is_a_script and module in self._primary and self._relevance.holds_for(module, node)

    def calls_itself(self, function: Function) -> bool:
        node = function.node
        if node not in self._recursive:
            overloads = function.owner.methods.get(node.name, ()) if function.owner else ()
            calls = (one for one in node.walk() if one.kind is Kind.CALL and one.name == node.name)
            is_own = (call.trail()[:-1] in ([], ["self"]) for call in calls)
            self._recursive[node] = bool(node.name) and len(overloads) < 2 and any(is_own)
        return self._recursive[node]
