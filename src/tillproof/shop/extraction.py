"""The `save` expressions: taking a value out of one of the shop's answers."""

import json
import re
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from tillproof.core.errors import suggest
from tillproof.system.time_limit import processor_time

if TYPE_CHECKING:
    from tillproof.shop.session import Page

DEEPEST_ANSWER = 200
LONGEST_SEARCH_S = 5

_KINDS = ("json", "css", "header", "regex", "cookie")
_NAMES_ONLY = re.compile(r"[A-Za-z_]\w*(\.[A-Za-z_]\w*)*", re.ASCII)
# Half of a pair, as a shop leaves when it cuts a name in an emoji, cannot be encoded again.
_HALF_A_CHARACTER = re.compile(
    r"(\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|\\ud[89a-f][0-9a-f]{2}", re.IGNORECASE
)
_CSS_ATTRIBUTE = re.compile(r"(?P<selector>.*?)(?:@(?P<attribute>[\w:-]+))?", re.S)


class TooDeepError(ValueError):
    def __init__(self) -> None:
        super().__init__(f"It is nested too deeply. The limit is {DEEPEST_ANSWER} levels.")


class TooSlowError(Exception):
    """The pattern's fault, and never the shop's."""

    def __init__(self, expression: str) -> None:
        self.message = f"{expression!r} searched one answer for more than {LONGEST_SEARCH_S} s."
        self.hint = "Begin it with fixed text, and put no repeat inside another, as in (a+)+."
        super().__init__(self.message)


def check_expression(expression: str) -> None:
    """Raises ValueError(message, hint) for one that could never find anything."""
    kind, colon, argument = expression.partition(":")
    if kind not in _KINDS or not colon:
        raise ValueError(
            f"{expression!r} does not start with a kind of extraction.",
            suggest(f"{kind}:", (f"{known}:" for known in _KINDS)),
        )
    try:
        if kind == "json":
            json_at(argument, {})
        elif kind == "css":
            _css(argument, "")
        elif kind == "regex":
            re.compile(argument)
    except Exception as error:  # Each library has its own kind of syntax error.
        reason = str(error).partition("\n")[0].rstrip(".")
        hint = "Check its syntax" + (", which is Python's." if kind == "regex" else ".")
        raise ValueError(f"{expression!r} cannot be read: {reason}.", hint) from None


def extract(expression: str, page: "Page") -> Any:
    """The value, or None when the answer does not hold it. Raises TooSlowError."""
    kind, _, argument = expression.partition(":")
    if kind == "json":
        try:
            return json_at(argument, parse_json(page.text))
        except ValueError:
            return None
    if kind == "css":
        return _css(argument, page.text)
    if kind == "header":
        name = argument.lower()
        return next((hop[name] for hop in page.headers if name in hop), None)
    if kind == "cookie":
        return page.cookies.get(argument)
    try:
        return _first_match(argument, page.text, *(hop.get("location", "") for hop in page.headers))
    except TimeoutError:
        raise TooSlowError(expression) from None


def _first_match(pattern: str, *texts: str) -> str | None:
    with processor_time(LONGEST_SEARCH_S):
        for text in texts:
            if match := re.search(pattern, text):
                return match[1] if match.re.groups else match[0]
    return None


def parse_json(text: str) -> Any:
    """Raises ValueError. PHP prints a byte-order mark before all else if its source has one."""
    text = text.lstrip("\ufeff")
    if "\\ud" in text or "\\uD" in text:
        text = _HALF_A_CHARACTER.sub(lambda found: found[1] or "\ufffd", text)
    try:
        document = json.loads(text, parse_float=Decimal)
    except RecursionError:
        raise TooDeepError from None
    except ArithmeticError as error:
        raise ValueError(str(error)) from None
    if text.count("[") + text.count("{") > DEEPEST_ANSWER and _is_too_deep(document):
        raise TooDeepError
    return document


def _is_too_deep(document: Any) -> bool:
    level = [document] if isinstance(document, dict | list) else []
    for _ in range(DEEPEST_ANSWER):
        members = (each.values() if isinstance(each, dict) else each for each in level)
        level = [inner for some in members for inner in some if isinstance(inner, dict | list)]
    return bool(level)


def json_at(path: str, document: Any) -> Any:
    """Follows a JSONPath, or its short form `items.0.id`. Raises ValueError for any other text."""
    if _NAMES_ONLY.fullmatch(path):  # The usual case, and the library is slow to load.
        for name in path.split("."):
            document = document.get(name) if isinstance(document, dict) else None
        return document
    import jsonpath

    if not path.startswith("$"):
        parts = (part for part in re.split(r"\.|\[(-?\d+)\]", path) if part)
        if "[" in re.sub(r"\[-?\d+\]", "", path):
            path = f"${'' if path.startswith('[') else '.'}{path}"
        else:
            keys = (p if re.fullmatch(r"-?\d+", p) else json.dumps(p) for p in parts)
            path = "$" + "".join(f"[{key}]" for key in keys)
    try:
        query = jsonpath.compile(path)
        # The library would read a bare string as more JSON.
        matches = query.findall(document) if isinstance(document, dict | list) else []
    except Exception as error:  # Besides its own errors, it lets those of `re` and `int` through.
        raise ValueError(str(error)) from None
    return document if path == "$" else next(iter(matches), None)


def _css(argument: str, html: str) -> str | None:
    from selectolax.lexbor import LexborHTMLParser

    parts = _CSS_ATTRIBUTE.fullmatch(argument)
    assert parts is not None
    node = LexborHTMLParser(html).css_first(parts["selector"])
    if node is None:
        return None
    if parts["attribute"]:
        return node.attributes.get(parts["attribute"].lower())
    return node.text().strip()
