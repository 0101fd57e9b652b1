"""Finds the way from a product that was just added to the basket."""

from collections.abc import Callable

from tillproof.learn.hosts import is_same_site, without_session, words_of
from tillproof.learn.page import payment, words
from tillproof.learn.page.totals import prices_in
from tillproof.learn.page.view import Control, View
from tillproof.learn.route.trail import Trail
from tillproof.learn.visit import safety
from tillproof.learn.visit.setback import stuck

_MOST_PRESSES = 2
Ask = Callable[[View, list[Control]], Control | None]


def open_the_basket(trail: Trail, view: View, before: View, ask: Ask) -> tuple[View, str]:
    """The basket, and its address unless it is only a drawer.

    The step is a `goto` wherever it can be, which outlives a popup that becomes a redirect.
    """
    has_moved = without_session(view.url) != without_session(before.url)
    has_arrived = (has_moved or not _ways_on(before.content)) and not all(
        control.overlay for control in _ways_on(view.content)
    )
    leads_further = (c for c in _links(view) if not c.furniture and not _is_here(c.href, view))
    if has_arrived and not any(leads_further):
        return _here(trail, view)
    for _ in range(_MOST_PRESSES):
        shown = [control for control in view.controls if control.shown and control.is_pressable]
        toggles = [c for c in shown if c.role == "button" and _names_the_basket(c)]
        way = min(_links(view), key=_plainness, default=None)
        way = way or next(filter(_is_the_drawers_own, toggles), None)
        if way is None and _ways_on(shown):
            return view, ""
        if (way := way or next(iter(toggles), None) or ask(view, shown)) is None:
            break
        if way.role == "link" or way in _links(view):
            trail.cut()
            trail.go_to(way.href)
            return trail.look(), way.href
        trail.use(way)
        page, view = view.url, trail.look()
        if not _is_here(page, view):
            return _here(trail, view)
    if has_moved and prices_in(view.text):
        return _here(trail, view)
    raise stuck("After adding the product, no way to the basket was found.")


def _here(trail: Trail, view: View) -> tuple[View, str]:
    trail.cut()
    trail.go_to(view.url, is_there=True)
    return view, view.url


def _is_here(url: str, view: View) -> bool:
    return without_session(url) == without_session(view.url)


def _ways_on(controls: list[Control]) -> list[Control]:
    def leads_on(control: Control) -> bool:
        said = control.words
        says_so = words.CHECKOUT(said) or words.ORDER_OR_CHECKOUT(said) or words.ORDER(said)
        return (says_so and not words.ASIDE(said)) or payment.is_provider_button(control)

    return [control for control in controls if control.is_pressable and leads_on(control)]


def _names_the_basket(control: Control) -> bool:
    said, address = control.words, words_of(control.href)
    acts = words.ADD(said) or words.UPDATE(said) or words.REMOVE(said, address)
    is_another = acts or words.CHECKOUT(said) or words.ADD_MARK(control.marked, address)
    # A product may be called a bag.
    tile = control.tile
    is_a_product = tile and tile.href and tile.title in control.name and not prices_in(tile.title)
    return words.BASKET(said, address, control.marked) and not (
        is_another or is_a_product or control.submits
    )


def _is_the_drawers_own(control: Control) -> bool:
    is_in_it = control.on_top and not control.furniture and not safety.dismisses(control)
    return is_in_it and words.BASKET(control.words)


def _links(view: View) -> list[Control]:
    """A link that a script takes over still has the basket's address."""
    linking = (c for c in view.controls if c.shown and c.is_pressable and c.href.startswith("http"))
    real = (c for c in linking if c.role == "link" or "#" not in c.href)
    return [c for c in real if is_same_site(c.href, view.url) and _names_the_basket(c)]


def _plainness(link: Control) -> tuple[bool, ...]:
    return not words.BASKET(words_of(link.href)), not words.BASKET(link.words), not link.furniture
