"""What a machine has of the things that tillproof uses."""

from typing import Literal

from tillproof.core.errors import ExitCode
from tillproof.core.record import Record


class Part(Record):
    name: str
    state: Literal["ok", "absent", "broken"]
    """`absent` rules out some features. `broken` stands in the way of what was asked for."""
    detail: str = ""
    remedy: str = ""


class Checkup(Record):
    format: Literal[1] = 1
    parts: tuple[Part, ...]

    def exit_code(self) -> ExitCode:
        is_broken = any(part.state == "broken" for part in self.parts)
        return ExitCode.COULD_NOT_TELL if is_broken else ExitCode.OK
