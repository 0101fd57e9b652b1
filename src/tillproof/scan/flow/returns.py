"""The shop's addresses that a browser comes to, or posts to, once the buyer has paid."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import TYPE_CHECKING

from tillproof.scan.flow.callers import MOST_FILES
from tillproof.scan.flow.events import Flow
from tillproof.scan.flow.locating import SUFFIXES
from tillproof.scan.flow.names import names, snake
from tillproof.scan.syntax import Kind, Language, Module, Node

if TYPE_CHECKING:
    from tillproof.scan.project import Project

Address = tuple[str, ...]
"""The fixed steps of a path, or of a route's name."""

_AFTER_PAYING = re.compile(r"on_(?:approve|authorize|success)|(?:set_)?return(?:_?url)?")
_MAY_NAME_ONE = re.compile(r"on_?(?:approve|authorize|success)|return_?url|['\":]return\b")
_NAMED_ROUTE = re.compile(r"""\b(?:url|route|url_for|path|Action)[\s(]+['"]([\w:./-]+)""")
_SUBMITS = ("submit", "requestSubmit")
_FORM = re.compile(r"(?i)<form\s[^<>]*>")
_ATTRIBUTE = re.compile(r"""(?i)\s(id|action)=(["'])(.*?)\2""")
_ROUTE_MAKERS = names("reverse reverse_lazy route url_for action")
_ROUTING_FILE = re.compile(r"(?:urls|routes?|router)[./]")
_HOLDS_HANDLERS = re.compile(r"(?:views?|controllers?|handlers?|actions)(?:\.\w+$|/)")
_STATIC = re.compile(r"(?:^|/)(?:static|assets|public|wwwroot)[^/]*/.*\.js$")
_ELSEWHERE = re.compile(r"paypal(?:objects)?\.com|\.(?:js|css|png|gif|svg|jpg)\b")
_SAYS_NOTHING = names("api http https localhost php html www com v1 index")
_WHOLE_FILE = ("", "post", "put", "get", "handler", "default", "load")
_SOURCES = tuple(suffix for suffixes in SUFFIXES.values() for suffix in suffixes)
_MOST_FOLLOWED = 8


class Returns:
    def __init__(self, project: "Project") -> None:
        self._files = project.files
        addresses = {
            found
            for module in project.modules
            for found in _addresses_in(module, self._files.text(module.path) or "")
        }
        self._handlers: dict[Address, set[str]] = {address: set() for address in addresses}
        """For each, the names that the project's routes give to its handler."""
        paths = self._files.paths if addresses else ()
        routing = [path for path in paths if _ROUTING_FILE.search(path.lower())]
        for path in self._files.containing(_spellings(self._ends()), routing)[:MOST_FILES]:
            for module in project.load(path):
                self._read_routes(module)
        self._by_word: dict[str, set[Address]] = defaultdict(set)
        for address, handlers in self._handlers.items():
            for word in (*handlers, *_words_of(address)):
                self._by_word[word].add(address)

    def _ends(self) -> set[str]:
        return {address[-1] for address in self._handlers}

    def _read_routes(self, module: Module) -> None:
        for call in module.nodes[Kind.CALL]:
            inner = call.parts[0].parts[0] if call.parts[0].parts else call
            given = [*(inner.parts[1:] if inner.kind is Kind.CALL else ()), *call.parts[1:]]
            labels = [
                part.parts[0] if part.name in ("name", "as") and part.parts else part
                for part in given
            ]
            routes = [steps_of(part.name) for part in labels if part.kind is Kind.TEXT]
            for address, handlers in self._handlers.items():
                if any(_is_same(address, route) for route in routes):
                    handlers.update(name for part in given[1:] for name in _handler_names(part))

    def files(self) -> list[str]:
        """Those that may serve one of them."""
        if not self._handlers:
            return []
        paths = [path for path in self._files.paths if _may_serve(path)]
        paying = self._files.containing(("paid", "pay"), paths)
        handling = (path for path in paths if _HOLDS_HANDLERS.search(path.lower()))
        likely = list(dict.fromkeys([*paying, *handling]))
        ends = self._ends()
        handlers = {name for names in self._handlers.values() for name in names if len(name) > 4}
        said = [
            f"{before}{end}" for end in _spellings(ends) for before in ("/", "def ", "function ")
        ]
        said += [f"result{gap}{end}(" for end in _spellings(ends) for gap in (" ", "> ")]  # C#
        said += [f'"{end}"' for end in _spellings(ends)]
        serving = self._files.containing([*said, *_spellings(handlers)], likely)
        return [*_named_after(paying, ends), *serving][:MOST_FILES]

    def served_by(self, flow: Flow) -> set[Address]:
        words = (flow.name, flow.owner, *steps_of(flow.route)[-1:], *_file_steps(flow)[-1:])
        likely = {address for word in words for address in self._by_word.get(word, ())}
        return {one for one in likely if _serves(flow, one, self._handlers[one])}


def _words_of(address: Address) -> list[str]:
    """A flow that `_serves` the address has one of these, or a handler's name."""
    beginnings = accumulate(address[-1].split("_"), lambda before, part: f"{before}_{part}")
    return [*beginnings, "_".join(address[-2:])]


def _file_steps(flow: Flow) -> list[str]:
    steps = steps_of(flow.start.module.path.rpartition(".")[0])
    return [step for step in steps if step not in ("route", "server", "page")]


def _may_serve(path: str) -> bool:
    return path.endswith(_SOURCES) and not (path.endswith(".js") and _STATIC.search(path))


def _named_after(paths: Sequence[str], ends: set[str]) -> list[str]:
    pattern = re.compile("|".join(map(re.escape, _spellings(ends))))
    return [path for path in paths if pattern.search(path.lower())]


def _spellings(steps: set[str]) -> list[str]:
    return sorted({step.replace("_", between) for step in steps for between in ("_", "-", "")})


def _handler_names(node: Node) -> Iterator[str]:
    if node.kind is Kind.TEXT:
        yield snake(re.split(r"[@#]|::", node.name)[-1])
    elif node.kind in (Kind.NAME, Kind.FIELD):
        yield snake(node.name)
    elif node.kind is Kind.CALL and node.name == "as_view":
        yield from map(snake, node.trail()[-2:-1])
    elif node.kind in (Kind.LIST, Kind.CALL) or node.name == "to":
        yield from (name for last in node.parts[-1:] for name in _handler_names(last))


def _is_same(address: Address, route: Address) -> bool:
    return bool(route) and (address[-len(route) :] == route or route[-len(address) :] == address)


def _serves(flow: Flow, address: Address, handlers: set[str]) -> bool:
    if "paypal" in "".join(address) and "paypal" not in flow.described:
        return bool(handlers & {flow.name, flow.owner})
    if handlers & {flow.name, flow.owner} or _is_same(address, steps_of(flow.route)):
        return True
    if flow.name in _WHOLE_FILE and not flow.route:
        return _file_steps(flow)[-1:] == [address[-1]]
    is_a_rails_helper = "_" in flow.name and address[-1].startswith(f"{flow.name}_")
    return is_a_rails_helper or (
        not handlers and flow.name in (address[-1], "_".join(address[-2:]))
    )


def _route_named(name: str) -> Address:
    return steps_of(name.replace(":", "/"))


@lru_cache(maxsize=10_000)
def steps_of(route: str) -> Address:
    fixed = re.sub(r"(?<!\w):\w+|\(\?P[^)]*\)|\{[^{}]*\}|<[^<>]*>|\[[^\]]*\]", "", route)
    steps = re.findall(r"[A-Za-z][\w-]*", fixed)
    return tuple(snake(step) for step in steps if step.lower() not in _SAYS_NOTHING)


def _addresses_in(module: Module, source: str) -> Iterator[Address]:
    if not _MAY_NAME_ONE.search(source.lower()):
        return
    nodes, is_a_template = module.nodes, module.in_page or module.language is Language.MARKUP
    lines = source.split("\n") if is_a_template else []
    known = {node.parts[0].name: node.parts[1] for node in nodes[Kind.ASSIGN]}
    known |= {node.name: node for node in nodes[Kind.FUNCTION]}
    own = [
        node
        for node in nodes[Kind.IMPORT]
        if re.match(r"\.|[@~$]\w*/(?:app|lib|actions)", node.name)
    ]
    imported = {pair.name for node in own for pair in node.parts}
    for root in _after_paying(module):
        reached = [root]
        for node in reached:
            used = [known.get(inner.name) for inner in node.walk() if inner.kind is Kind.NAME]
            more = [one for one in dict.fromkeys(used) if one and one not in reached]
            reached += more[: _MOST_FOLLOWED - len(reached)]
            yield from filter(None, _paths_in(node))
            written = "\n".join(lines[node.line - 1 : node.end_line])
            yield from filter(None, map(_route_named, _NAMED_ROUTE.findall(written)))
            yield from ((snake(name),) for name in _actions_in(node, imported))
            yield from filter(None, _forms_submitted_in(node, source))


def _forms_submitted_in(root: Node, source: str) -> Iterator[Address]:
    for call in (one for one in root.walk() if one.kind is Kind.CALL and one.name in _SUBMITS):
        ids = {text.name.removeprefix("#") for text in call.walk() if text.kind is Kind.TEXT}
        for form in _FORM.findall(source):
            given = {name.lower(): value for name, _, value in _ATTRIBUTE.findall(form)}
            if given.get("id") in ids and not _ELSEWHERE.search(action := given.get("action", "")):
                named = _NAMED_ROUTE.search(action)
                yield _route_named(named[1]) if named else steps_of(action.partition("?")[0])


def _actions_in(root: Node, imported: set[str]) -> Iterator[str]:
    """Server functions that the page calls by name."""
    for node in root.walk():
        if node.kind is Kind.CALL and node.name in imported and node.parts[0].kind is Kind.NAME:
            yield node.name
        elif (
            node.kind is Kind.CALL and node.name in ("call", "emit", "dispatch") and node.parts[1:]
        ):
            yield from (part.name for part in node.parts[1:2] if part.kind is Kind.TEXT)
        elif node.kind is Kind.PAIR and node.name == "action" and node.parts[0].kind is Kind.TEXT:
            yield node.parts[0].name


def _after_paying(module: Module) -> Iterator[Node]:
    for kind in (Kind.PAIR, Kind.FUNCTION, Kind.CALL):
        for node in module.nodes[kind]:
            if _AFTER_PAYING.fullmatch(snake(node.name)):
                yield from node.parts[1:] if kind is Kind.CALL else [node]
    for element in module.nodes[Kind.ELEMENT]:
        given = {pair.name: pair.parts[0] for pair in element.parts if pair.kind is Kind.PAIR}
        if "name" in given and "value" in given and given["name"].name == "return":
            yield given["value"]


def _paths_in(root: Node) -> Iterator[Address]:
    waiting = [root]
    while waiting:
        node = waiting.pop()
        if node.kind is Kind.CALL and snake(node.name) in _ROUTE_MAKERS and node.parts[1:]:
            yield _route_named(node.parts[1].name)
        elif node.kind is Kind.CALL and node.name.endswith(("_url", "_path")):
            yield (node.name.rpartition("_")[0],)
            waiting += node.parts
        elif node.kind in (Kind.TEXT, Kind.JOIN) or (node.kind is Kind.BINARY and node.name == "+"):
            text = "".join(inner.name if inner.kind is Kind.TEXT else " " for inner in node.walk())
            text = re.sub(r"__\w+__", " ", text)  # What a template prints.
            path = re.sub(r"^\w+://[^/]*", "", text.partition("?")[0].strip())
            is_a_path = path.startswith(("/", "api/")) or path.endswith(".php")
            if is_a_path and not _ELSEWHERE.search(text):
                yield steps_of(path)
            waiting += [part for part in node.parts if part.kind is Kind.CALL]
        else:
            waiting += node.parts
