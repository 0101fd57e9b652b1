"""What a planner or an assistant proposes. It holds no prices."""

import json
from collections.abc import Iterable, Mapping
from typing import Annotated, Any

from pydantic import AfterValidator, ConfigDict, Field, ValidationError

from tillproof.core.errors import InputError
from tillproof.core.record import Record
from tillproof.desk.catalogue.words import printable

MOST_LINES = 100
MOST_OF_ONE = 100_000
MOST_REMARKS = 100
LONGEST_TEXT = 1_000

_MOST_OBJECTIONS = 20
_LONGEST_JSON = 500_000


class PlanRefused(InputError):
    def __init__(self, objections: Iterable[str]) -> None:
        self.objections = list(dict.fromkeys(objections))[:_MOST_OBJECTIONS]
        super().__init__(f"The plan was refused. {' '.join(self.objections)}")


def shortened(text: str, *, length: int = LONGEST_TEXT) -> str:
    text = printable(text[: 4 * length])
    return text if len(text) <= length else text[: length - 1] + "…"


def _without_blanks(texts: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(filter(None, texts))


_Text = Annotated[str, Field(strict=True), AfterValidator(shortened)]
_Remarks = Annotated[
    tuple[_Text, ...], Field(max_length=MOST_REMARKS), AfterValidator(_without_blanks)
]


class PlanLine(Record):
    model_config = ConfigDict(extra="forbid")

    sku: _Text
    quantity: int = Field(strict=True)
    """How many of the catalogue's unit: 2 of a box of 50 is two boxes."""
    reason: _Text | None = None


class Plan(Record):
    """A plan with questions yields no quote."""

    model_config = ConfigDict(extra="forbid")

    lines: tuple[PlanLine, ...] = Field(default=(), max_length=MOST_LINES)
    assumptions: _Remarks = ()
    questions: _Remarks = ()


def parse_plan(data: object) -> Plan:
    """Takes untrusted JSON, as text or already loaded. Nothing unknown is trimmed away."""
    if isinstance(data, str | bytes):
        data = _loaded(data)
    try:
        return Plan.model_validate(data)
    except ValidationError as error:
        raise PlanRefused(map(_objection, error.errors())) from None


def _loaded(text: str | bytes) -> object:
    if len(text) > _LONGEST_JSON:
        raise PlanRefused([f"The plan is longer than {_LONGEST_JSON:,} characters."])
    try:
        return json.loads(text, object_pairs_hook=_each_key_once)
    except (ValueError, RecursionError):
        raise PlanRefused(["The plan is not valid JSON."]) from None


def _each_key_once(pairs: list[tuple[str, object]]) -> dict[str, object]:
    if len(fields := dict(pairs)) < len(pairs):
        raise PlanRefused(["The plan gives a field twice."])
    return fields


def _objection(error: Mapping[str, Any]) -> str:
    place, kind = error["loc"], error["type"]
    in_line = len(place) > 1 and place[0] == "lines"
    where = f"Line {place[1] + 1}" if in_line else "The plan"
    names = [part for part in place[2 if in_line else 0 :] if isinstance(part, str)]
    name = shortened(names[-1], length=40) if names else ""
    fields = "sku, quantity and reason" if in_line else "lines, assumptions and questions"
    if kind in ("extra_forbidden", "invalid_key"):
        return f"{where} has the field {name!r}. It may have {fields}; the catalogue sets prices."
    if not name:
        return f"{where} must be an object with {fields}."
    if kind == "missing":
        return f"{where} has no {name}."
    if kind == "too_long":
        return f"{where} has more than {error['ctx']['max_length']} {name}."
    expected = {"quantity": "a whole number", "sku": "text", "reason": "text", "lines": "a list"}
    return f"{where}: {name} must be {expected.get(name, 'a list of texts')}."
