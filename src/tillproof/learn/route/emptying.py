"""Learns how to take the product out again, so that checks hold no stock and fill no basket."""

from collections.abc import Callable
from functools import partial

from tillproof.learn.page import words
from tillproof.learn.page.fields import kind_of
from tillproof.learn.page.view import Control, View
from tillproof.learn.page.words import spoken
from tillproof.learn.route.shopping import Basket
from tillproof.learn.route.trail import Trail
from tillproof.learn.visit import safety
from tillproof.learn.visit.setback import Setback
from tillproof.shop.file.schema import Step

_MOST_BUTTONS = 2


def learn_to_remove(trail: Trail, basket: Basket) -> tuple[Step, ...]:
    """Nothing, where no way was found that empties the basket."""
    ways: list[Callable[[Trail, View, str], bool]] = [
        *(partial(_by_a_button, place=place) for place in range(_MOST_BUTTONS)),
        _by_a_quantity_of_zero,
    ]
    for way in ways if basket.url else ():
        try:
            trail.cut()
            trail.go_to(basket.url)
            before = trail.look()
            if way(trail, before, basket.product.name) and _empties(trail, before, basket):
                return trail.cut()
        except Setback as setback:
            if setback.is_final:
                break
    return ()


def _by_a_button(trail: Trail, view: View, product: str, *, place: int) -> bool:
    def removes(control: Control) -> bool:
        told = (control.words, control.marked, spoken(control.href.partition("//")[2]))
        is_usable = control.role == "checkbox" or (
            control.is_pressable and safety.may_press(control, view, known=True)
        )
        return is_usable and words.REMOVE(*told) and not words.ASIDE(control.words)

    # One line's own button is better than one that empties everything.
    found = sorted(
        filter(removes, view.content),
        key=lambda c: (bool(c.overlay), words.BASKET(c.words) and not c.tile),
    )[place:]
    if not found:
        return False
    trail.use(found[0], product=product)
    after = trail.look()
    if found[0].role == "checkbox" and any(c.identity == found[0].identity for c in after.content):
        return _update(trail, after, found[0], product)
    asking = (c for c in after.content if c.overlay and c.on_top and c.role == "button")
    if sure := next((c for c in asking if _agrees(c) and c.number != found[0].number), None):
        trail.use(sure)
    return True


def _agrees(button: Control) -> bool:
    return words.REMOVE(button.words) or words.ACCEPT(button.words) or button.words == "confirm"


def _by_a_quantity_of_zero(trail: Trail, view: View, product: str) -> bool:
    amounts = (c for c in view.content if c.role == "textbox" and not c.readonly)
    amount = next((c for c in amounts if kind_of(c) == "quantity" or c.type == "number"), None)
    if amount is None:
        return False
    trail.use(amount, "0", product=product)
    _update(trail, trail.look(), amount, product)
    return True


def _update(trail: Trail, view: View, field: Control, product: str) -> bool:
    buttons = [c for c in view.content if c.role == "button" and words.UPDATE(c.words, c.marked)]
    if button := min(buttons, key=lambda c: c.group != field.group, default=None):
        trail.use(button, product=product)
    return button is not None


def _empties(trail: Trail, before: View, basket: Basket) -> bool:
    def is_emptied() -> bool | None:
        said, name = trail.tab.look(whole=False).words, spoken(basket.product.name)
        return words.EMPTY_BASKET(said) or said.count(name) < before.words.count(name) or None

    if trail.tab.wait(is_emptied, 1):
        return True
    trail.tab.open(basket.url)  # A script may have left the line on the page.
    return bool(is_emptied())
