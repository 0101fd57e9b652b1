"""The secrets of one shop, and its files and texts without them."""

import hmac
import os
import re
import string
from collections.abc import Callable, Iterable, Iterator, Mapping
from random import Random
from urllib.parse import quote, unquote

from ahocorasick_rs import AhoCorasick, MatchKind

from tillproof.core.redaction import MASK
from tillproof.core.secret_search import in_base64
from tillproof.repair.secrets import judging, paths
from tillproof.repair.secrets.finding import Found, find, in_setting, without_overlaps
from tillproof.repair.secrets.views import View, narrow, widen

MARKER = re.compile(rf"{judging.MARKER_PREFIX}[0-9a-f]{{12}}")

# With a plain hash in the marker, a weak password could be guessed from it.
_KEY = os.urandom(32)
_SHORTEST_ENCODED = 12
_SHORTEST_WITHIN_A_WORD = 12
_BASE64 = re.compile(r"[A-Za-z0-9+/]{0,400}")
_KEPT = re.compile(
    r"^(?:base64:|[sr]k_(?:live|test)_|whsec_|gh[pousr]_|sk-(?:ant-|proj-)?|xox.-|SG\.|A[KS]IA|A21A"
    r"|access_token\$\w+\$|E[A-P](?=.{78}$))|\\(?:u\w{4}|x\w\w|.)|%[0-9A-Fa-f]{2}|&#?\w{2,6};"
    r"|[A-Za-z0-9](?==+$)|(?P<drawn>[A-Za-z0-9])"
)


class Secrets:
    """Learn every file before masking the first: a secret may stand, unnamed, in another."""

    def __init__(self) -> None:
        self._values: set[str] = set()
        self._keys: set[str] = set()
        self._encoded: set[str] = set()
        self._search: AhoCorasick | None = None
        self._masked: dict[str, dict[str, str]] = {}

    def learn(self, path: str, data: bytes) -> None:
        self._learned(path, View.of(data))

    def add(self, secrets: Iterable[str]) -> None:
        for secret in secrets:
            if not judging.is_placeholder(secret):
                self._note(narrow(secret))

    def add_named(self, values: Mapping[str, object]) -> None:
        """Notes the secrets of an environment."""
        for name, given in values.items():
            value = narrow(str(given))
            if in_setting(name, value):
                self._note(value)
            for found in find(".js", value):
                self._note(value[found.start : found.end], found.is_key)

    def redact(self, text: str) -> str:
        text = narrow(text)
        found = [each for each in find(".log", text) if each.sure]
        return widen(_replaced(text, [*found, *self.occurrences(text)], lambda _value: MASK))

    def mask(self, path: str, data: bytes) -> bytes:
        """The file as an agent may see it, with as many lines as it had."""

        def marker(value: str) -> str:
            made = judging.MARKER_PREFIX + _digest(value).hex()[:12]
            self._masked.setdefault(path, {})[made] = value
            return made

        view = View.of(data)
        found = [*self._learned(path, view), *self.occurrences(view.text)]
        return view.encoded(_replaced(view.text, found, marker)) if found else data

    def unmask(self, path: str, data: bytes) -> bytes:
        """A marker that came from another file stays a marker."""
        if not (values := self._masked.get(path)):
            return data
        view = View.of(data)
        return view.encoded(MARKER.sub(lambda match: values.get(match[0], match[0]), view.text))

    def stand_in(self, path: str, data: bytes) -> bytes:
        """The file with made-up secrets. Private keys stay, since made-up ones would not load."""
        view = View.of(data)
        if view.is_binary:
            return data
        found = without_overlaps([*self._learned(path, view), *self.occurrences(view.text)])
        found = [each for each in found if not each.is_key]
        return view.encoded(_replaced(view.text, found, _made_up)) if found else data

    def occurrences(self, text: str) -> Iterator[Found]:
        """Where the known secrets stand in the text of a `View`, as they are or in base64."""
        if not self._values:
            return
        if self._search is None:
            patterns = [*self._values, *self._encoded]
            self._search = AhoCorasick(patterns, matchkind=MatchKind.LeftmostLongest)
        for _, start, end in self._search.find_matches_as_indexes(text):
            value = text[start:end]
            if value not in self._values:
                yield Found(*_whole_base64(text, start, end), "a secret of the shop, in base64")
            elif len(value) >= _SHORTEST_WITHIN_A_WORD or not _is_within_a_word(text, start, end):
                yield Found(start, end, "a secret of the shop", is_key=value in self._keys)

    def _learned(self, path: str, view: View) -> list[Found]:
        found = [] if view.is_binary else find(path, view.text)
        for each in found:
            value = view.text[each.start : each.end]
            # In code, a plain word beside `password` is hidden there and nowhere else.
            if each.sure or paths.takes_bare_values(path) or not re.fullmatch(r"[a-z_-]+", value):
                self._note(value, each.is_key)
        return found

    def _note(self, value: str, is_key: bool = False) -> None:
        if value in self._values or not judging.is_distinctive(value) or "\n" in value:
            return
        plain = re.sub(r"\\([\\/\"'$])", r"\1", value)
        forms = {value, plain, unquote(value, "latin-1"), quote(plain, "", "latin-1")}
        self._values |= set(filter(judging.is_distinctive, forms))
        if is_key:
            self._keys.add(value)
        elif len(plain) >= _SHORTEST_ENCODED:
            self._encoded.update(in_base64(plain.encode("latin-1")))
        self._search = None


def _whole_base64(text: str, start: int, end: int) -> tuple[int, int]:
    left = _BASE64.match(text[max(start - 400, 0) : start][::-1])
    right = _BASE64.match(text, end)
    assert left and right, "the pattern matches nothing too"
    return start - left.end(), right.end()


def _is_within_a_word(text: str, start: int, end: int) -> bool:
    return any(c.isascii() and c.isalnum() for c in (text[start - 1 : start], text[end : end + 1]))


def _replaced(text: str, found: list[Found], replacement: Callable[[str], str]) -> str:
    parts, done = [], 0
    for each in without_overlaps(found):
        parts += [text[done : each.start], replacement(text[each.start : each.end])]
        done = each.end
    return "".join([*parts, text[done:]])


def _digest(value: str) -> bytes:
    return hmac.digest(_KEY, value.encode("latin-1"), "sha256")


def _made_up(value: str) -> str:
    """Prefixes, escapes and padding stay, since programs check them."""
    random = Random(_digest(f"stand-in {value}"))
    letters = "abcdef" if re.fullmatch(r"[0-9a-fA-F-]+", value) else string.ascii_lowercase

    def drawn(match: re.Match[str]) -> str:
        if not match["drawn"]:
            return match[0]
        if match[0].isdigit():
            return random.choice(string.digits if match.start() else "123456789")
        return random.choice(letters.upper() if match[0].isupper() else letters)

    return _KEPT.sub(drawn, value)
