"""Every error that is meant for the user.

TillproofError
├── InputError          the command line or the shop file is wrong (exit 2)
│   ├── ShopFileError
│   └── UnknownError    nothing is stored under that name
└── HarnessError        the proof could not tell (exit 3)
    ├── ProcessError    a command died or never became ready
    ├── SandboxError    the provider's sandbox failed unasked
    └── ReaderError     the shop's record could not be read
"""

from collections.abc import Iterable
from difflib import get_close_matches
from enum import IntEnum


class ExitCode(IntEnum):
    OK = 0
    SHOP_AT_FAULT = 1
    BAD_INPUT = 2
    COULD_NOT_TELL = 3


class TillproofError(Exception):
    """A problem with its cause, what to do about it, and any output that shows it."""

    exit_code = ExitCode.COULD_NOT_TELL

    def __init__(self, message: str, hint: str = "", output: str = "") -> None:
        super().__init__(message, hint, output)
        self.message = message
        self.hint = hint
        self.output = output

    def __str__(self) -> str:
        return f"{self.message} {self.hint}".strip()


class InputError(TillproofError):
    exit_code = ExitCode.BAD_INPUT


class ShopFileError(InputError):
    pass


class UnknownError(InputError):
    pass


class HarnessError(TillproofError):
    pass


class ProcessError(HarnessError):
    pass


class ReaderError(HarnessError):
    pass


class SandboxError(HarnessError):
    pass


def from_the_system(error: OSError) -> HarnessError:
    """For a refusal that nothing nearer to its cause has put into words."""
    place = f" {error.filename}" if error.filename else " a request"
    return HarnessError(f"The system refused{place}: {error.strerror or error}.")


def suggest(word: str, choices: Iterable[str], otherwise: str = "") -> str:
    """Names the nearest choice. When none is near, it says `otherwise`, or names them all."""
    by_lower_case = {choice.lower(): choice for choice in choices}
    near = get_close_matches(word.lower(), by_lower_case, n=1, cutoff=0.6)
    near = near or [choice for choice in by_lower_case if word and choice.startswith(word.lower())]
    if near:
        return f"Did you mean {by_lower_case[near[0]]}?"
    return otherwise or f"Choose from: {', '.join(sorted(by_lower_case.values()))}."
