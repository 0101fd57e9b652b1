"""What to say when one of tillproof's extras is not installed."""

from typing import TypeVar

from tillproof.core.errors import TillproofError

_Error = TypeVar("_Error", bound=TillproofError)


def how_to_install(extra: str) -> str:
    return f'In the tillproof checkout, run: pip install ".[{extra}]"'


def missing_extra(kind: type[_Error], needed_by: str, extra: str) -> _Error:
    message = f"{needed_by} needs tillproof's {extra} extra, which is not installed."
    return kind(message, how_to_install(extra))
