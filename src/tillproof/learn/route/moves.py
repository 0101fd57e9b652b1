"""Ranks the controls that may lead on through a checkout, and picks the fields for each."""

from dataclasses import dataclass
from enum import IntEnum, auto

from tillproof.learn.hosts import without_session
from tillproof.learn.page import payment, words
from tillproof.learn.page.fields import kind_of
from tillproof.learn.page.view import Control, View
from tillproof.learn.page.words import spoken
from tillproof.learn.route import accounts
from tillproof.learn.visit import safety

_LONGEST_NAME = 9


class Rank(IntEnum):
    GUEST = auto()
    LOG_IN = auto()
    CHECKOUT = auto()
    ONWARD_WITH_FIELDS = auto()
    ONWARD_BUTTON = auto()
    ONWARD_LINK = auto()
    HINTED = auto()
    THE_FORMS_OWN = auto()
    TO_AN_ACCOUNT = auto()


@dataclass(frozen=True)
class Standing:
    """How far a walk has come, and what it may do at a gate."""

    has_begun: bool
    is_known: bool
    logs_in: bool
    signs_up: bool


def rank_of(
    control: Control, view: View, standing: Standing, *, was_used: bool = False
) -> Rank | None:
    """`was_used` is whether the path that is being healed pressed it."""
    said = control.words
    if not _may_lead_anywhere(control, view):
        return None
    if words.GUEST(said):
        return Rank.GUEST
    if words.ASIDE(said) or words.ADD(said) or words.UPDATE(said) or words.REMOVE(said):
        return None
    fields = view.fields_of(control) if control.role == "button" else []
    is_address, is_login = safety.is_address_form(fields), accounts.is_login(fields)
    if not is_address and not accounts.admits_guests(fields):
        if words.LOG_IN(said) or (is_login and control.submits):
            rank = Rank.LOG_IN if is_login else Rank.TO_AN_ACCOUNT
            return rank if standing.logs_in and accounts.is_a_gate(view) else None
        if accounts.signs_up(control):
            return Rank.TO_AN_ACCOUNT if standing.signs_up and accounts.is_a_gate(view) else None
    leads_in = words.CHECKOUT(said) or words.ORDER_OR_CHECKOUT(said) or words.BUY(said)
    if leads_in and not standing.is_known:
        # Within the checkout, such a word is mostly a step's title.
        return Rank.HINTED if standing.has_begun and not control.submits else Rank.CHECKOUT
    if payment.shows_how_to_pay(view) and not is_address:
        return None
    is_onward = words.ONWARD(said) or words.NEXT_STEP(said) or words.THIS_ADDRESS(said)
    if is_onward or leads_in or (not said and words.ONWARD_MARK(control.marked)):
        if fields:
            return Rank.ONWARD_WITH_FIELDS
        return Rank.ONWARD_BUTTON if control.role == "button" else Rank.ONWARD_LINK
    if words.SKIP(said) or was_used:
        return Rank.HINTED
    sends_its_form = control.submits or accounts.signs_up(control)
    is_wanted = is_address or accounts.admits_guests(fields)
    return Rank.THE_FORMS_OWN if sends_its_form and is_wanted else None


def asked_on(view: View) -> list[Control]:
    """The fields that are filled before any button is chosen."""
    has_a_guest_button = any(c.is_pressable and accounts.is_for_guests(c) for c in view.content)

    def is_asked(field: Control) -> bool:
        beside = view.fields_of(field)
        buttons = [c for c in view.content if c.role == "button" and c.group == field.group]
        is_aside = bool(buttons) and all(words.ASIDE(button.words) for button in buttons)
        if (is_aside and not safety.is_address_form(beside)) or accounts.is_login(beside):
            return False
        if has_a_guest_button and accounts.asks_for_a_password(beside):
            return False
        return field.role != "checkbox" or accounts.is_for_guests(field)

    return [field for field in view.content if field.is_field and is_asked(field)]


def asked_by(button: Control, view: View) -> list[Control]:
    fields = view.fields_of(button) if button.role == "button" else []
    if accounts.admits_guests([button, *fields]):
        return [field for field in fields if kind_of(field) != "password"]
    is_beside_a_login = accounts.is_login(fields) and not words.LOG_IN(button.words)
    return [] if is_beside_a_login and not button.submits else fields


def is_only_a_basket(view: View, standing: Standing) -> bool:
    """Whether its fields can only be for an estimate of shipping, or a coupon."""
    if standing.is_known or any(kind_of(field) == "address" for field in view.content):
        return False
    if any(rank_of(control, view, standing) is Rank.CHECKOUT for control in view.content):
        return True
    asks_who = any(kind_of(field) == "email" for field in view.content)
    return words.BASKET(spoken(view.main_heading)) and not asks_who


def _may_lead_anywhere(control: Control, view: View) -> bool:
    if not control.is_pressable or len(control.words.split()) > _LONGEST_NAME:
        return False
    leads_here = control.role == "link" and without_session(control.href) == without_session(
        view.url
    )
    is_the_open_tab = control.checked or "active" in control.marks.split()
    return not (
        leads_here
        or is_the_open_tab
        or (control.is_title and control.role == "button")
        or safety.is_about_cookies(control)
    )
