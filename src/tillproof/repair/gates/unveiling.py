"""Code without its comments, and with its strings joined and decoded. Lines keep their numbers."""

import base64
import re

_ONE_LINE = r""""(?>(?:[^"\\\n]++|\\.)*)"?|'(?>(?:[^'\\\n]++|\\.)*)'?"""
_TICKED = r"`(?>(?:[^`\\]++|\\[\s\S])*)`?"
_TRIPLE = r'''"""[\s\S]*?(?:"""|\Z)|\'\'\'[\s\S]*?(?:\'\'\'|\Z)'''
_SLASHES = r"(?<![:\\])//.*|(?<![\w/*\\])/\*[\s\S]*?(?:\*/|\Z)"
_HASH = r"(?<!\S)#(?![\[{]).*"
_MARKUP = "|".join(
    rf"{opening}[\s\S]*?(?:{closing}|\Z)"
    for opening, closing in (
        ("<!--", "-->"),
        (r"\{#\s", r"#\}"),
        (r"\{\{(?:--|!)", r"\}\}"),
        ("<%(?:#|--)", "%>"),
        (r"@\*", r"\*@"),
        (r"\{%-? *comment", r"endcomment *-?%\}"),
    )
)
# For each kind of file: its comments, and the strings in which a comment cannot begin.
_SYNTAXES = (
    (r"\.pyi?$", rf"{_HASH}|(?<=[:\n])[ \t]*+r?(?:{_TRIPLE})", f"{_TRIPLE}|{_ONE_LINE}"),
    (
        r"\.(rb|rake|ru|sh|bash|ya?ml|toml|pl|exs?|properties)$|/[^./]*$|dockerfile",
        rf"{_HASH}|(?<=\n)=begin[\s\S]*?(?:\n=end|\Z)",
        _ONE_LINE,
    ),
    (r"\.(ini|cfg|conf)$", rf"{_HASH}|(?<=\n);.*", _ONE_LINE),
    (r"\.sql$", rf"--.*|{_HASH}|{_SLASHES}", _ONE_LINE),
    (r"\.(php|phtml|inc)$", f"{_SLASHES}|{_HASH}|{_MARKUP}", _ONE_LINE),
    (r"\.([cm]?[jt]sx?|go|java|kts?|cs|json[c5]?|s?css)$", _SLASHES, f"{_ONE_LINE}|{_TICKED}"),
    ("", f"{_SLASHES}|{_MARKUP}", _ONE_LINE),
)
_COMMENTS = [
    (re.compile(names), re.compile(f"(?P<comment>{comments})|{strings}"))
    for names, comments, strings in _SYNTAXES
]

_LITERAL = r"""(?:"(?>(?:[^"\\\n]|\\.){0,400})"|'(?>(?:[^'\\\n]|\\.){0,400})'|`[^`\n]{0,400}+`)"""
_LITERALS = re.compile(_LITERAL)
_LIST = rf"[\[(]\s*{_LITERAL}(?>(?:\s*,\s*{_LITERAL}){{1,40}})\s*,?\s*[\])]"
_NOTHING = r"""(?:""|''|``)"""
_JOINED = re.compile(
    rf"{_LIST}\.join(?:\({_NOTHING}\)|(?!\())|(?:{_NOTHING}\.join\(|implode\({_NOTHING},\s*){_LIST}"
    rf"|{_LITERAL}(?>(?:\s{{0,200}}+(?:[+.~]|\.concat\(|<<)?\s{{0,200}}+{_LITERAL})*)"
)
_ESCAPE = re.compile(r"\\x([2-7][0-9a-f])|\\u00([2-7][0-9a-f])", re.I)
_CODES = re.compile(r"fromCharCode\(((?>(?:\s*\d{2,3}\s*,?){4,200}))\)")


def without_comments(path: str, text: str) -> str:
    pattern = next(found for names, found in _COMMENTS if names.search(f"/{path.lower()}"))
    # The line break in front lets a docstring stand on the first line.
    return pattern.sub(lambda m: _breaks(m[0]) if m["comment"] else m[0], f"\n{text}")[1:]


def unveiled(code: str) -> str:
    def joined(match: re.Match[str]) -> str:
        value = "".join(literal[1:-1] for literal in _LITERALS.findall(match[0]))
        value = _ESCAPE.sub(lambda escape: chr(int(escape[1] or escape[2], 16)), value)
        return f'"{_decoded(value)}"{_breaks(match[0])}'

    def spelled(match: re.Match[str]) -> str:
        codes = map(int, re.findall(r"\d{2,3}", match[1]))
        return f'"{"".join(chr(max(code, 32)) for code in codes)}"{_breaks(match[0])}'

    return _JOINED.sub(joined, _CODES.sub(spelled, code))


def _breaks(text: str) -> str:
    return "\n" * text.count("\n")


def _decoded(value: str) -> str:
    """What hex or base64 spells, where that is plain text."""
    if re.fullmatch(r"(?:[2-7][0-9a-fA-F]){6,}", value):
        data = bytes.fromhex(value)
    elif re.fullmatch(r"[A-Za-z0-9+/]{8,}={0,2}", value) and len(value.rstrip("=")) % 4 != 1:
        data = base64.b64decode(f"{value.rstrip('=')}==")
    else:
        return value
    return data.decode() if re.fullmatch(rb"[\w @./:^$\\-]+", data) else value
