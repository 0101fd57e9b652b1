"""The one small syntax tree that every language is lowered to, so that a rule is written once.

Comments, docstrings, type declarations, `await`, parentheses and the like are dropped.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cached_property

from tillproof.scan.enums import FastEnum

LOCAL = "local"
"""The `type` of an ASSIGN that declares a variable of its block alone, as `const` does."""


class Language(StrEnum):
    JAVASCRIPT = "javascript"
    """Also TypeScript, JSX and TSX."""
    PYTHON = "python"
    PHP = "php"
    RUBY = "ruby"
    JAVA = "java"
    GO = "go"
    CSHARP = "csharp"
    MARKUP = "markup"
    """A page or template: ELEMENTs, and an OUTPUT for each value that the server prints."""
    MANIFEST = "manifest"
    """An IMPORT for each dependency. Its `type` is the registry, such as npm."""
    SETTINGS = "settings"
    """A .env file or the like: an ASSIGN of TEXT to a NAME for each setting."""


class Kind(FastEnum):
    """Each with its `name` and its `parts`. An absent part is an EMPTY node."""

    EMPTY = auto()
    NAME = auto()
    """A variable, constant or class, without `$`. `this`, `$this`, `static` and a Go method's
    receiver are `self`. A qualified name is a chain of FIELDs, and Ruby's `@x` is `self.x`."""
    TEXT = auto()
    """A string or symbol, without its quotes. An escaped quote or slash stands as itself."""
    NUMBER = auto()
    CONSTANT = auto()
    """`true`, `false` or `null`, which stands for nil, None and undefined too."""
    JOIN = auto()
    """An interpolated string, or PHP's `.`: (piece, ...). A piece with a format is a CALL of
    `format` with the value and the format's TEXT."""
    FIELD = auto()
    """`a.b`, `a?.b`, `a->b`, `A::b`, and `a["b"]` or `a[0]` with a literal key: (a,)."""
    INDEX = auto()
    """`a[b]`: (a, b). PHP's `$a[]` has an EMPTY b."""
    CALL = auto()
    """(callee, argument, ...), named by the callee's last name. A keyword argument is a PAIR and
    a Ruby block a last FUNCTION. Ruby's `a.b` is a FIELD if it has no arguments or parentheses
    and is no statement, and b has no `!`. A cast to a number or string is a CALL of the type, and
    `echo`, `exit`, `isset` and PHP's `include` are CALLs."""
    NEW = auto()
    """`new A(...)`, `A.new(...)`, Go's `A{...}`: as CALL. An initializer's members are PAIRs."""
    MAP = auto()
    """An object, dict, hash, keyed array or object pattern: (PAIR|SPREAD, ...)."""
    LIST = auto()
    """An array, tuple, set, or several targets or results."""
    PAIR = auto()
    """(value,), named by its key. With a computed key it is unnamed: (value, key)."""
    SPREAD = auto()
    """`...a`, `*a`, `**a`: (a,)."""
    ASSIGN = auto()
    """Also a declaration, a class's field (to a NAME) and `++`: (target, value), named `=`, `+=`
    and so on. A target may be a MAP or LIST pattern, in which a default is an ASSIGN."""
    BINARY = auto()
    """(left, right), named by one of `== != < <= > >= && || ?? + - * / % in`, or as written.
    `===`, `is`, `and`, `or`, `?:` become these, and `not in` a UNARY `!` of `in`."""
    UNARY = auto()
    """(operand,), named `!`, `-`, or `&` for Go's address and C#'s `out` and `ref`."""
    IF = auto()
    """(test, then, otherwise), also for a conditional expression. `unless` negates its test."""
    SWITCH = auto()
    """(subject, CASE, ...), also for `match` and `case`."""
    CASE = auto()
    """(LIST of values, body). The default has no values."""
    LOOP = auto()
    """(target, what it goes through or its test, body). Of key and value, the target is the value.
    Named `each` or `while`, which counting loops are too. A comprehension is an `each`."""
    TRY = auto()
    """(body, CATCH, ..., and last the BLOCK of `else` and `finally`, or EMPTY)."""
    CATCH = auto()
    """(target, body), named by the types that it catches, as written."""
    RETURN = auto()
    """(value,). A function whose last expression is its result is not given one."""
    THROW = auto()
    """(value,)."""
    JUMP = auto()
    """Named `break`, `continue` or `retry`."""
    FUNCTION = auto()
    """(LIST of PARAMETERs, LIST of decorators, body). The body is a BLOCK or an expression. It
    takes the name of the variable, field or key that it is given to, and a constructor is named
    `constructor`. Python's `self` and `cls` are no parameters. A Go method's `type` is its class.
    A getter or property is a FUNCTION too."""
    PARAMETER = auto()
    """(NAME, pattern or SPREAD; default; LIST of decorators), with its `type`."""
    CLASS = auto()
    """(LIST of bases, LIST of decorators, BLOCK). Also a Ruby module or a PHP trait. A parameter
    that declares a field gives the BLOCK an ASSIGN to a NAME with a `type`."""
    IMPORT = auto()
    """Named by the module as written. Each part is a PAIR from a local name to the TEXT of the
    imported one, or of `*` for the module itself and `default` for its default export. PHP's
    `use A\\B` and Java's `import a.B` are named in full, with B mapped to B. `require(...)` stays
    a CALL. An export is just its declaration; `export default x` is an ASSIGN to `default`."""
    ELEMENT = auto()
    """A tag of HTML or JSX, by its name: (PAIR for each attribute, ..., child, ...)."""
    OUTPUT = auto()
    """What a template prints, named by the expression as written."""
    BLOCK = auto()
    """Statements in order, and any other construct, so that what it holds is not lost."""


class Node:
    """Lines count from 1 and columns from 0, in characters of the file as it was saved."""

    __slots__ = ("column", "end_column", "end_line", "kind", "line", "name", "parts", "type")

    def __init__(
        self,
        kind: Kind,
        name: str,
        parts: Sequence["Node"],
        line: int,
        column: int,
        end_line: int,
        end_column: int,
        type: str = "",
    ) -> None:
        self.kind = kind
        self.name = name
        self.parts = parts
        self.line = line
        self.column = column
        self.end_line = end_line
        self.end_column = end_column
        self.type = type
        """The declared type of a NAME or PARAMETER, as written."""

    def walk(self) -> Iterator["Node"]:
        """This node and all within it, in the order of the source."""
        waiting = [self]
        while waiting:
            node = waiting.pop()
            yield node
            if node.parts:
                waiting += node.parts[::-1]

    def trail(self) -> list[str]:
        """The names along a chain: `a.b().c` gives a, b, c."""
        names: list[str] = []
        node = self
        while node.kind in _LINKS:
            if node.kind is Kind.FIELD:
                names.append(node.name)
            node = node.parts[0]
        if node.kind is Kind.NAME:
            names.append(node.name)
        return names[::-1]

    def __repr__(self) -> str:
        words = [self.kind.name, *([repr(self.name)] if self.name else []), *map(repr, self.parts)]
        return f"({' '.join(words)})"


class Deferred(Node):
    """The body of a function that says nothing of payment: an empty BLOCK until it is opened."""

    __slots__ = ("_lower", "_opened")

    def __init__(self, lower: Callable[[], Node], *span: int) -> None:
        super().__init__(Kind.BLOCK, "", (), span[0], span[1], span[2], span[3])
        self._lower = lower
        self._opened: Node | None = None

    def opened(self) -> Node:
        if self._opened is None:
            self._opened = self._lower()
        return self._opened


_LINKS = frozenset({Kind.FIELD, Kind.INDEX, Kind.CALL, Kind.NEW})


@dataclass(eq=False)
class Module:
    """The code of one language in one file. A template gives several."""

    path: str
    language: Language
    root: Node
    in_page: bool = False
    """Whether it is a script that a page or component sends to the browser."""
    damaged_at: int | None = None
    """The first line that did not parse."""

    @cached_property
    def facts(self) -> dict[object, object]:
        """What `once_a_module` has worked out."""
        return {}

    @cached_property
    def nodes(self) -> dict[Kind, list[Node]]:
        found: dict[Kind, list[Node]] = {kind: [] for kind in Kind}
        waiting = [self.root]
        while waiting:
            node = waiting.pop()
            found[node.kind].append(node)
            if node.parts:
                waiting += node.parts[::-1]
        return found
