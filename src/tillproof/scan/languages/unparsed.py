"""Takes the strings out of a language that has no grammar here, since they hold its addresses."""

import re

from tillproof.scan.positions import Positions
from tillproof.scan.syntax import Kind, Language, Module

_SLASHES = r"//.*|(?s:/\*.*?(?:\*/|\Z))"
_HASH = r"(?<![$\\])#.*"
_APOSTROPHE = r"'.*|(?i:\brem\s.*)"
COMMENTS = {
    ".coffee": rf"(?s:###(?!#).*?(?:###|\Z))|{_HASH}",
    ".pl": rf"(?ms:^=[a-z].*?(?:^=cut|\Z))|{_HASH}",
    ".ex": rf'(?s:@\w*doc\s+(?:~[sS])?""".*?(?:"""|\Z))|{_HASH}',
    ".cfm": rf"(?s:<!--.*?(?:-->|\Z))|{_SLASHES}",
    **dict.fromkeys((".vb", ".asp"), _APOSTROPHE),
    **dict.fromkeys((".kt", ".scala", ".groovy", ".rs", ".dart"), _SLASHES),
}
_STRING = r""""(?P<double>(?>(?:[^"\\\n]++|\\.)*))"|'(?P<single>(?>(?:[^'\\\n]++|\\.)*))'"""
_FILLED_IN = re.compile(r"[#$]\{[^{}]*\}|\$\w+")


def strings_in(path: str, text: str, suffix: str) -> Module:
    positions = Positions(text)
    strings = [
        positions.node(Kind.TEXT, _FILLED_IN.sub("\0", match[match.lastgroup]), *match.span())
        for match in re.finditer(f"{COMMENTS[suffix]}|{_STRING}", text)
        # One with spaces is most likely told to a person.
        if match.lastgroup and " " not in match[match.lastgroup]
    ]
    return Module(path, Language.MARKUP, positions.node(Kind.BLOCK, "", 0, len(text), strings))
