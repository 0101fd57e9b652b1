"""Checks what callers hand in, before anything is stored."""

import inspect
import math
import re
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from decimal import Decimal
from typing import TypeVar

from tillproof.core.errors import suggest
from tillproof.core.gateway import Gateway
from tillproof.guard.errors import InvalidError

Amount = Decimal | str | int
_Choice = TypeVar("_Choice")

LONGEST_NAME = 255
LONGEST_NOTE = 2000
_LONGEST_ADDRESS = 4000
_TOO_MUCH = Decimal(10) ** 12
# PostgreSQL takes no NUL, and UTF-8 no lone surrogate.
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def text(value: object, name: str, longest: int = LONGEST_NAME, *, or_empty: bool = False) -> str:
    if not isinstance(value, str):
        raise InvalidError(f"{name} must be text, not {type(value).__name__}.")
    if not (value.strip() or or_empty):
        raise InvalidError(f"{name} is empty.")
    if len(value) > longest:
        raise InvalidError(f"{name} has {len(value):,} characters, and {longest:,} is the most.")
    if _UNSTORABLE.search(value):
        raise InvalidError(f"{name} holds a character that cannot be stored.")
    return value


def optional_text(value: object, name: str, longest: int = LONGEST_NAME) -> str | None:
    return None if value is None else text(value, name, longest)


def note(value: object) -> str:
    return text(value, "The note", LONGEST_NOTE, or_empty=True)


def could_be_stored(value: object) -> bool:
    return isinstance(value, str) and len(value) <= LONGEST_NAME and not _UNSTORABLE.search(value)


def whole_number(value: object, name: str, most: int) -> int:
    if isinstance(value, bool) or not isinstance(value, int) or not 1 <= value <= most:
        raise InvalidError(f"{name} cannot be {value!r:.40}.", f"Give an int from 1 to {most:,}.")
    return value


def one_of(value: _Choice, name: str, choices: Sequence[str]) -> _Choice:
    if value not in choices:
        raise InvalidError(f"{name} cannot be {value!r:.40}.", suggest(str(value), choices))
    return value


def address(value: object, name: str) -> str | None:
    url = optional_text(value, name, _LONGEST_ADDRESS)
    if url is not None and not re.fullmatch(r"[A-Za-z][\w+.-]*://\S+", url):
        raise InvalidError(f"{name} cannot be {url!r:.80}.", "Give a whole address, with https://.")
    return url


def plain_functions(**hooks: object) -> None:
    """A coroutine that nobody awaits would look as if it had done its work."""
    for name, hook in hooks.items():
        if hook is not None and (not callable(hook) or inspect.iscoroutinefunction(hook)):
            raise InvalidError(f"{name} must be a plain function, and not an async one.")


def seconds(value: object, name: str, *, or_zero: bool = False) -> float:
    if not isinstance(value, int | float) or not 0 <= value < math.inf or not (value or or_zero):
        raise InvalidError(f"{name} cannot be {value!r:.40}.", "Give a number of seconds.")
    return value


def with_methods(value: object, name: str, *methods: str) -> None:
    if lacking := [each for each in methods if not callable(getattr(value, each, None))]:
        message = f"{name} cannot be a {type(value).__name__}: it has no method {lacking[0]}."
        raise InvalidError(message)


def clock(now: Callable[[], datetime]) -> Callable[[], datetime]:
    if not (callable(now) and isinstance(at := now(), datetime) and at.tzinfo):
        raise InvalidError("now must be a function that returns a datetime with a time zone.")
    return now


def headers(given: Mapping[str, str]) -> dict[str, str]:
    with_methods(given, "An event's headers", "items")
    if not all(isinstance(part, str) for pair in given.items() for part in pair):
        raise InvalidError("An event's headers must be text.")
    return dict(given.items())


class Currency:
    def __init__(self, code: object, gateway: Gateway) -> None:
        self.code = text(code, "The currency").strip().upper()
        smallest = gateway.smallest_amount(self.code)
        if smallest is None:
            raise InvalidError(f"{gateway.name} does not take the currency {code!r}.")
        self._smallest = smallest

    def amount(self, value: object, name: str, *, or_zero: bool = False) -> Decimal:
        """It is never rounded: whoever sets a price decides where the odd cent goes."""
        if isinstance(value, bool) or not isinstance(value, Decimal | str | int):
            hint = 'Give a Decimal, or text such as "19.99".'
            raise InvalidError(f"{name} cannot be a {type(value).__name__}.", hint)
        if isinstance(value, str) and not re.fullmatch(
            r"\s*-?[0-9]{1,30}(\.[0-9]{1,30})?\s*", value
        ):
            raise InvalidError(f"{name} cannot be {value!r:.40}.", 'Write it like "19.99".')
        amount = Decimal(value)
        if not amount.is_finite() or not 0 <= amount < _TOO_MUCH or not (amount or or_zero):
            hint = f"Give {'zero or more' if or_zero else 'more than zero'}, below {_TOO_MUCH:,}."
            raise InvalidError(f"{name} cannot be {amount!s:.40}.", hint)
        exact = abs(amount.quantize(self._smallest))
        if exact != amount:
            message = f"{name} cannot be {amount!s:.40}."
            raise InvalidError(message, f"{self.code} is paid in steps of {self._smallest}.")
        return exact
