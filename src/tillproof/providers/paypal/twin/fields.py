"""Reads a JSON body field by field, refusing as PayPal does whatever breaks the schema."""

import json
import re
import sys
import zlib
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NoReturn

from tillproof.core.traffic import Request
from tillproof.providers.paypal.twin.errors import Refused, storable
from tillproof.providers.paypal.twin.state import Json

_DEEPEST_BODY = 32
_LARGEST_UNZIPPED_BODY = 10_000_000


@dataclass(frozen=True)
class Field:
    """A value with its place in the body. A null counts as absent, as it does at PayPal."""

    value: Any
    pointer: str = ""

    def __getitem__(self, name: str) -> "Field":
        self._expect(dict)
        return Field(self.value.get(name) if self.value else None, f"{self.pointer}/{name}")

    def __bool__(self) -> bool:
        return self.value is not None

    def refuse(self, issue: str, status: int = 400, *, bad_amount: bool = False) -> NoReturn:
        echo = None if isinstance(self.value, dict | list) else self.value
        raise Refused(issue, status, self.pointer or "/", echo, bad_amount=bad_amount)

    @property
    def filled(self) -> bool:
        """Shops write an optional value that they lack as an empty string, too."""
        return self.value not in (None, "")

    def required(self, *, bad_amount: bool = False) -> "Field":
        if not self:
            self.refuse("MISSING_REQUIRED_PARAMETER", bad_amount=bad_amount)
        return self

    def members(self, *, without: tuple[str, ...] = ()) -> Json:
        self._expect(dict)
        return {name: value for name, value in (self.value or {}).items() if name not in without}

    def texts(self) -> Json:
        """An object whose members are all text, such as an address."""
        return {name: self[name].text(sys.maxsize, shortest=0) for name in self.members()}

    def items(self, *, least: int = 0, most: int = 10_000) -> list["Field"]:
        self._expect(list)
        values = self.value or []
        if not least <= len(values) <= most:
            self.refuse("INVALID_ARRAY_MAX_ITEMS" if values else "INVALID_ARRAY_MIN_ITEMS")
        return [Field(value, f"{self.pointer}/{n}").required() for n, value in enumerate(values)]

    def text(self, longest: int, *, shortest: int = 1, pattern: str | None = None) -> str:
        """The value as text. PayPal takes a number wherever it takes a string."""
        if isinstance(self.required().value, dict | list | bool):
            self.refuse("INVALID_PARAMETER_SYNTAX")
        text = storable(self.value)
        if not shortest <= len(text) <= longest:
            self.refuse("INVALID_STRING_LENGTH")
        if pattern and not re.fullmatch(pattern, text):
            self.refuse("INVALID_PARAMETER_SYNTAX")
        return text

    def optional_text(self, longest: int) -> str | None:
        return self.text(longest) if self.filled else None

    def one_of(self, *choices: str) -> str:
        if self.required().value not in choices:
            self.refuse("INVALID_PARAMETER_VALUE")
        return str(self.value)

    def flag(self) -> bool:
        """False when absent. Shops also write a boolean as a string."""
        if self.filled and self.value not in (True, False, "true", "false"):
            self.refuse("INVALID_PARAMETER_SYNTAX")
        return self.value in (True, "true")

    def cut_text(self, longest: int) -> str | None:
        """Optional text that PayPal shortens where it would refuse another."""
        return self.text(sys.maxsize)[:longest] if self.filled else None

    def url(self) -> str:
        return self.text(4000, pattern=r"[A-Za-z][A-Za-z0-9+.-]*://\S*")

    def _expect(self, kind: type) -> None:
        if self.value is not None and not isinstance(self.value, kind):
            if not self.pointer:
                raise Refused("MALFORMED_REQUEST_JSON", 400)
            self.refuse("INVALID_PARAMETER_SYNTAX")


def json_body(request: Request) -> Field:
    """The request's body. An empty one is an absent value."""
    if not request.body.strip():
        return Field(None)
    if "json" not in request.headers.get("content-type", "").lower():
        raise Refused(None, 415)
    try:
        value = json.loads(
            unzipped(request),
            parse_float=Decimal,
            parse_constant=_reject,
            object_hook=_without_nulls,
        )
        _check_depth(value, _DEEPEST_BODY)
    except (ValueError, ArithmeticError, RecursionError, zlib.error):
        raise Refused("MALFORMED_REQUEST_JSON", 400) from None
    return Field(value)


def unzipped(request: Request) -> bytes:
    if request.headers.get("content-encoding", "").lower() != "gzip":
        return request.body
    return zlib.decompressobj(zlib.MAX_WBITS | 16).decompress(request.body, _LARGEST_UNZIPPED_BODY)


def _without_nulls(members: Json) -> Json:
    return {name: value for name, value in members.items() if value is not None}


def _reject(constant: str) -> NoReturn:
    raise ValueError(constant)


def _check_depth(value: object, left: int) -> None:
    if left == 0:
        raise ValueError("nested too deeply")
    if isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            _check_depth(child, left - 1)
