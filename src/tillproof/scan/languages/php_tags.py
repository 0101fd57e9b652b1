"""Blanks what stands outside PHP's tags, since the grammar reads code alone."""

import re

ECHOED = "$ǂ"
"""`<?=` becomes an assignment to this variable, because `echo` would shift the columns."""

_OPENING = re.compile(r"<\?(?:php\b|=|(?!xml))", re.IGNORECASE)
_CLOSING_OR_HIDING_ONE = re.compile(
    r"""\?>
    | '[^'\\]*+(?>(?:\\.[^'\\]*+)*)'?
    | "[^"\\]*+(?>(?:\\.[^"\\]*+)*)"?
    | /\*.*?(?:\*/|\Z)
    | (?P<comment>(?://|\#(?!\[))(?>(?:[^\n?]++|\?(?!>))*))
    | <<<[ \t]*["']?(?P<label>\w+)["']?.*?(?:\n[ \t]*(?P=label)\b|\Z)""",
    re.VERBOSE | re.DOTALL,
)


def code_of(text: str) -> str:
    """The code, each character at its own line and column."""
    pieces = []
    position = 0
    while opening := _OPENING.search(text, position):
        pieces.append(_blank(text[position : opening.start()]))
        pieces.append(f"{ECHOED}=" if opening[0] == "<?=" else _blank(opening[0]))
        end, position = _closing(text, opening.end())
        code = text[opening.end() : end]
        pieces.append(code)
        if end < position:
            ended = code.rstrip().endswith((";", "{", ":")) or not code.strip()
            pieces.append((" " if ended else ";").ljust(position - end))
    return "".join(pieces)


def _closing(text: str, start: int) -> tuple[int, int]:
    """Where the next closing tag starts, with the line comment that it ends, and where it ends."""
    if text.find("?>", start) >= 0:
        for found in _CLOSING_OR_HIDING_ONE.finditer(text, start):
            if found[0] == "?>":
                return found.span()
            if found["comment"] and text.startswith("?>", found.end()):
                return found.start(), found.end() + 2
    return len(text), len(text)


def _blank(text: str) -> str:
    return "\n" * text.count("\n") + " " * len(text.rpartition("\n")[2])
