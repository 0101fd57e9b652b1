"""Finds where in an answer a value stands that the browser later sent back."""

import json
import re
from collections.abc import Iterator
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser

from tillproof.shop.extraction import extract
from tillproof.shop.session import Page
from tillproof.shop.templates import as_text

_SHORTEST_IN_TEXT = 6
_LEAD = re.compile(r"""[A-Za-z_/-]{3,40}['"]?\s?[=:(/]\s?['"]?$""")
_MOST_PLACES = 5


def expressions_for(value: str, answer: Page) -> list[str]:
    """What `save` could take to get exactly this value, the sturdiest first."""
    guesses = dict.fromkeys(_guesses(value, answer)) if value else {}
    return [each for each in guesses if as_text(extract(each, answer)) == value]


def _guesses(value: str, answer: Page) -> Iterator[str]:
    for name, held in answer.cookies.items():
        if value in (held, unquote(held)):
            yield f"cookie:{name}"
    if value not in answer.text:
        return
    try:
        yield from (f"json:{path}" for path in _paths(json.loads(answer.text), value, ()))
    except (ValueError, RecursionError):
        for node in LexborHTMLParser(answer.text).css("input[name], input[id], meta[name]"):
            key = "name" if node.attributes.get("name") else "id"
            name, holder = node.attributes[key] or "", "value" if node.tag == "input" else "content"
            if node.attributes.get(holder) == value and re.fullmatch(r"[\w.:\[\]-]+", name):
                yield f"css:{node.tag}[{key}='{name}']@{holder}"
        places = [found.start() for found in re.finditer(re.escape(value), answer.text)]
        for place in places[:_MOST_PLACES] if len(value) >= _SHORTEST_IN_TEXT else ():
            if lead := _LEAD.search(answer.text[max(place - 50, 0) : place]):
                yield rf"regex:{re.escape(lead[0])}([\w.:+=~-]+)"


def _paths(document: object, value: str, path: tuple[str, ...]) -> Iterator[str]:
    if isinstance(document, dict):  # A place in a list would differ with the basket.
        for key, inner in document.items():
            if key.isidentifier():
                yield from _paths(inner, value, (*path, key))
    elif path and as_text(document) == value:
        yield ".".join(path)
