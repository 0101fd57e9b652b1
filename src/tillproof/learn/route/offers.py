"""What a page has for sale: each product with its button, its quantity and its variants."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from tillproof.learn.hosts import without_session
from tillproof.learn.page import payment, words
from tillproof.learn.page.fields import kind_of
from tillproof.learn.page.totals import prices_in
from tillproof.learn.page.view import Control, Tile, View
from tillproof.learn.page.words import spoken
from tillproof.learn.path import Product
from tillproof.learn.visit import safety

_LONGEST_BUY = 25


@dataclass(frozen=True)
class Offer:
    product: Product
    button: Control
    quantity: Control | None
    view: View
    is_listed: bool
    """Its page offers others too."""

    @property
    def listed_as(self) -> str:
        return self.product.name if self.is_listed else ""

    @property
    def tile(self) -> Tile | None:
        return _tile_of(self.button, self.quantity)

    @property
    def has_a_page_of_its_own(self) -> bool:
        return _leads_away(self.tile, self.view)

    @property
    def is_called_sold_out(self) -> bool:
        """Some shops take it into the basket all the same, and then refuse the checkout."""
        said = spoken(self.tile.text) if self.tile else ""
        # A variant or a neighbour may be sold out, while the product is not.
        for control in self.view.content:
            is_a_neighbour = control.tile and control.tile != self.tile and control.tile.href
            other = spoken(control.tile.text) if control.tile and is_a_neighbour else control.words
            said = said.replace(other, "", 1) if words.OUT_OF_STOCK(other) else said
        return words.OUT_OF_STOCK(said)

    def choices(self) -> list[list[Control]]:
        """Each is a menu or a text field, or the radios or swatches of which one is chosen."""
        view, groups = self.view, dict[object, list[Control]]()
        beside = view.fields_of(self.button)
        before = view.controls[: view.controls.index(self.button)]
        for control in view.content:
            is_marked = words.VARIANT_MARK(control.marked, spoken(control.around, is_code=True))
            if self.is_listed:
                is_near = control in beside and control.tile == self.tile
            else:
                is_near = control in beside or (is_marked and control in before)
            is_choice = _is_a_field_to_choose(control) or (is_marked and _is_a_swatch(control))
            if is_near and is_choice and control is not self.quantity:
                groups.setdefault(choice_of(control), []).append(control)
        return [group for group in groups.values() if group[0].is_field or len(group) > 1]


def choice_of(control: Control) -> object:
    return (control.key or control.label) if control.is_field else control.row


def offers_on(view: View) -> list[Offer]:
    pressable = [c for c in view.content if c.is_pressable and not payment.is_provider_button(c)]
    short = [c for c in pressable if c.role == "button" and len(c.words) < _LONGEST_BUY]
    buttons = (
        [c for c in pressable if words.ADD(c.words) and not words.ASIDE(c.words)]
        or [c for c in short if words.BUY(c.words)]
        or [c for c in pressable if words.ADD_MARK(c.marked, spoken(urlsplit(c.action).path))]
        or [c for c in short if words.UPDATE(c.words) and _is_in_an_order_form(c, view)]
    )
    safe = (button for button in buttons if safety.may_press(button, view, known=False))
    return offers_by([button for button in safe if not words.SOLD_OUT(button.words)], view)


def offers_by(buttons: list[Control], view: View) -> list[Offer]:
    pairs = [(button, amount) for button in buttons for amount in _quantities(button, view)]
    tiles = [_tile_of(*pair) for pair in pairs]
    own = [tile for tile in tiles if not _leads_away(tile, view)]
    is_a_list = len({tile.title if tile else "" for tile in own}) > 1
    offers = []
    for (button, amount), tile in zip(pairs, tiles, strict=True):
        is_listed = is_a_list or tile not in own
        names_the_page = not is_listed and not (amount and amount.value in ("", "0"))
        heading = (view.main_heading or view.promised) if names_the_page else ""
        prices = prices_in(tile.text if tile else view.text)
        # What costs nothing has no payment step.
        if not prices or any(prices):
            price = str(next(filter(None, prices), ""))
            product = Product(name=heading or (tile.title if tile else view.title), price=price)
            offers.append(Offer(product, button, amount, view, is_listed))
    return offers


def _quantities(button: Control, view: View) -> list[Control | None]:
    """A ticket shop lists everything in one form, with a number or a box for each."""
    fields = [field for field in view.fields_of(button) if not field.disabled]
    if button.form < 0 and button.tile:
        fields = [field for field in fields if field.tile in (None, button.tile)]
    amounts = [field for field in fields if _is_a_quantity(field)]
    boxes = [f for f in fields if f.role == "checkbox" and f.tile and f.tile != button.tile]
    return [*(amounts or (boxes if len(boxes) > 1 else ()))] or [None]


def _is_in_an_order_form(button: Control, view: View) -> bool:
    """Such a page is its own basket, and lists each product with a quantity of nothing."""
    return any(f and f.tile and f.value in ("", "0") for f in _quantities(button, view))


def _tile_of(button: Control, quantity: Control | None) -> Tile | None:
    return (quantity.tile if quantity else None) or button.tile


def _leads_away(tile: Tile | None, view: View) -> bool:
    href = tile.href if tile else ""
    return href.startswith("http") and without_session(href) != without_session(view.url)


def _is_a_quantity(field: Control) -> bool:
    return kind_of(field) == "quantity" or field.type == "number"


def _is_a_field_to_choose(control: Control) -> bool:
    is_other = _is_a_quantity(control) or kind_of(control) == "search" or words.ASIDE(control.words)
    return control.role in ("select", "radio", "textbox") and not is_other


def _is_a_swatch(control: Control) -> bool:
    is_short = len(control.words.split()) <= 3 and control.name not in ("+", "-")
    is_plain = control.role in ("button", "option") and not control.submits
    return is_plain and is_short and not words.ASIDE(control.words)
