"""Puts a product in the basket, and goes to where the checkout starts."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from tillproof.learn.adviser import Adviser
from tillproof.learn.hosts import without_session
from tillproof.learn.page import words
from tillproof.learn.page.totals import prices_in
from tillproof.learn.page.view import Control, View
from tillproof.learn.page.words import spoken
from tillproof.learn.path import Product
from tillproof.learn.route.basket import open_the_basket
from tillproof.learn.route.forms import is_real, written
from tillproof.learn.route.offers import Offer, choice_of, offers_by, offers_on
from tillproof.learn.route.shelves import Shelves
from tillproof.learn.route.trail import Trail
from tillproof.learn.visit import safety
from tillproof.learn.visit.setback import Setback, stuck
from tillproof.shop.file.schema import Step

_MOST_FAILURES = 5
_MOST_CHOICES = 8
_MOST_PAGES_ASKED_ABOUT = 3


@dataclass(frozen=True)
class Basket:
    product: Product
    add: tuple[Step, ...]
    view: View
    url: str
    """Empty where the basket is only a drawer."""


class SoldOut(Setback):
    def __init__(self) -> None:
        super().__init__("sold-out", "Every product that was found is sold out.")


class Shopping:
    def __init__(self, trail: Trail, adviser: Adviser | None) -> None:
        self._trail, self._tab, self._adviser = trail, trail.tab, adviser
        self.passed_a_sold_out_variant = False

    def fill_the_basket(
        self, wanted: str = "", old_page: str = "", avoid: Collection[str] = ()
    ) -> Basket:
        """With a `wanted` product, another is taken only if that is sold out or gone."""
        self._trail.go_to(self._tab.url)
        first = self._trail.accept_cookies(self._trail.look())
        opening = self._trail.cut()
        shelves = Shelves(self._trail, wanted, avoid)
        failures: list[Setback] = []
        for offer in self._offers(shelves, first, old_page):
            self._trail.steps = list(opening)
            if without_session(offer.view.url) != without_session(first.url):
                self._trail.go_to(offer.view.url, is_there=True)
            try:
                return self._buy(offer)
            except SoldOut:
                shelves.has_seen_sold_out = True
            except Setback as setback:
                failures.append(self._tab.explain(setback))
                if failures[-1].is_final:
                    raise failures[-1] from None
                if wanted or len(failures) >= _MOST_FAILURES:
                    break
        if failures:
            raise failures[0]
        self._tab.check_for_a_wall()
        if shelves.has_seen_sold_out and not any(page.promised for page in shelves.unread):
            raise SoldOut
        message = "No product with a button that adds it to the basket was found."
        raise stuck(message, "" if wanted else "Give the address of a product's page.")

    def _offers(self, shelves: Shelves, first: View, old_page: str) -> Iterator[Offer]:
        yield from shelves.offers(first, old_page)
        can_ask = self._adviser or self._trail.memory.has_steps
        for page in shelves.unread[:_MOST_PAGES_ASKED_ABOUT] if can_ask else ():
            self._tab.open(page.url)
            view = replace(self._trail.look(), promised=page.promised)
            buttons = [c for c in view.content if c.role == "button" and not c.overlay]
            used = self._trail.used_before(view, "click")
            button = next((c for c in reversed(buttons) if c.handle in used), None)
            if button := button or self._ask("Add the product to the basket.", view, buttons):
                yield from offers_by([button], view)[:1]

    def _buy(self, offer: Offer) -> Basket:
        self._trail.tell(f"trying {offer.product.name}")
        offer = self._choose_variants(self._again(offer, self._trail.accept_cookies(offer.view)))
        if offer.is_called_sold_out or (offer.button.disabled and words.SOLD_OUT(offer.view.words)):
            raise SoldOut
        self._set_the_quantity(offer)
        is_shared = sum(other.button is offer.button for other in offers_on(offer.view)) > 1
        self._trail.use(offer.button, product="" if is_shared else offer.listed_as)
        after, add = self._trail.look(), self._trail.cut()
        try:
            view, url = open_the_basket(self._trail, after, offer.view, self._ask_for_the_basket)
            if words.EMPTY_BASKET(view.words) or not prices_in(view.text):
                raise stuck(f"The basket is empty after adding {offer.product.name}.")
        except Setback as setback:
            if not setback.is_final and words.SOLD_OUT(*map(spoken, after.complaints)):
                raise SoldOut from None
            raise
        return Basket(offer.product, add, view, url)

    def _set_the_quantity(self, offer: Offer) -> None:
        amount, memory = offer.quantity, self._trail.memory
        if amount is None or amount.readonly:
            return
        if amount.role == "checkbox":
            self._trail.use(amount, product=offer.product.name)
        elif amount.role == "textbox" or amount.value in ("", "0"):
            kept = memory.value_for(amount, self._trail.used_before(offer.view, "fill", "select"))
            least = amount.value if amount.value.isdecimal() and int(amount.value) else "1"
            self._trail.use(amount, kept or least, product=offer.listed_as)

    def _choose_variants(self, offer: Offer) -> Offer:
        done: set[object] = set()
        for _ in range(_MOST_CHOICES):
            choice = next((c for c in offer.choices() if choice_of(c[0]) not in done), None)
            if choice is None:
                break
            done.add(choice_of(choice[0]))
            used = self._trail.used_before(offer.view, "select", "fill", "check", "click")
            if picked := self._pick(choice, used):
                self._trail.use(*picked, product=offer.listed_as)
                offer = self._again(offer, self._trail.look())
        return offer

    def _pick(
        self, choice: list[Control], used: dict[int, Step]
    ) -> tuple[Control, str | None] | None:
        """What to use and with which value, unless the choice is fine as it stands."""
        first = choice[0]
        kept = self._trail.memory.value_for(first, used) if first.is_field else None
        if first.role == "textbox":
            return (first, kept or "Test") if kept or (first.required and not first.value) else None
        if first.role == "select":
            real = [option for option in first.options if is_real(option)]
            self.passed_a_sold_out_variant |= first.handle in used and kept is None
            if not real and words.SOLD_OUT(*(spoken(option.label) for option in first.options)):
                raise SoldOut
            is_open = real and not any(option.selected for option in real)
            return (first, kept or written(real[0])) if kept or is_open else None
        usable = [control for control in choice if not _is_struck_out(control)]
        self.passed_a_sold_out_variant |= any(c.handle in used and c not in usable for c in choice)
        if as_before := next((control for control in usable if control.handle in used), None):
            return as_before, None
        return (usable[0], None) if usable and not any(map(_is_chosen, usable)) else None

    def _again(self, offer: Offer, view: View) -> Offer:
        """The same offer on the page as it now is, under the name by which the lists know it."""
        if view is offer.view:
            return offer
        twin = view.twin_of(offer.button)
        offers = offers_on(view) or offers_by([twin] if twin else [], view)
        named = (other for other in offers if other.product.name == offer.product.name)
        again = next(named, offers[0] if offers and not offer.is_listed else None)
        if again is None:
            raise SoldOut
        return replace(again, product=again.product.model_copy(update={"name": offer.product.name}))

    def _ask_for_the_basket(self, view: View, choices: list[Control]) -> Control | None:
        old_pages = self._trail.memory.pages_after_adding
        links = (
            c for c in choices if c.role == "link" and self._trail.written(c.href) in old_pages
        )
        return next(links, None) or self._ask(
            "Open the basket.", view, [c for c in choices if not c.submits]
        )

    def _ask(self, goal: str, view: View, choices: list[Control]) -> Control | None:
        safe = [control for control in choices if safety.may_press(control, view, known=False)]
        return self._adviser.pick(goal, view, safe) if self._adviser else None


def _is_chosen(control: Control) -> bool:
    # A swatch's state is often on the list item around it.
    marks = {*control.marked.split(), *spoken(control.around).split()[:3]}
    return control.checked or bool(marks & {"selected", "active"})


def _is_struck_out(control: Control) -> bool:
    marks = f"{control.marked} {spoken(control.around, is_code=True)}"
    return (
        control.disabled or words.SOLD_OUT(control.words, control.marked) or "un available" in marks
    )
