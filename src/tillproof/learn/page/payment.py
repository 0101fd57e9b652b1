"""Finds the means of payment on a page, and the button that would place the order."""

import re

from tillproof.learn.hosts import provider_of
from tillproof.learn.page import words
from tillproof.learn.page.fields import kind_of
from tillproof.learn.page.view import Control, View
from tillproof.learn.page.words import Words, spoken
from tillproof.learn.path import Means

_FRAME_NAMES: tuple[Means, ...] = ("stripe", "braintree", "adyen", "paypal")
_CARD_FRAME = Words(r"card|payment|karte\w*|carte bancaire|tarjeta|cvc|cvv")
# A provider's frame may also hold an advertisement, or only watch for fraud.
_IDLE_FRAME = re.compile(r"(?i)messag|presentment|controller|metrics|m-outer|captcha|prerender")
_METHOD_MARK = Words(r"pay(?:ment)? ?(?:method|option|type|mean|id|gateway)s?|^payment\b|gateway")
_ADDRESS_MARK = Words(r"address|adresse|same|billing")


def means_of(control: Control, view: View) -> Means | None:
    if control.role == "frame":
        return _means_in_frame(control)
    if kind_of(control) == "card":
        return "card-fields"
    if is_method(control, view):
        return "methods"
    return "provider-button" if is_provider_button(control) else None


def means_on(view: View) -> dict[Means, list[Control]]:
    """What a buyer could pay with, as the page stands."""
    found: dict[Means, list[Control]] = {}
    for control in view.content:
        if not control.disabled and (means := means_of(control, view)):
            found.setdefault(means, []).append(control)
    return found


def shows_how_to_pay(view: View) -> bool:
    return any(not is_express(c, view) for found in means_on(view).values() for c in found)


def is_express(control: Control, view: View) -> bool:
    """A wallet's button may stand on any page, and says nothing about the page's own buttons."""
    means = means_of(control, view)
    is_wallet = re.search(r"(?i)express|button|wallet|payment-request", control.href + control.name)
    return means in ("provider-button", "paypal") or (control.role == "frame" and bool(is_wallet))


def is_method(control: Control, view: View) -> bool:
    if control.role == "select":
        offered = [spoken(option.label) for option in control.options if option.value]
        is_named = words.PAYMENT(control.words) or _METHOD_MARK(spoken(control.key, is_code=True))
        is_plain = kind_of(control) in ("", "other")
        return is_plain and bool(offered) and (is_named or words.WAYS_TO_PAY(*offered))
    if control.role != "radio":
        return False
    choices = [c for c in view.controls if c.role == "radio" and c.key == control.key]
    labels = [choice.words for choice in choices]
    key = spoken(control.key, is_code=True)
    if words.WALLETS(*labels) or words.WAYS_TO_PAY(*labels):
        return True
    if _ADDRESS_MARK(key) or words.DELIVERY(key) or words.GUEST(*labels):
        return False
    heading = spoken(control.heading)
    is_headed = words.PAYMENT(heading) and not words.DELIVERY(*labels)
    return is_headed or words.PAYMENT(key) or _METHOD_MARK(spoken(control.around, is_code=True))


def is_provider_button(control: Control) -> bool:
    if not control.is_pressable or len(control.words.split()) > 7:
        return False
    if control.role == "link":
        leads_to_pay = words.ORDER(control.words) or words.CHECKOUT(control.words)
        return leads_to_pay and words.WALLETS(control.words) and not provider_of(control.href)
    says_nothing_else = not control.words and words.WALLETS(control.marked)
    return says_nothing_else or (words.WALLETS(control.words) and "what" not in control.words)


def says_order(control: Control) -> bool:
    """Whether its words can mean that the order is placed."""
    said = control.words
    may_mean_it = words.ORDER_OR_CHECKOUT(said) or words.BUY(said)
    return words.ORDER(said) or (may_mean_it and not words.GUEST(said))


def order_buttons(view: View) -> list[Control]:
    """What may place the order, likeliest first. A page that has none may still yield guesses."""
    paying_forms = {c.form for found in means_on(view).values() for c in found} - {-1}

    def rank(control: Control) -> int | None:
        said = control.words
        if control.role == "frame":
            return 3 if means_of(control, view) and is_express(control, view) else None
        if not control.is_pressable or control.is_title or len(said.split()) > 10:
            return None
        is_aside = words.ASIDE(said) or words.ADD(said) or words.REMOVE(said) or words.UPDATE(said)
        if is_aside or words.LOG_IN(said) or words.GUEST(said) or words.COOKIES(said):
            return None
        is_own = control.role == "button" and not is_provider_button(control)
        if is_own and (says_order(control) or words.ORDER_MARK(control.marked)):
            return 1 if words.BUY(said) and control.form not in paying_forms else 0
        if is_own and control.submits and control.form in paying_forms:
            return 1 if words.ONWARD(said) else 4
        if is_provider_button(control):
            return 2
        if says_order(control):
            return 5
        onward = words.ONWARD(said) or words.NEXT_STEP(said) or words.CHECKOUT(said)
        return (5 if is_own else 6) if onward else None

    # Of equals the last wins, as a checkout ends at the foot of its page.
    ranked = [(place, c) for c in reversed(view.content) if (place := rank(c)) is not None]
    return [control for _, control in sorted(ranked, key=lambda pair: pair[0])]


def _means_in_frame(frame: Control) -> Means | None:
    described = f"{frame.href.partition('?')[0].partition('#')[0]} {frame.name} {frame.marks}"
    if _IDLE_FRAME.search(described):
        return None
    named = next((name for name in _FRAME_NAMES if name in described.lower()), None)
    is_for_cards = _CARD_FRAME(frame.words, frame.marked)
    return provider_of(frame.href) or named or ("card-fields" if is_for_cards else None)
