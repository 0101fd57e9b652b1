"""Identifiers: those drawn from randomness that is handed in, and the ids of runs."""

import os
import string
from datetime import UTC, datetime
from random import Random


def new_run_id(started: datetime) -> str:
    """They sort by their start. The rest is never seeded, so that two runs do not share one."""
    return f"{started.astimezone(UTC):%Y%m%d-%H%M%S}-{os.urandom(3).hex()}"


class Ids:
    def __init__(self, random: Random) -> None:
        self._random = random

    def upper(self, length: int) -> str:
        return self._draw(string.ascii_uppercase + string.digits, length)

    def mixed(self, length: int) -> str:
        return self._draw(string.ascii_letters + string.digits, length)

    def hex(self, length: int) -> str:
        return self._draw("0123456789abcdef", length)

    def _draw(self, alphabet: str, length: int) -> str:
        return "".join(self._random.choices(alphabet, k=length))
