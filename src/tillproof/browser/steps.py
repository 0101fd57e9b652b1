"""What a browser step is, and how its locators are written."""

from dataclasses import dataclass

from tillproof.core.errors import suggest

VERBS = ("click", "fill", "select", "check", "press", "wait_for")
VERBS_WITH_A_VALUE = ("fill", "select", "press")
_KINDS = ("role", "label", "text", "placeholder", "testid", "css")


@dataclass(frozen=True)
class Gesture:
    verb: str
    locators: tuple[str, ...]
    """Tried in order, in every frame. The first that finds something visible is used."""
    value: str = ""


def check_locator(locator: str) -> None:
    """Raises ValueError(message, hint) for one that has no known kind or nothing to look for."""
    kind, _, argument = locator.partition(":")
    if kind not in _KINDS or not argument.strip():
        hint = suggest(f"{kind}:", (f"{known}:" for known in _KINDS))
        raise ValueError(f"{locator!r} is not a locator.", hint)
