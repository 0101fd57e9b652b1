"""Reads a JSON body field by field, refusing as PayPal does whatever breaks the schema."""

import json
import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NoReturn

from tillproof.core.traffic import Request
from tillproof.providers.paypal.twin.errors import Refused
from tillproof.providers.paypal.twin.state import Json

_DEEPEST_BODY = 32


@dataclass(frozen=True)
class Field:
    """A value with its place in the body. A null counts as absent, as it does at PayPal."""

    value: Any
    pointer: str = ""

    def __getitem__(self, name: str) -> "Field":
        return Field(self.members().get(name), f"{self.pointer}/{name}")

    def __bool__(self) -> bool:
        return self.value is not None

    def refuse(self, issue: str, status: int = 400, *, bad_amount: bool = False) -> NoReturn:
        echo = None if isinstance(self.value, dict | list) else self.value
        raise Refused(issue, status, self.pointer or "/", echo, bad_amount=bad_amount)

    def required(self) -> "Field":
        if not self:
            self.refuse("MISSING_REQUIRED_PARAMETER")
        return self

    def members(self, *, without: tuple[str, ...] = ()) -> Json:
        if self and not isinstance(self.value, dict):
            self.refuse("INVALID_PARAMETER_SYNTAX")
        pairs = (self.value or {}).items()
        return {name: value for name, value in pairs if value is not None and name not in without}

    def items(self, *, least: int = 0, most: int = 10_000) -> list["Field"]:
        if self and not isinstance(self.value, list):
            self.refuse("INVALID_PARAMETER_SYNTAX")
        values = self.value or []
        if not least <= len(values) <= most:
            self.refuse("INVALID_ARRAY_MAX_ITEMS" if values else "INVALID_ARRAY_MIN_ITEMS")
        return [Field(value, f"{self.pointer}/{n}").required() for n, value in enumerate(values)]

    def text(self, longest: int, *, shortest: int = 1, pattern: str | None = None) -> str:
        """The value as text. PayPal takes a number wherever it takes a string."""
        if isinstance(self.required().value, dict | list | bool):
            self.refuse("INVALID_PARAMETER_SYNTAX")
        text = str(self.value)
        if not shortest <= len(text) <= longest:
            self.refuse("INVALID_STRING_LENGTH")
        if pattern and not re.fullmatch(pattern, text):
            self.refuse("INVALID_PARAMETER_SYNTAX")
        return text

    def optional_text(self, longest: int, *, shortest: int = 1) -> str | None:
        return self.text(longest, shortest=shortest) if self else None

    def one_of(self, *choices: str) -> str:
        if self.required().value not in choices:
            self.refuse("INVALID_PARAMETER_VALUE")
        return str(self.value)

    def url(self) -> str | None:
        return self.text(4000, pattern=r"[A-Za-z][A-Za-z0-9+.-]*://\S+") if self else None


def json_body(request: Request) -> Field:
    """The request's body. An empty one is an absent value."""
    content_type = request.headers.get("content-type")
    if content_type is None or (request.body and "json" not in content_type.lower()):
        raise Refused(None, 415)
    if not request.body.strip():
        return Field(None)
    try:
        value = json.loads(request.body, parse_float=Decimal, parse_constant=_reject)
        _check_depth(value, _DEEPEST_BODY)
    except (ValueError, ArithmeticError, RecursionError):
        raise Refused("MALFORMED_REQUEST_JSON", 400) from None
    return Field(value)


def _reject(constant: str) -> NoReturn:
    raise ValueError(constant)


def _check_depth(value: object, left: int) -> None:
    if left == 0:
        raise ValueError("nested too deeply")
    if isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            _check_depth(child, left - 1)
