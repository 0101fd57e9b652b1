"""Takes credentials out of text before it is stored or shown."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import is_dataclass, replace
from typing import Any, TypeVar

from tillproof.core.secret_search import SecretSearch
from tillproof.core.secret_signs import is_a_word, is_random, secrets_in

OWN_SECRETS = ("TILLPROOF_TOKEN", "TILLPROOF_ACCESS_CODE", "TILLPROOF_DATABASE_URL")
"""The variables that no job or check inherits."""
MASK = "[redacted]"

_IN_A_HEADER = re.compile(
    r"(\b(?:Bearer|Basic) )(?![A-Z]?[a-z]{11,15}(?![\w+/=-]))([\w.~+/=-]{12,})"
)
_IN_AN_ADDRESS = re.compile(r'(://[^\s/:@]{0,200}:)(?!\d+\?)[^\s/@"]+(?:@[^\s/@"?]+){0,3}(?=@)')
_AFTER_A_LABEL = re.compile(
    r"""((?:(?:access|refresh|auth|api)[_-]?token|(?:api|secret|private)[_-]?key|secret"""
    r"""|passw(?:or)?d)(?:\\?['"])?\s{0,8}(?:=>|[:=])\s{0,8}(?:\\?['"])?)([^\s'"&,;\\<]{6,})""",
    re.I,
)
_BY_ITS_ISSUER = re.compile(r"\b(?:[sr]k_(?:live|test)_|whsec_|gh[pousr]_|xox[abp]-|sk-)[\w-]{20,}")
# What programs read, and no shop writes.
_OUR_FIELDS = frozenset(
    {"scenario", "rule", "cause", "repeat", "evidence", "pricing", "basket", "baskets", "wanted"}
    | {"kind", "how", "action"}
)
_MOST_REMEMBERED = 4096
_Value = TypeVar("_Value")


class Redactor:
    def __init__(self, issued: Callable[[], Iterable[str]] = tuple) -> None:
        """`issued` is asked each time, for secrets that come into being while a run goes on."""
        self._issued = issued
        self._search = SecretSearch()
        self._clean: set[str] = set()

    def add(self, secrets: Iterable[str]) -> None:
        for secret in secrets:
            if secret not in self._search.known:
                self._search.add(secret)
                self._clean = set()

    def add_named(self, values: Mapping[str, object]) -> None:
        """Adds the secrets among variables, headers or fields, and those that they hold."""
        for name, value in values.items():
            self.add(secrets_in(name, str(value)))

    def __call__(self, text: str) -> str:
        """Masks the known secrets, and whatever a label or its own form shows to be one."""
        text = _IN_A_HEADER.sub(rf"\1{MASK}", self.known_in(text))
        text = _IN_AN_ADDRESS.sub(rf"\1{MASK}", text)
        text = _AFTER_A_LABEL.sub(_unless_prose, text)
        return _BY_ITS_ISSUER.sub(lambda key: MASK if is_random(key[0]) else key[0], text)

    def known_in(self, text: str) -> str:
        """Masks the known secrets alone."""
        self._add_issued()
        return _masked(text, self._search.spans(text))

    def record(self, value: _Value) -> _Value:
        """A record, a dataclass or a tuple without the known secrets in any text that it holds.

        A secret that is a plain word stays, since a status or an actor may be that word.
        """
        self._add_issued()
        masked: _Value = self._within(value)
        return masked

    def _add_issued(self) -> None:
        if not self._search.known.issuperset(issued := tuple(self._issued())):
            self.add(issued)

    def _within(self, value: Any) -> Any:
        """The value itself where nothing changes, which is nearly always."""
        if type(value) is str:
            return value if value in self._clean else self._in_a_field(value)
        if type(value) is tuple:
            items = tuple(map(self._within, value))
            return value if all(a is b for a, b in zip(items, value, strict=True)) else items
        is_a_model = hasattr(type(value), "model_copy")  # Importing pydantic takes too long.
        if not (is_a_model or is_dataclass(value)):
            return value
        changes = {
            name: new
            for name, old in getattr(value, "__dict__", {}).items()
            if old and name not in _OUR_FIELDS and (new := self._within(old)) is not old
        }
        if not changes:
            return value
        return value.model_copy(update=changes) if is_a_model else replace(value, **changes)

    def _in_a_field(self, text: str) -> str:
        found = self._search.spans(text)
        if spans := [s for s in found if not re.fullmatch(r"[a-z]{1,12}", text[s[0] : s[1]])]:
            return _masked(text, spans)
        if len(self._clean) >= _MOST_REMEMBERED:
            self._clean = set()
        self._clean.add(text)
        return text


def _masked(text: str, spans: list[tuple[int, int]]) -> str:
    parts, done = [], 0
    for start, end in spans:
        parts += [text[done:start], MASK]
        done = end
    return "".join([*parts, text[done:]])


def _unless_prose(found: re.Match[str]) -> str:
    """As in "Wrong password: please try again"."""
    label, value = found.groups()
    is_prose = re.search(r":\s+$", label) and re.fullmatch(r"[A-Z]?[a-z]{1,12}[.!:]?", value)
    return found[0] if is_prose or is_a_word(value) or value.startswith(MASK) else label + MASK
