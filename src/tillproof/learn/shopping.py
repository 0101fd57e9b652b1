"""Puts a product in the basket, and goes to where the checkout starts."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from tillproof.learn import payment, safety, words
from tillproof.learn.adviser import Adviser
from tillproof.learn.fields import kind_of
from tillproof.learn.forms import is_real, written
from tillproof.learn.hosts import is_same_site, without_session
from tillproof.learn.path import Product
from tillproof.learn.setback import Setback, stuck
from tillproof.learn.shelves import Offer, Shelves, offers_by, offers_on
from tillproof.learn.totals import prices_in
from tillproof.learn.trail import Trail
from tillproof.learn.view import Control, View
from tillproof.learn.words import spoken
from tillproof.shop.file.schema import Step

_MOST_PRODUCTS = 6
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
    def __init__(self, message: str) -> None:
        super().__init__("sold-out", message)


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
        setback: Setback | None = None
        for tried, offer in enumerate(self._offers(shelves, first, old_page), 1):
            self._trail.steps = list(opening)
            if without_session(offer.view.url) != without_session(first.url):
                self._trail.go_to(offer.view.url, is_there=True)
            try:
                return self._buy(offer)
            except SoldOut as sold_out:
                setback = setback or sold_out
            except Setback as failure:
                setback = self._tab.explain(failure)
                if setback.is_final or wanted:
                    raise setback from None
            if tried >= _MOST_PRODUCTS:
                break
        if setback is None:
            self._tab.check_for_a_wall()
        if setback is None and shelves.sold_out and not shelves.unread:
            setback = SoldOut("Every product that was found is sold out.")
        raise setback or stuck(
            "No product with a button that adds it to the basket was found.",
            "Give the address of a product's page.",
        )

    def _offers(self, shelves: Shelves, first: View, old_page: str) -> Iterator[Offer]:
        yield from shelves.offers(first, old_page)
        for page in shelves.unread[:_MOST_PAGES_ASKED_ABOUT]:
            if self._adviser is None and not self._trail.memory.has_steps:
                return
            self._tab.open(page.url)
            view = self._trail.look()
            buttons = [c for c in view.content if c.role == "button" and not c.overlay]
            if button := self._ask("Add the product to the basket.", view, buttons):
                yield from offers_by([button], view)[:1]

    def _buy(self, offer: Offer) -> Basket:
        self._trail.tell(f"trying {offer.product.name}")
        offer = self._again(offer, self._trail.accept_cookies(offer.view))
        offer = self._choose_variants(offer)
        amount = offer.quantity
        # Some shops take what is out of stock into the basket, and then refuse the checkout.
        if _is_called_sold_out(offer):
            raise SoldOut(f"{offer.product.name} is sold out.")
        if amount and amount.role == "checkbox":
            self._trail.use(amount, product=offer.product.name)
        elif amount and amount.role == "textbox" and not amount.readonly:
            used = self._trail.memory.used_on(self._tab.page, "fill")
            least = amount.value if amount.value.isdecimal() and int(amount.value) else "1"
            value = self._trail.memory.value_for(amount, used) or least
            self._trail.use(amount, value, product=offer.listed_as)
        elif amount and amount.role == "select" and amount.value in ("", "0"):
            self._trail.use(amount, "1", product=offer.listed_as)
        if offer.button.disabled and words.SOLD_OUT(offer.view.words):
            raise SoldOut(f"{offer.product.name} is sold out.")
        is_one_of_many = (
            offer.is_listed and sum(o.button is offer.button for o in offers_on(offer.view)) < 2
        )
        self._trail.use(offer.button, product=offer.listed_as if is_one_of_many else "")
        after = self._trail.look()
        add = self._trail.cut()
        try:
            view, url = self._open_the_basket(after, offer.view)
            if words.EMPTY_BASKET(view.words) or not prices_in(view.text):
                raise stuck(f"The basket is empty after adding {offer.product.name}.")
        except Setback as setback:
            if not setback.is_final and words.SOLD_OUT(*map(spoken, after.complaints)):
                raise SoldOut(f"{offer.product.name} is sold out.") from None
            raise
        return Basket(offer.product, add, view, url)

    def _choose_variants(self, offer: Offer) -> Offer:
        done: set[object] = set()
        for _ in range(_MOST_CHOICES):
            used = self._trail.memory.used_on(self._tab.page, "select", "fill", "check", "click")
            choice = next((c for c in _choices(offer) if _choice_key(c[0]) not in done), None)
            if choice is None:
                break
            done.add(_choice_key(choice[0]))
            if self._choose(choice, used, offer):
                offer = self._again(offer, self._trail.look())
        return offer

    def _choose(self, choice: list[Control], used: dict[int, Step], offer: Offer) -> bool:
        first = choice[0]
        kept = self._trail.memory.value_for(first, used) if first.is_field else None
        if first.role == "textbox":
            is_needed = bool(kept) or (first.required and not first.value)
            if is_needed:
                self._trail.use(first, kept or "Test")
            return is_needed
        if first.role == "select":
            real = [option for option in first.options if is_real(option)]
            self.passed_a_sold_out_variant |= first.handle in used and kept is None
            if not real and words.SOLD_OUT(*(spoken(option.label) for option in first.options)):
                raise SoldOut(f"Every variant of {offer.product.name} is sold out.")
            is_needed = bool(kept) or (bool(real) and not any(option.selected for option in real))
            if is_needed:
                self._trail.use(first, kept or written(real[0]), product=offer.listed_as)
            return is_needed
        usable = [c for c in choice if not c.disabled and not _is_struck_out(c)]
        self.passed_a_sold_out_variant |= any(c.handle in used and c not in usable for c in choice)
        as_before = next((control for control in usable if control.handle in used), None)
        is_needed = bool(as_before) or (bool(usable) and not any(map(_is_chosen, usable)))
        if is_needed:
            self._trail.use(as_before or usable[0], product=offer.listed_as)
        return is_needed

    def _again(self, offer: Offer, view: View) -> Offer:
        """The same offer on the page as it now is."""
        if view is offer.view:
            return offer
        same = [
            c
            for c in view.content
            if c.number == offer.button.number and c.name == offer.button.name
        ]
        offers = offers_on(view) or offers_by(same, view)
        named = (other for other in offers if other.product.name == offer.product.name)
        if again := next(named, offers[0] if offers and not offer.is_listed else None):
            # It keeps the name by which the shop's lists know it.
            return replace(
                again, product=again.product.model_copy(update={"name": offer.product.name})
            )
        raise SoldOut(f"{offer.product.name} cannot be added in that variant.")

    def _open_the_basket(self, view: View, before: View) -> tuple[View, str]:
        has_moved = without_session(view.url) != without_session(before.url)
        is_new = has_moved or not _shows_a_way_on(before)
        if (
            is_new
            and any(not control.overlay for control in _ways_on(view))
            and not _basket_link(view, new_to=before)
        ):
            self._trail.go_to(view.url, is_there=True)
            return view, view.url
        for _ in range(2):
            if link := _basket_link(view):
                self._trail.go_to(link.href)
                return self._trail.look(), link.href
            pressable = [c for c in view.controls if c.shown and c.is_pressable]
            toggles = [c for c in pressable if _names_the_basket(c) and c.role == "button"]
            in_drawer = (c for c in toggles if c.overlay and c.on_top and not safety.dismisses(c))
            toggle = next((c for c in in_drawer if words.BASKET(c.words) and not c.furniture), None)
            if toggle is None and _shows_a_way_on(view, anywhere=True):
                return view, ""
            toggle = (
                toggle
                or next(iter(toggles), None)
                or self._ask("Open the basket.", view, pressable)
            )
            if toggle is None:
                break
            if toggle.role == "link":
                self._trail.go_to(toggle.href)
            else:
                self._trail.use(toggle)
            page, view = view.url, self._trail.look()
            if toggle.role == "link" or view.url != page:
                self._trail.cut()  # The page's address leads there whatever becomes of the drawer.
                self._trail.go_to(view.url, is_there=True)
                return view, view.url
        if has_moved and prices_in(view.text):
            self._trail.go_to(view.url, is_there=True)
            return view, view.url
        raise stuck("After adding the product, no way to the basket was found.")

    def _ask(self, goal: str, view: View, choices: list[Control]) -> Control | None:
        choices = [c for c in choices if safety.may_press(c, view, known=False)]
        used = self._trail.memory.used_on(self._tab.page, "click")
        old_pages = self._trail.memory.pages_after_adding
        for control in choices:
            if control.role == "link" and self._trail.written(control.href) in old_pages:
                return control
            if control.handle in used and goal.startswith("Add"):
                return control
        return self._adviser.pick(goal, view, choices) if self._adviser else None


def _choices(offer: Offer) -> list[list[Control]]:
    """Each is a menu or a text field, or the radios or swatches of which one must be chosen."""
    view, groups = offer.view, dict[object, list[Control]]()
    beside = view.fields_of(offer.button)
    before = view.controls[: view.controls.index(offer.button)]
    for control in view.content:
        is_marked = words.VARIANT_MARK(control.marked, spoken(control.around, is_code=True))
        is_near = control in beside or (is_marked and control in before and not offer.is_listed)
        if offer.is_listed and control.tile != (offer.quantity or offer.button).tile:
            continue
        if control.is_field:
            is_choice = (
                control.role in ("select", "radio", "textbox") and control is not offer.quantity
            )
            is_choice &= kind_of(control) not in ("quantity", "search") and control.type != "number"
        else:
            is_choice = control.role in ("button", "option") and not control.submits and is_marked
            is_choice &= len(control.words.split()) <= 3 and control.name not in ("+", "-")
        if is_near and is_choice and not words.ASIDE(control.words):
            groups.setdefault(_choice_key(control), []).append(control)
    return [group for group in groups.values() if group[0].is_field or len(group) > 1]


def _is_called_sold_out(offer: Offer) -> bool:
    tile = (offer.quantity.tile if offer.quantity else None) or offer.button.tile
    said = spoken(tile.text) if tile else ""
    for control in offer.view.content:  # One variant may be, while the others are not.
        said = said.replace(control.words, "", 1) if words.OUT_OF_STOCK(control.words) else said
    others = (c for c in offer.view.content if c.tile and c.tile is not tile and c.tile != tile)
    holds_others = any(
        c.tile
        and words.OUT_OF_STOCK(spoken(c.tile.text))
        and spoken(c.tile.title) in said
        and c.tile.title != offer.product.name
        for c in others
    )
    return words.OUT_OF_STOCK(said) and not holds_others


def _choice_key(control: Control) -> object:
    return control.key or control.label if control.is_field else control.row


def _is_chosen(control: Control) -> bool:
    return control.checked or bool(
        {"selected", "active"} & {*control.marked.split(), *spoken(control.around).split()[:3]}
    )


def _is_struck_out(control: Control) -> bool:
    marks = f"{control.marked} {spoken(control.around, is_code=True)}"
    return words.SOLD_OUT(control.words, control.marked) or "un available" in marks


def _ways_on(view: View, *, anywhere: bool = False) -> list[Control]:
    controls = [c for c in view.controls if c.shown] if anywhere else view.content
    pressable = (c for c in controls if c.is_pressable and not words.ASIDE(c.words))
    return [
        c
        for c in pressable
        if words.CHECKOUT(c.words)
        or words.ORDER_OR_CHECKOUT(c.words)
        or words.ORDER(c.words)
        or payment.is_provider_button(c)
    ]


def _shows_a_way_on(view: View, *, anywhere: bool = False) -> bool:
    return bool(_ways_on(view, anywhere=anywhere))


def _names_the_basket(control: Control) -> bool:
    address = spoken(urlsplit(control.href)._replace(scheme="", netloc="").geturl(), is_code=True)
    acts = (
        words.ADD(control.words)
        or words.REMOVE(control.words, address)
        or words.UPDATE(control.words)
    )
    is_named = words.BASKET(control.words, address, control.marked)
    return (
        is_named
        and not acts
        and not words.ADD_MARK(control.marked, address)
        and not control.submits
    )


def _basket_link(view: View, *, new_to: View | None = None) -> Control | None:
    """With `new_to`, only one that came with the product's adding and leads to another page."""

    def rank(link: Control) -> tuple[bool, ...]:
        address = spoken(urlsplit(link.href)._replace(scheme="", netloc="").geturl())
        return (not words.BASKET(address), not words.BASKET(link.words), not link.furniture)

    shown = (c for c in view.controls if c.shown and c.href.startswith("http") and c.is_pressable)
    links = [c for c in shown if _names_the_basket(c) and is_same_site(c.href, view.url)]
    # A product may be called a bag, and a button may lead nowhere but to its own page.
    links = [
        c
        for c in links
        if not (c.tile and c.tile.title in c.name) and (c.role == "link" or "#" not in c.href)
    ]
    links = [c for c in links if not words.CHECKOUT(c.words)]
    if new_to is not None:
        links = [
            c
            for c in links
            if not c.furniture and without_session(c.href) != without_session(view.url)
        ]
    return min(links, key=rank, default=None)
