"""The kinds of value in a shop file, as leniently as they can be read without guessing.

A validator raises ValueError(message, hint), with the offending key as a third argument where
that is not the value's own.
"""

import re
from decimal import Decimal
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from tillproof.browser.steps import check_locator
from tillproof.core.errors import suggest
from tillproof.shop.extraction import check_expression
from tillproof.shop.templates import as_text

MOST_OF_ONE = 1_000_000_000
HIGHEST_TAX_PERCENT = 1000
LONGEST_WAIT_S = 86_400

_Item = TypeVar("_Item")
_AT_THE_TOP = "Move this line above the first [table]."


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    @classmethod
    def key_names(cls) -> list[str]:
        return [field.alias or name for name, field in cls.model_fields.items()]

    @model_validator(mode="before")
    @classmethod
    def _known_keys_only(cls, table: Any) -> Any:
        if isinstance(table, dict) and cls.model_config.get("extra") != "allow":
            for key in table:
                if key not in cls.key_names():
                    hint = _AT_THE_TOP if key == "scenarios" else suggest(key, cls.key_names())
                    raise ValueError("There is no such key.", hint, key)
        return table


def exactly_one(section: Section, names: tuple[str, ...]) -> None:
    given = [name for name in names if getattr(section, name) is not None]
    if len(given) != 1:
        found = f"It has {' and '.join(given)}." if given else "It has none."
        raise ValueError(f"This needs exactly one of {', '.join(names)}.", found)


def _text(value: object) -> object:
    return as_text(value) if isinstance(value, bool | int | Decimal) else value


def _listed(value: object) -> object:
    return value if isinstance(value, list) else [value]


def _amount(value: object) -> Decimal:
    text = as_text(value).strip()
    if not re.fullmatch(r"[0-9]{1,12}(\.[0-9]{1,6})?", text):
        raise ValueError(
            f"{text[:200]!r} is not an amount.",
            'Write digits with a point, and no sign, symbol or grouping, as in "1299.50".',
        )
    return Decimal(text)


def _currency(value: str) -> str:
    if not re.fullmatch(r"[A-Za-z]{3}", value.strip()):
        raise ValueError(f"{value!r} is not a currency.", 'Write a three-letter code, like "EUR".')
    return value.strip().upper()


def _command(value: object) -> str | tuple[str, ...]:
    if isinstance(value, str) and value.strip():
        return value
    if isinstance(value, list) and value and all(isinstance(_text(w), str) for w in value):
        return tuple(map(as_text, value))
    raise ValueError("This is not a command.", "Write a shell line, or a list of words.")


def _expression(value: str) -> str:
    check_expression(value)
    return value


def _locator(value: str) -> str:
    check_locator(value)
    return value


Text = Annotated[str, BeforeValidator(_text)]
Listed = Annotated[tuple[_Item, ...], BeforeValidator(_listed)]
Amount = Annotated[Decimal, BeforeValidator(_amount)]
TaxPercent = Annotated[Amount, Field(le=HIGHEST_TAX_PERCENT)]
Quantity = Annotated[int, Field(gt=0, le=MOST_OF_ONE)]
# A row's status is stripped, so one that is listed with a stray space could never match.
Status = Annotated[Text, AfterValidator(str.strip)]
Currency = Annotated[str, AfterValidator(_currency)]
Command = Annotated[str | tuple[str, ...], BeforeValidator(_command)]
Expression = Annotated[str, AfterValidator(_expression)]
Locators = Annotated[Listed[Annotated[str, AfterValidator(_locator)]], Field(min_length=1)]
Seconds = Annotated[float, Field(ge=0, le=LONGEST_WAIT_S)]
Timeout = Annotated[float, Field(gt=0, le=LONGEST_WAIT_S)]
Port = Annotated[int, Field(ge=1, le=65535)]
