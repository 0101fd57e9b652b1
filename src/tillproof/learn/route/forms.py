"""Fills in what a checkout page asks of the buyer."""

import re
from collections.abc import Callable

from tillproof.learn.page import payment, words
from tillproof.learn.page.fields import POSTAL, kind_of, street_and_number
from tillproof.learn.page.view import Control, Option, View
from tillproof.learn.page.words import spoken
from tillproof.learn.path import Buyer, literal
from tillproof.learn.route.accounts import is_for_guests
from tillproof.learn.route.places import COUNTRY_NAMES, PLACES, STATE_NAMES, home_of, living_in
from tillproof.learn.route.trail import Trail
from tillproof.learn.visit import safety

_MOST_ROUNDS = 25
_NEVER_FILLED = ("coupon", "card", "search", "newsletter", "quantity")
_OWN = ("email", "first_name", "last_name", "address", "city", "state", "postcode", "phone")
_REGION_NAMES = """([codes, language]) => Object.fromEntries(codes.map(code => [code,
  [language, "en", "de", "fr", "es"].flatMap(tongue => {
    try { return [new Intl.DisplayNames([tongue], { type: "region" }).of(code)]; }
    catch { return []; }
  })]))"""
Choose = Callable[[View], list[Control]]


class Forms:
    def __init__(self, trail: Trail, buyer: Buyer) -> None:
        self._trail = trail
        self.buyer = buyer
        self._country_names: dict[str, list[str]] = {}

    def fill(self, view: View, choose: Choose, *, insist: bool = False) -> View:
        """Fills the fields that `choose` picks, and those that appear meanwhile.

        `insist` is for a form that was turned down: it fills what did not seem needed, too.
        """
        done: set[object] = set()
        for _ in range(_MOST_ROUNDS):
            fields = list(filter(_is_open, choose(view)))
            waiting = [field for field in fields if _identity(field) not in done]
            if not waiting:
                break
            self._settle_on_a_country(fields, view)
            used = self._trail.used_before(view, "fill", "select", "check", "click")
            # These decide which other fields there are, so they come first.
            waiting.sort(key=lambda f: not (is_for_guests(f) or kind_of(f) == "country"))
            acted = False
            for field in waiting:
                if acted and field.role != "textbox":
                    break  # What was typed may change the choices.
                done.add(_identity(field))
                remembered = self._trail.memory.value_for(field, used)
                if field.role in ("radio", "checkbox"):
                    made = self._tick(
                        field, fields, view, was_used=field.handle in used, insist=insist
                    )
                elif field.role == "textbox":
                    made = self._type(field, fields, remembered, insist=insist)
                else:
                    made = self._choose(field, remembered, insist=insist)
                acted |= made
                if made and field.role != "textbox":
                    break
            if not acted:
                break
            self._trail.stepper.finish_typing()
            view = self._trail.look()
        return view

    def _settle_on_a_country(self, fields: list[Control], view: View) -> None:
        if not any(kind_of(field) in (*POSTAL, "phone") for field in fields):
            return
        codes = [*PLACES, *([self.buyer.country.upper()] if len(self.buyer.country) == 2 else [])]
        if not self._country_names:
            named = self._trail.tab.page.evaluate(_REGION_NAMES, [codes, view.language or "en"])
            self._country_names = {c: [*named[c], *COUNTRY_NAMES.get(c, ()), c] for c in named}
        stepper = self._trail.stepper
        country = self.buyer.country or home_of(view, " ".join(p.text for p in stepper.pages))
        menu = next((f for f in fields if kind_of(f) == "country" and f.options), None)
        if menu and not self.buyer.country:
            offered = {c: o for c in PLACES if (o := _option_named(menu, self._country_names[c]))}
            preset = (code for code, option in offered.items() if option.selected)
            country = next(preset, country if country in offered else next(iter(offered), country))
        self.buyer = living_in(self.buyer, country)
        stepper.values = {**self.buyer.values(), **{k: v for k, v in stepper.values.items() if v}}

    def _tick(
        self, field: Control, fields: list[Control], view: View, *, was_used: bool, insist: bool
    ) -> bool:
        if field.checked or payment.is_method(field, view):
            return False
        if field.role == "checkbox":
            is_needed = field.required or safety.is_terms(field) or "*" in field.label
            is_offer = words.NEWSLETTER(field.words, field.marked) and not field.required
            wanted = was_used or is_for_guests(field) or (is_needed and not is_offer)
            wanted = wanted or (insist and field.invalid)
        else:
            choices = [f for f in fields if f.role == "radio" and f.key == field.key]
            guest = next(filter(is_for_guests, choices), None)
            is_open = guest is None and not any(choice.checked for choice in choices)
            wanted = was_used or field is guest or (is_open and field is choices[0])
        if wanted:
            self._trail.use(field)
        return wanted

    def _type(
        self, field: Control, fields: list[Control], kept: str | None, *, insist: bool
    ) -> bool:
        kind = kind_of(field)
        if field.type in ("file", "range", "color") or (kind in _NEVER_FILLED and kept is None):
            return False
        beside = {kind_of(other) for other in fields if other.group == field.group}
        is_needed = field.required or field.invalid or "*" in field.label
        value = kept or self._own_value(kind, beside, field, insist=insist)
        if value is None and (is_needed or (insist and field.tag != "textarea")):
            value = _filler(kind, field, self.buyer.country)
        if value is None or (field.value and not kept and not (insist and field.invalid)):
            return False
        self._trail.use(field, value)
        return True

    def _own_value(
        self, kind: str, beside: set[str], field: Control, *, insist: bool
    ) -> str | None:
        street, number = street_and_number(self.buyer.address)
        if kind == "house_number" or (kind == "address" and "house_number" in beside):
            return literal(number if kind == "house_number" else street)
        if kind == "phone" and insist and field.invalid and self.buyer.country in PLACES:
            return f"+{PLACES[self.buyer.country].dialling_code}{self.buyer.phone.lstrip('0')}"
        if kind == "name":  # Alone it is the whole name, and otherwise the half that is missing.
            halves = {"first_name", "last_name"}
            kind = min(halves - beside, default=kind) if halves & beside else kind
        if kind == "country":
            return literal(self._country_names.get(self.buyer.country, [self.buyer.country])[0])
        if kind == "password":
            return "{buyer.password}" if self.buyer.password else None
        if kind == "username":
            return "{buyer.email}"
        return f"{{buyer.{kind}}}" if kind in (*_OWN, "name") else None

    def _choose(self, field: Control, kept: str | None, *, insist: bool) -> bool:
        kind, buyer = kind_of(field), self.buyer
        if kind in _NEVER_FILLED or words.PAYMENT(field.words):
            return False
        names = {
            "country": self._country_names.get(buyer.country.upper(), [buyer.country]),
            "state": [STATE_NAMES.get(buyer.state, buyer.state), buyer.state],
            "city": [buyer.city],
        }.get(kind, [])
        if field.role == "combobox":
            return self._choose_from_a_list(field, names)
        chosen = next((option for option in field.options if option.selected), None)
        option = _option_named(field, [kept] if kept else names)
        if option is None and (chosen is None or not is_real(chosen)):
            is_needed = field.required or insist or "*" in field.label or bool(kind)
            real = [option for option in field.options if is_real(option)] if is_needed else []
            # A year of birth must be long ago, and any other answer will do.
            option = _option_named(field, ["1990"]) or next(iter(real), None) if real else None
        if option is None or option is chosen:
            return False
        self._trail.use(field, written(option))
        return True

    def _choose_from_a_list(self, field: Control, names: list[str]) -> bool:
        """For a menu that a script draws."""
        wanted = [spoken(name) for name in names]
        if spoken(field.value) in wanted or (not names and not words.UNCHOSEN(spoken(field.value))):
            return False
        self._trail.use(field)
        options = [c for c in self._trail.look().controls if c.role == "option" and not c.disabled]
        real = [option for option in options if option.words and not words.UNCHOSEN(option.words)]
        if real:
            self._trail.use(min(real, key=lambda option: option.words not in wanted))
        return True


def is_real(option: Option) -> bool:
    said = spoken(option.label)
    is_prompt = not said or option.value in ("", "-1") or words.UNCHOSEN(said)
    return not (is_prompt or option.disabled or words.SOLD_OUT(said))


def written(option: Option) -> str:
    """By its label, unless that holds a price or a count, which change."""
    return literal(option.value if re.search(r"\d[.,]\d|[$€£(]", option.label) else option.label)


def _is_open(field: Control) -> bool:
    return not field.disabled and (not field.readonly or field.role == "combobox")


def _identity(field: Control) -> object:
    return field.identity, field.marks.partition(" ")[0], len(field.options)


def _option_named(field: Control, names: list[str]) -> Option | None:
    usable = [option for option in field.options if not option.disabled]
    for name in filter(None, map(spoken, names)):
        for option in usable:
            label = spoken(re.sub(r"\(.*?\)", "", option.label))
            if name in (label, spoken(option.label), spoken(option.value)):
                return option
    return None


def _filler(kind: str, field: Control, country: str) -> str | None:
    if field.type == "date":
        return "1990-01-01" if kind == "birthday" else None
    if kind == "birthday":
        shown = f"{field.placeholder} {field.label}".lower()
        if re.search(r"(yyyy|aaaa|jjjj|\d{4})-", shown):
            return "1990-01-01"
        return "01.01.1990" if country in ("DE", "AT", "CH") else "01/01/1990"
    if kind == "tax_id":
        return "00000000T"  # Its check letter is right, and nobody holds it.
    if kind == "password":
        return None
    return "1" if field.type == "number" or kind == "address2" else "Checkout monitor"
