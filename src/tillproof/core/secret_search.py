"""Finds known secrets in a text: whole or cut short, as they are, escaped or in base64."""

import base64
import html
import json
import re
from collections.abc import Callable, Iterator
from urllib.parse import quote, quote_plus

SHORTEST = 6
"""Masking a value as short as "test" would garble ordinary words and protect nothing."""

_SHORTEST_PIECE = 12
_SHORTEST_PIECE_OF_WORDS = 16
_SHORTEST_IN_BASE64 = 8
# A long search makes passwords and tokens without end. The user's own come first.
_MOST_SOUGHT_IN_PIECES = 300
_SWITCH = re.compile(r"\d[A-Za-z]|[A-Za-z]\d|[a-z][A-Z]|[!@#$%&*+<>^~?]")
_AN_ESCAPE = re.compile(r"(?:%[0-9A-Fa-f]{2}|\\[a-z]|\\u\w{4}|\[[\d;]*m)$")
_ESCAPINGS: tuple[Callable[[str], str], ...] = (
    lambda text: quote(text, safe="", errors="replace"),
    lambda text: quote(text, errors="replace"),
    lambda text: quote(text, safe="!*'()", errors="replace"),  # JavaScript's.
    lambda text: quote_plus(text, errors="replace"),
    lambda text: json.dumps(text)[1:-1],
    lambda text: json.dumps(text)[1:-1].replace("/", "\\/"),  # PHP's.
    lambda text: json.dumps(text, ensure_ascii=False)[1:-1],
    lambda text: repr(text)[1:-1],
    lambda text: html.escape(text, quote=False),
    html.escape,
    lambda text: html.escape(text).replace("&#x27;", "&#39;"),
    lambda text: html.escape(text).replace("&#x27;", "&#039;"),
    lambda text: html.escape(text).replace("&#x27;", "&#39;").replace("&quot;", "&#34;"),
)


class SecretSearch:
    """A search costs the same however many secrets it knows."""

    def __init__(self) -> None:
        self.known: set[str] = set()
        self._chunks: dict[str, list[tuple[str, int]]] = {}
        """For `SHORTEST` characters, the forms that hold them, and where."""

    def add(self, secret: str) -> None:
        if len(secret) >= SHORTEST and secret not in self.known:
            in_pieces = len(self.known) < _MOST_SOUGHT_IN_PIECES
            for form in _forms(secret) if in_pieces else {secret, _ESCAPINGS[0](secret)}:
                last = len(form) - SHORTEST
                for at in (*range(0, last if in_pieces else 0, SHORTEST), last):
                    self._chunks.setdefault(form[at : at + SHORTEST], []).append((form, at))
        self.known.add(secret)

    def spans(self, text: str) -> list[tuple[int, int]]:
        """In order, and apart."""
        chunks = self._chunks
        places = range(len(text) - SHORTEST + 1 if chunks else 0)
        spans: list[tuple[int, int]] = []
        for at in [at for at in places if text[at : at + SHORTEST] in chunks]:
            if spans and at + SHORTEST <= spans[-1][1]:
                continue
            for form, offset in chunks[text[at : at + SHORTEST]]:
                if span := _match(text, at - offset, form, offset):
                    while spans and span[0] <= spans[-1][1]:
                        before = spans.pop()
                        span = min(before[0], span[0]), max(before[1], span[1])
                    spans.append(span)
        return spans


def _forms(secret: str) -> set[str]:
    forms = {secret}
    # Twice, since a log or a trace escapes what a page or an address has escaped.
    for _ in range(0 if re.fullmatch(r"[\w.-]+", secret, re.A) else 2):
        forms |= {escape(form) for form in forms for escape in _ESCAPINGS}
    for form in in_base64(secret.encode(errors="replace")):
        if len(form) >= _SHORTEST_IN_BASE64:
            forms |= {form, form.translate(str.maketrans("+/", "-_")), quote(form, safe="")}
    return forms


def in_base64(value: bytes) -> Iterator[str]:
    """The part that is the same whatever stands around the value, as `id:` does."""
    for skipped in range(3):
        rest = value[skipped:]
        yield base64.b64encode(rest[: len(rest) // 3 * 3]).decode()


def _match(text: str, origin: int, form: str, offset: int) -> tuple[int, int] | None:
    """`form`, laid over the text at `origin`, agrees with it at `offset`."""
    if origin >= 0 and text.startswith(form, origin):
        end = origin + len(form)
        return None if _is_within_a_word(text, origin, end) else (origin, end)
    low, high = offset, offset + SHORTEST
    while low > max(0, -origin) and form[low - 1] == text[origin + low - 1]:
        low -= 1
    while high < min(len(form), len(text) - origin) and form[high] == text[origin + high]:
        high += 1
    return (origin + low, origin + high) if _gives_it_away(form, low, high) else None


def _gives_it_away(form: str, low: int, high: int) -> bool:
    """A secret made of words may well begin with the shop's name."""
    if high - low < _SHORTEST_PIECE:
        return False
    if len(_SWITCH.findall(form, low, high)) >= 2:
        return True
    cuts_a_word = any(0 < at < len(form) and form[at - 1 : at + 1].isalnum() for at in (low, high))
    return cuts_a_word and high - low >= max(_SHORTEST_PIECE_OF_WORDS, len(form) // 2)


def _is_within_a_word(text: str, start: int, end: int) -> bool:
    """Or within a number. Only a short word or number can be there by chance."""
    found = text[start:end]
    if len(found) >= _SHORTEST_PIECE or _SWITCH.search(found) or not found.isalnum():
        return False
    before, after = text[max(start - SHORTEST, 0) : start], text[end : end + 2]
    is_an_amount = found.isdigit() and re.fullmatch(r"\.\d", after)
    follows_on = before[-1:].isalnum() and not _AN_ESCAPE.search(before)
    return bool(follows_on or after[:1].isalnum() or is_an_amount)
