"""Takes credentials out of text before it is stored or shown."""

import re
from collections.abc import Callable, Iterable, Mapping

MASK = "[redacted]"

# Masking a value as short as "test" would garble ordinary words and protect nothing.
_SHORTEST_SECRET = 6
_SECRET_NAME = re.compile(r"secret|passw|pwd$|token|key|credential|auth(?!or$)|cookie", re.I)
_AFTER_A_LABEL = (
    re.compile(r"(\b(?:Bearer|Basic) )[\w.~+/=-]{12,}"),
    re.compile(r"(://[^\s/:@]*:)[^\s/@]+(?=@)"),
    re.compile(r"""((?:access_token|secret|password)['"]?\s*[:=]\s*['"]?)[^\s'"&,;]{6,}""", re.I),
)


class Redactor:
    def __init__(self, issued: Callable[[], Iterable[str]] = tuple) -> None:
        """`issued` is asked each time, for secrets that come into being while a run goes on."""
        self._issued = issued
        self._secrets: frozenset[str] = frozenset()

    def add(self, secrets: Iterable[str]) -> None:
        self._secrets |= {secret for secret in secrets if len(secret) >= _SHORTEST_SECRET}

    def add_named(self, values: Mapping[str, object]) -> None:
        """Adds the values whose names say that they are secret."""
        self.add(str(value) for name, value in values.items() if _SECRET_NAME.search(name))

    def __call__(self, text: str) -> str:
        for secret in sorted({*self._secrets, *self._issued()}, key=len, reverse=True):
            text = text.replace(secret, MASK)
        for pattern in _AFTER_A_LABEL:
            text = pattern.sub(rf"\1{MASK}", text)
        return text
