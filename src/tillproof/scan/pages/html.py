"""Reads the elements of a page whose template tags have been filled in.

A template is seldom well formed, so tags are parsed one by one, and damage stays in its tag.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from ast_grep_py import SgRoot

from tillproof.scan.positions import Range

_TOKEN = re.compile(
    r"""<!--(?!\[if|>)|<(/?)([A-Za-z][\w:.-]*+)((?>(?:=\s*"[^"]*+"|=\s*'[^']*+'|[^<>])*))>"""
)
_VALUE = re.compile(r"""=(?:\s*"[^"]*+"|\s*'[^']*+'|([^\s"']\S*+))""")
# Most tags have only such attributes, and parsing them would be most of the work.
_ONLY_LOOKS = re.compile(
    r"""(?>(?:\s++(?:class|id|style|title|role|aria-\w+|width|height|target|rel|for|alt"""
    r"""|href(?!="[^"]*(?:paypal|webscr|__)))="[^"]*+")*)[\s/]*"""
)
_VOID = frozenset({"input", "img", "br", "hr", "meta", "link", "source", "area", "base", "col"})
_SHOWN = frozenset({"pre", "code", "textarea", "xmp", "style"})
_TESTS = frozenset({"v-if", "v-else-if", "*ngif", "ng-if", "th:if", "x-if", "test", "rendered"})
_DEEPEST = 100


@dataclass
class Attribute:
    name: str
    start: int
    value: str
    value_start: int


@dataclass
class Element:
    name: str
    start: int
    content_start: int
    end: int
    """Of its content."""
    attributes: list[Attribute]

    def get(self, name: str) -> str:
        return next((each.value.lower() for each in self.attributes if each.name == name), "")


@dataclass
class Outline:
    elements: list[Element] = field(default_factory=list)
    inert: list[Range] = field(default_factory=list)
    """Comments, code shown as text, and elements that are never rendered."""

    @classmethod
    def of_script(cls, text: str) -> "Outline":
        return cls([Element("script", 0, 0, len(text), [])])


def outline(text: str) -> Outline:
    found = Outline()
    opened: list[Element] = []
    position = 0
    while token := _TOKEN.search(text, position):
        position = token.end()
        if token[2] is None:
            position = text.find("-->", position) % (len(text) + 1)
            found.inert.append((token.start(), position))
            continue
        name = token[2].lower()
        if token[1]:
            if any(each.name == name for each in opened):
                while (closed := opened.pop()).name != name:
                    closed.end = token.start()
                closed.end = token.start()
            continue
        attributes = list(_attributes(token[3], token.start(3)))
        element = Element(name, token.start(), position, position, attributes)
        is_empty = name in _VOID or token[3].endswith("/")
        if name in _SHOWN or any(_is_never(each) for each in attributes):
            position = position if is_empty else _end_of(name, text, position)
            found.inert.append((token.start(), position))
            continue
        found.elements.append(element)
        if name == "script" and not is_empty:
            close = re.compile(r"</script\s*>|\Z", re.I).search(text, position)
            element.end = position = close.start() if close else position
        elif not is_empty and len(opened) < _DEEPEST:
            element.end = len(text)
            opened.append(element)
    return found


def _is_never(attribute: Attribute) -> bool:
    return attribute.name in _TESTS and attribute.value.strip("${}_ ") in ("false", "0")


def _end_of(name: str, text: str, start: int) -> int:
    depth = 1
    for tag in re.compile(rf"<(/?){re.escape(name)}(?=[\s>])", re.I).finditer(text, start):
        depth += -1 if tag[1] else 1
        if depth == 0:
            return tag.start()
    return len(text)


def _attributes(written: str, offset: int) -> Iterator[Attribute]:
    if "=" not in written or _ONLY_LOOKS.fullmatch(written):
        return
    # The grammar ends a bare value at `=`, and a browser does not.
    bare = _VALUE.sub(
        lambda match: match[0] if not match[1] else "=" + "_" * len(match[1]), written
    )
    source = f"<i{bare}></i>"
    offset -= len("<i")
    for attribute in SgRoot(source, "html").root().find_all(kind="attribute"):
        name, *values = attribute.named_children()
        start = offset + name.range().start.index
        if values:
            where = values[-1].range()
            value = written[where.start.index - len("<i") : where.end.index - len("<i")]
            at = offset + where.start.index
            if values[-1].kind() == "quoted_attribute_value":
                value, at = value[1:-1], at + 1
            yield Attribute(name.text().lower(), start, value, at)
