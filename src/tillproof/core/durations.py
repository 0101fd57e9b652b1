"""Lengths of time as people write them: `90s`, `5m`, `1h30m`, `30d`."""

import re
from datetime import UTC, datetime

from tillproof.core.errors import InputError

_UNITS_S = {"w": 604_800, "d": 86_400, "h": 3600, "m": 60, "s": 1}


def parse_duration(given: str, flag: str, least_s: int, most_s: int) -> int:
    compact = given.replace(" ", "")
    if not re.fullmatch(r"([0-9]{1,99}[wdhms])+", compact):
        hint = "Give a whole number and a unit (s, m, h, d or w), like 5m, 1h30m or 30d."
        raise InputError(f"{flag} cannot be {given!r}.", hint)
    seconds = sum(int(n) * _UNITS_S[unit] for n, unit in re.findall(r"(\d+)(\D)", compact))
    if not least_s <= seconds <= most_s:
        message = f"{flag} {given} is too {'short' if seconds < least_s else 'long'}."
        raise InputError(message, f"Give from {written(least_s)} to {written(most_s)}.")
    return seconds


def written(seconds: float) -> str:
    """In its largest unit and the one after that."""
    left = max(int(seconds), 0)
    parts: list[str] = []
    for unit in "dhms":
        count, left = divmod(left, _UNITS_S[unit])
        if count or parts:
            parts.append(f"{count}{unit}" if count else "")
    return "".join(parts[:2]) or "0s"


def moment(at: datetime) -> str:
    return f"{at.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"
