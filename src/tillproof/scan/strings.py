"""The strings of a module, each with what surrounds it, for the rules that look for addresses."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from tillproof.scan.positions import blank
from tillproof.scan.project import Project
from tillproof.scan.remembering import once_a_module
from tillproof.scan.syntax import Kind, Module, Node

UNKNOWN = "\0"
"""Stands for a piece of a string that is worked out at run time."""

NEIGHBOURING = 3

_COMMENT = re.compile(
    r"<!--.*?-->|<(pre|code|textarea)\b.*?</\1>|^[ \t]*//(?![\w.\0-]+/).*?$", re.S | re.M
)
# Calls that look for a string, or tell a person about it.
_ONLY_READS = re.compile(
    r"includes?\??|contains|(?:last)?index(?:of)?|(?:starts?|ends?)_?with\??|has(?:prefix|suffix)"
    r"|stri?pos|stri?str|str_\w+_with|str_contains|preg_match\w*|match\w*\??|test|search|regexp?"
    r"|queryselector(?:all)?|compile|assert\w*|expect|nock|stub_request|equals\w*|in_array"
    r"|\w*(?:log|logger)|log\w*(?:error|info|debug|warning|message|information)|debug|info|warn"
    r"|warning|error|\w*(?:exception|error)|_|__|_e|_x|t|trans|l|\w*gettext\w*|esc_\w+_[_e]",
    re.I,
)
_LITERALS = (Kind.CONSTANT, Kind.NUMBER)
_MAY_BE_STRINGS = frozenset({Kind.TEXT, Kind.OUTPUT, Kind.JOIN, Kind.BINARY})
_AROUND = 8
_POLICY = re.compile(r"csp|security.?policy|(?:script|frame|connect).?src$|form.?action$", re.I)


@dataclass(frozen=True)
class String:
    text: str
    pieces: tuple[Node, ...]
    around: tuple[Node, ...]
    """The nodes that hold it, from the inside out."""

    @property
    def label(self) -> str:
        """The name of the key, variable or call that it is given to."""
        for node in self.around:
            if node.kind is Kind.ASSIGN:
                return node.parts[0].name
            if node.kind in (Kind.PAIR, Kind.CALL, Kind.NEW):
                return node.name
            if node.kind not in (Kind.IF, Kind.LIST, Kind.BINARY, Kind.JOIN):
                break
        return ""

    @property
    def is_used(self) -> bool:
        """Whether the code may act on it, rather than look for it or show it."""
        parent = self.around[0]
        if parent.kind is Kind.ELEMENT and self.pieces[0].kind is Kind.TEXT:
            return False
        holder = next((node for node in self.around if node.kind is not Kind.LIST), parent)
        if holder.kind is Kind.BINARY and holder.name in ("==", "!=", "in"):
            return False
        if holder.kind is Kind.CASE and holder is not parent and parent is holder.parts[0]:
            return False
        if holder.kind in (Kind.CALL, Kind.NEW) and _ONLY_READS.fullmatch(holder.name):
            return False
        shown = any(
            node.kind is Kind.ELEMENT and node.name in ("pre", "code") for node in self.around
        )
        return not (
            shown or _POLICY.match(self.label) or re.search(r"script-src |src\*=", self.text)
        )

    def place(self, match: re.Match[str]) -> Node:
        """A node for where a match in the text is, even in a string of many lines."""
        offset = match.start()
        for piece in self.pieces:
            if offset < len(_text(piece)):
                break
            offset -= len(_text(piece))
        down = min(_text(piece).count("\n", 0, offset), piece.end_line - piece.line)
        if piece.line == piece.end_line or not down:
            return piece
        line, column = piece.line + down, offset - _text(piece).rfind("\n", 0, offset) - 1
        return Node(Kind.TEXT, match[0], (), line, column, line, column + len(match[0]))


@once_a_module
def strings_of(module: Module) -> tuple[String, ...]:
    return tuple(_strings(module.root))


@once_a_module
def texts_of(module: Module) -> frozenset[str]:
    return frozenset(string.text for string in strings_of(module))


def _strings(root: Node) -> Iterator[String]:
    around: list[Node] = []
    waiting = [iter((root,))]
    while waiting:
        for node in waiting[-1]:
            parts = node.parts
            if node.kind in _MAY_BE_STRINGS and (node.kind is not Kind.BINARY or _joins(node)):
                pieces = tuple(_pieces(node))
                parts = [piece for piece in pieces if piece.parts]
                if (text := "".join(map(_text, pieces))) and around:
                    yield String(_uncommented(text), pieces, tuple(around[: -_AROUND - 1 : -1]))
            if parts and node.kind is not Kind.IMPORT:
                around.append(node)
                waiting.append(iter(parts[2:] if node.kind is Kind.IF and _never(node) else parts))
                break
        else:
            del waiting[-1], around[-1:]


def _uncommented(text: str) -> str:
    return (
        _COMMENT.sub(lambda match: blank(match[0]), text) if "<" in text or "//" in text else text
    )


def _never(branch: Node) -> bool:
    return branch.parts[0].name in ("false", "0") and branch.parts[0].kind in _LITERALS


def live(module: Module, kind: Kind) -> Sequence[Node]:
    """The nodes of this kind, but for those under `if (false)`."""
    dead = _dead(module)
    return [node for node in module.nodes[kind] if node not in dead] if dead else module.nodes[kind]


@once_a_module
def _dead(module: Module) -> set[Node]:
    dead: set[Node] = set()
    for branch in filter(_never, module.nodes[Kind.IF]):
        if branch not in dead:
            dead.update(branch.parts[0].walk(), branch.parts[1].walk())
    return dead


def _joins(node: Node) -> bool:
    return node.kind is Kind.JOIN or (node.kind is Kind.BINARY and node.name == "+")


def _pieces(node: Node) -> Iterator[Node]:
    waiting = [node]
    while waiting:
        node = waiting.pop()
        if _joins(node):
            waiting += reversed(node.parts)
        else:
            yield node


def _text(piece: Node) -> str:
    return piece.name if piece.kind in (Kind.TEXT, Kind.OUTPUT) else UNKNOWN


def found(module: Module, pattern: re.Pattern[str]) -> Iterator[tuple[String, re.Match[str]]]:
    """Each match in a string that the code may act on."""
    matching = set(filter(pattern.search, texts_of(module)))
    for string in strings_of(module) if matching else ():
        for match in pattern.finditer(string.text) if string.text in matching else ():
            if string.is_used:
                yield string, match


def attribute(element: Node, name: str) -> str:
    for part in element.parts:
        if part.kind is Kind.PAIR and part.name.lower() in (name, f"th:{name}"):
            return "".join(map(_text, _pieces(part.parts[0])))
    return ""


def files_of(project: Project) -> Iterator[tuple[str, str, list[Module]]]:
    """The path, text and modules of each file that shows a sign of PayPal."""
    for path in dict.fromkeys(module.path for module in project.modules):
        yield path, project.files.text(path) or "", project.load(path)


def apart(nodes: Iterable[Node]) -> Iterator[Node]:
    """Without those that stand within a few lines after one that is given."""
    last = -NEIGHBOURING
    for node in sorted(nodes, key=lambda node: (node.line, node.column)):
        if node.line - last > NEIGHBOURING:
            yield node
            last = node.line
