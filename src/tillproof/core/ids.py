"""Identifiers drawn from randomness that is handed in."""

import string
from random import Random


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
