"""Hides what may be a credential in a line of source, and keeps the line's length."""

import re

HIDDEN = "*"

_SECRET_NAME = (
    r"(?:secret|passw|pwd|pass\b|signature|credential|token|api[_-]?key|private[_-]?key|auth\b)"
)
_NAMES_A_SECRET = re.compile(rf"{_SECRET_NAME}|basic|btoa|base64|Environment\(", re.I)
_LITERAL = re.compile(r"""(["'`])((?>(?:\\.|(?!\1)[^\\])*))(?:\1|$)""")
_HARMLESS = re.compile(
    r"(?:https?://|(?:\$?\{\w+\})?/v\d/)[\w./${}-]*|(?:Basic|Bearer) ?|[: ]?|application/[a-z-]+"
    r"|POST|GET"
)
_KEY = re.compile(r"[A-Za-z_. -]{1,40}")
_NEAR = 200
_VALUES = (
    # PayPal's client secret, access token and NVP signature, wherever they stand.
    re.compile(r"(?<![\w-])(E[\w-]{50,}|A21A[\w.-]{20,}|A[\w.-]{55}(?![\w.-]))"),
    re.compile(r"(access_token\$\w+\$[\w$]+|\b[sr]k_(?:live|test)_\w+|\beyJ[\w.-]{20,})"),
    re.compile(r"\b(?:Basic|Bearer) +([\w.~+/=:-]{6,})", re.I),
    re.compile(r"://[^\s/:@]*:([^\s/@]+)@"),
    re.compile(rf"""{_SECRET_NAME}[\w-]{{0,99}}=(?![=>$\{{"'`])([^\s&"'`]+)""", re.I),
    re.compile(
        rf"^\s*(?:export )?[\w.-]*{_SECRET_NAME}[\w.-]{{0,99}}\s*[=:]\s*([\w+/=-]+)\s*$", re.I
    ),
    re.compile(rf"{_SECRET_NAME}\w{{0,99}}>([^<]+)<", re.I),
)
_RUN = re.compile(r"[\w+=-]{16,}")
_ASSIGNED = re.compile(r"^\s*(?:export )?[\w.-]+\s*=\s*([^\s(]+)\s*(?:#.*)?$")


def mask(line: str, literals: bool = False) -> str:
    """With `literals`, the line is known to hold a secret, and any string in it may be the one."""
    spans = [match.span(1) for pattern in _VALUES for match in pattern.finditer(line)]
    name = _NAMES_A_SECRET.search(line)
    if literals or name:
        spans += [
            literal.span(2)
            for literal in _LITERAL.finditer(line)
            if not _HARMLESS.fullmatch(literal[2])
            and not _is_key(literal, line)
            and (literals or (name and literal.start() >= name.end()) or _is_random(literal[2]))
        ]
    if name:
        spans += [match.span(2) for match in re.finditer(r"""\bvalue=(["'])(.*?)\1""", line)]
    if literals:
        spans += [match.span(1) for match in _ASSIGNED.finditer(line)]
    # A secret may stand alone, on the line after its name.
    spans += [run.span() for run in _RUN.finditer(line) if _is_random(run[0])]
    shown = list(line)
    for start, end in spans:
        shown[start:end] = HIDDEN * (end - start)
    return "".join(shown)


def _is_key(literal: re.Match[str], line: str) -> bool:
    """Whether it stands where a value is looked up or named, as in `env["A"]` and `"a": 1`."""
    if not _KEY.fullmatch(literal[2]):
        return False
    start, end = literal.span()
    before, after = line[max(start - _NEAR, 0) : start].rstrip(), line[end : end + _NEAR].lstrip()
    looked_up = re.search(r"(?:[\w\])]\[|(?:env|config|get|fetch|option)\()$", before[-10:], re.I)
    names = after.startswith((":", "=>")) and not before.endswith("?")
    return bool(looked_up or names)


def _is_random(text: str) -> bool:
    """Names have a digit or two, in one place."""
    return (
        bool(_RUN.fullmatch(text))
        and len(re.findall(r"\d+[A-Za-z]", text)) >= 3
        and bool(re.search("[A-Za-z]{2}", text))
    )
