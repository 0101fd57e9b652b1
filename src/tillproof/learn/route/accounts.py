"""Recognises the gate at which a shop asks a buyer to log in, sign up or go on as a guest."""

from urllib.parse import urlsplit

from tillproof.learn.page import words
from tillproof.learn.page.fields import PERSONAL, POSTAL, kind_of
from tillproof.learn.page.view import Control, View
from tillproof.learn.page.words import spoken
from tillproof.learn.visit.setback import Setback

_CREDENTIALS = {"email", "password", "username"}


class NeedsAnAccount(Setback):
    def __init__(self) -> None:
        super().__init__(
            "missing-control",
            "The shop lets nobody check out without an account.",
            "Give one with --email and --password-env.",
        )


def is_a_gate(view: View) -> bool:
    if asks_for_a_password(view.content):
        return True
    ways_in = (c for c in view.content if c.is_pressable and words.LOG_IN(c.words))
    return not any(c.is_field for c in view.content) and any(ways_in)


def is_login(fields: list[Control]) -> bool:
    kinds = [kind_of(field) for field in fields]
    asks_more = set(kinds) & (POSTAL | PERSONAL) - _CREDENTIALS
    return kinds.count("password") == 1 and not asks_more and not admits_guests(fields)


def asks_for_a_password(controls: list[Control]) -> bool:
    return any(kind_of(control) == "password" for control in controls)


def admits_guests(controls: list[Control]) -> bool:
    return any(map(is_for_guests, controls))


def is_for_guests(control: Control) -> bool:
    if control.role in ("radio", "checkbox"):
        return words.GUEST(control.words, spoken(control.value))
    return control.is_pressable and words.GUEST(control.words)


def signs_up(control: Control) -> bool:
    if words.SIGN_UP(control.words, spoken(urlsplit(control.href).path)):
        return True
    return words.ONWARD(control.words) and words.SIGN_UP(spoken(control.heading))
