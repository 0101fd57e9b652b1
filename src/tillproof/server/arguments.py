"""What the controls accept. Python calls and control routes are checked by the same types."""

from decimal import Decimal
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, validate_call

from tillproof.core.faults import Effect, Fault, Operation

YEAR_S = 365 * 24 * 3600
MOST_DIGITS = 4000
_WITH_OUTCOMES = (Operation.CAPTURE, Operation.AUTHORIZE, Operation.REFUND)

checked = validate_call(config=ConfigDict(defer_build=True))


def number(written: str) -> Decimal:
    """Of a JSON body. Making 1e999999999 a whole number would stop the twin for hours."""
    if abs((value := Decimal(written)).adjusted()) >= MOST_DIGITS:
        raise ValueError(f"a number can have {MOST_DIGITS} digits at most")
    return value


def _exact(amount: object) -> object:
    if isinstance(amount, float):
        raise ValueError('give money as text or a Decimal, such as "5.00"')
    return amount


def _able_to_strike(fault: Fault) -> Fault:
    if fault.effect is Effect.KILL:
        raise ValueError("the effect kill needs a proof, which runs the shop")
    if fault.outcome and fault.operation not in _WITH_OUTCOMES:
        raise ValueError(f"an outcome is for {', '.join(_WITH_OUTCOMES)}, not {fault.operation}")
    return fault


Amount = Annotated[Decimal, Field(gt=0, lt=10**15, decimal_places=3), BeforeValidator(_exact)]
Email = Annotated[str, Field(pattern=r"^[^@\s]+@[^@\s]+$", max_length=254)]
Seconds = Annotated[float, Field(ge=0, le=10 * YEAR_S, strict=True, allow_inf_nan=False)]
Times = Annotated[int, Field(ge=1, le=20, strict=True)]
Armed = Annotated[Fault, AfterValidator(_able_to_strike)]
