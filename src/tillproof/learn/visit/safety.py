"""Decides whether a gesture could place an order. Every gesture passes here, whoever chose it."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from urllib.parse import urlsplit

from tillproof.learn.hosts import words_of
from tillproof.learn.page import payment, words
from tillproof.learn.page.fields import PERSONAL, POSTAL, kind_in, kind_of
from tillproof.learn.page.totals import names_a_sum, prices_in
from tillproof.learn.page.view import Control, View
from tillproof.learn.page.words import spoken

_HARMLESS_KEYS = ("Tab", "Escape", "ArrowUp", "ArrowDown", "End", "Home")
_PAYING_ADDRESS = re.compile(r"(?i)paypal|stripe|/pay\b|checkout.session|/orders?/?$|charge")
_HANDS_OVER = re.compile(
    r"(?i)paypal|stripe|checkout.session|/(?:pay|orders?|done|finish|complete)/?$"
)
_UNSURE = "it may place the order"


class Leeway(Enum):
    """What the requests that follow a gesture may do."""

    SEALED = auto()
    """Nothing is written, and the page stays."""
    IN_PLACE = auto()
    """Scripts may write, but no form is sent."""
    USUAL = auto()
    ADDRESS = auto()
    """An address form is sent, whatever its own address looks like."""


@dataclass(frozen=True)
class Refusal:
    reason: str


def judge(verb: str, value: str, control: Control, view: View, *, known: bool) -> Leeway | Refusal:
    """`known` is whether the shop has been told who the buyer is."""
    if verb == "press" and value not in _HARMLESS_KEYS:
        return Refusal(f"the key {value} may send a form")
    if control.role == "frame":
        return Refusal("what a frame does with a click cannot be seen")
    if control.is_pressable:
        return _judge_press(control, view, known=known)
    if kind_of(control) == "card":
        return Refusal("it takes a card's details")
    if control.role in ("radio", "checkbox", "option") and words.ORDER(control.words):
        return Leeway.SEALED
    is_tick = control.role == "checkbox" and not words.REMOVE(control.words, control.marked)
    if payment.is_method(control, view) or (is_tick and known and is_terms(control)):
        return Leeway.SEALED
    may_end_here = _pay_controls(view) or _has_order_button(view) or (known and _is_review(view))
    return Leeway.IN_PLACE if may_end_here else Leeway.USUAL


def may_press(control: Control, view: View, *, known: bool) -> bool:
    return not isinstance(judge("click", "", control, view, known=known), Refusal)


def tells_who_buys(field: Control) -> bool:
    """A field that cannot be read may well do so."""
    return kind_of(field) not in ("quantity", "search", "coupon") and field.type != "number"


def is_terms(control: Control) -> bool:
    return control.role == "checkbox" and words.TERMS(control.words, control.marked)


def is_address_form(fields: list[Control]) -> bool:
    kinds = {kind_of(field) for field in fields}
    return len(kinds & POSTAL) >= 2 and ("address" in kinds or bool(kinds & PERSONAL))


def dismisses(control: Control) -> bool:
    said = control.words
    if not control.overlay or not control.is_pressable or len(said.split()) > 7:
        return False
    is_cross = not said and (bool(control.name) or words.CLOSE(control.marked))
    return is_cross or words.ACCEPT(said) or words.CLOSE(said) or words.SKIP(said)


def is_about_cookies(control: Control) -> bool:
    return words.COOKIES(spoken(control.overlay))


def shows_a_placed_order(view: View) -> bool:
    lines = [*(text for _, text in view.headings[:3]), *view.text.strip().split("\n")[:5]]
    if not words.PLACED(*map(spoken, lines)):
        return False
    # A page that still asks for the order is only telling what will happen to it.
    return not (_pay_controls(view) or _has_order_button(view) or is_address_form(view.content))


def _judge_press(control: Control, view: View, *, known: bool) -> Leeway | Refusal:
    said, fields = control.words, view.fields_of(control)
    is_link = control.role == "link"
    known = known or (control.submits and any(kind_of(field) in PERSONAL for field in fields))
    leads_to_checkout = is_link and not known and words.CHECKOUT(said)
    if payment.is_provider_button(control):
        return Refusal("it starts a payment")
    if words.ORDER(said) and not leads_to_checkout:
        return Refusal("its words say that it places the order")
    if control.submits and any(c.form == control.form for c in _pay_controls(view, hidden=True)):
        return Refusal("it sends a form that holds the means of payment")
    if known and payment.says_order(control):
        return Refusal(_UNSURE)
    if dismisses(control):
        if is_about_cookies(control):
            return Leeway.IN_PLACE if known else Leeway.USUAL
        return Leeway.SEALED if known else Leeway.USUAL
    if _only_changes_the_basket(control):
        return Leeway.USUAL
    place = view.controls.index(control)
    if any(view.controls.index(c) < place or c in fields for c in _pay_controls(view)):
        return Refusal("it follows the means of payment")
    if words.ORDER_MARK(control.marked) and not is_address_form(fields):
        return Refusal(_UNSURE)
    if not known:
        return _judge_for_a_stranger(control, view)
    if is_address_form(fields) and not is_link:
        beside = (c for c in view.content if 0 <= c.form == control.form)
        if any(payment.means_of(c, view) for c in beside) and not words.NEXT_STEP(said):
            return Refusal("its form holds the means of payment")
        if _may_hide_a_payment_choice(control, view, fields):
            return Refusal(_UNSURE)
        return Leeway.IN_PLACE if _pay_controls(view) and not control.submits else Leeway.ADDRESS
    return Leeway.USUAL if _leads_to_another_step(control, view, fields) else Refusal(_UNSURE)


def _judge_for_a_stranger(control: Control, view: View) -> Leeway | Refusal:
    if control.role == "link":
        return Leeway.USUAL
    if control.posts and _PAYING_ADDRESS.search(urlsplit(control.action).path):
        return Refusal("its form starts a payment")
    is_plain = words.CHECKOUT(control.words) or words.GUEST(control.words)
    if not is_plain and names_a_sum(view.text) and _is_review(view, control, by_terms=False):
        return Refusal(_UNSURE)
    return Leeway.USUAL


def _leads_to_another_step(control: Control, view: View, fields: list[Control]) -> bool:
    """Whether there is good reason to think that the order is placed only later."""
    said, kinds = control.words, {kind_of(field) for field in fields}
    is_login = "password" in kinds and bool(kinds & {"email", "username"})
    is_gate = is_login or words.GUEST(said, *(field.words for field in fields))
    if is_gate or (control.role == "link" and (words.LOG_IN(said) or words.SIGN_UP(said))):
        return not _is_review(view, control, by_terms=False)
    asks_who = bool(kinds & PERSONAL) and words.NEXT_STEP(said)  # Then the box is about privacy.
    if _is_review(view, control, by_terms=not asks_who) or _has_order_button(view, before=control):
        return False
    if words.THIS_ADDRESS(said) or words.SKIP(said) or words.EARLY_STEP(said):
        return True
    names_a_step = words.NEXT_STEP(said)
    if words.FINAL(said) and not names_a_step:
        return False
    is_understood = names_a_step or words.ONWARD(said) or words.CHECKOUT(said)
    # An order is placed beside its sum, which need not be called a total.
    shows_a_sum = names_a_sum(view.text) if is_understood else bool(prices_in(view.text))
    if control.role == "link":
        leads_in = words.CHECKOUT(said) and not words.ONWARD(said)
        return names_a_step or leads_in or _is_basket(view) or not shows_a_sum
    if control.posts and _HANDS_OVER.search(urlsplit(control.action).path):
        return False
    if _is_delivery_step(control, view, fields):
        settles_it = words.PAID_LATER(view.words) or words.PAYMENT(spoken(view.main_heading))
        return names_a_step or _lists_a_payment_step(view) or not settles_it
    if kinds & PERSONAL - {"password"}:  # The first half of an address form.
        return names_a_step or words.ONWARD(said) or not shows_a_sum
    if names_a_step and (_lists_a_payment_step(view) or not shows_a_sum):
        return True
    offers_more = any(c.is_pressable and words.ADD(c.words) for c in view.content)
    return not prices_in(view.text) or (offers_more and not shows_a_sum)


def _is_delivery_step(control: Control, view: View, fields: list[Control]) -> bool:
    named: tuple[str, ...] = (
        spoken(view.main_heading),
        spoken(control.heading),
        words_of(view.url),
    )
    if words.NEXT_STEP(control.words):  # Then any heading about the way of shipping will do.
        headings = (spoken(text) for _, text in view.headings)
        named += tuple(said for said in headings if not kind_in(said))
    return any(map(_is_delivery_choice, fields)) or words.DELIVERY(*named)


def _may_hide_a_payment_choice(control: Control, view: View, fields: list[Control]) -> bool:
    """Radios that cannot be read may be the means of payment, in words that we do not know."""
    radios = (f for f in fields if f.role == "radio" and not _is_delivery_choice(f))
    unread = [f for f in radios if not words.ABOUT_THE_BUYER(f.words, spoken(f.key, is_code=True))]
    if not unread or not prices_in(view.text) or words.NEXT_STEP(control.words):
        return False
    return not words.ONWARD(control.words) or any(map(is_terms, fields))


def _only_changes_the_basket(control: Control) -> bool:
    said = control.words
    if words.ONWARD(said) or words.CHECKOUT(said):
        return False
    told = said if len(said) > 1 else f"{control.marked} {spoken(control.href, is_code=True)}"
    return words.ADD(said) or words.REMOVE(told) or words.UPDATE(told)


def _pay_controls(view: View, *, hidden: bool = False) -> list[Control]:
    controls = view.controls if hidden else view.content
    return [c for c in controls if payment.means_of(c, view) and not payment.is_express(c, view)]


def _has_order_button(view: View, before: Control | None = None) -> bool:
    controls = view.controls[: view.controls.index(before)] if before else view.controls
    buttons = (c for c in controls if c.role == "button" and c.shown and not c.furniture)
    return any(words.ORDER(c.words) and not payment.is_provider_button(c) for c in buttons)


def _is_review(view: View, control: Control | None = None, *, by_terms: bool = True) -> bool:
    first = view.main_heading or next((text for _, text in view.headings), "")
    headings = (first, view.title, control.heading if control else "")
    has_terms = by_terms and any(is_terms(c) for c in view.content) and not _is_basket(view)
    return has_terms or words.REVIEW(*map(spoken, headings)) or words.BINDING(view.words)


def _is_basket(view: View) -> bool:
    return words.BASKET(spoken(view.main_heading))


def _is_delivery_choice(field: Control) -> bool:
    described = (spoken(field.key, is_code=True), field.words, spoken(field.heading))
    return field.role in ("radio", "select") and words.DELIVERY(*described)


def _lists_a_payment_step(view: View) -> bool:
    return any(len(step.split()) <= 4 and words.PAYMENT(spoken(step)) for step in view.steps)
