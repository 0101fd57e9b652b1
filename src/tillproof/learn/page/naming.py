"""Writes down several ways to find a control again, and keeps those that Playwright bears out."""

import re
from contextlib import suppress
from functools import cache, partial
from itertools import islice

from playwright.sync_api import Error, Page

from tillproof.browser.locating import in_frame
from tillproof.learn.page.totals import prices_in
from tillproof.learn.page.view import READER, Control

FIT_IN_PART = ("text:", "role:radio:", "role:checkbox:")
"""Their names often end in a price. Any other locator in a list must fit as a whole."""
_MOST = 3
_LONGEST_NAME = 80
_ROLES = {"select": "combobox"}


def locators_for(page: Page, control: Control, product: str = "") -> list[str]:
    """With a `product`, the first names it, for a page that may list several.

    There are none for a control that the page has since replaced.
    """
    css = page.evaluate(f"given => {READER}.selectors(...given)", [control.handle, product])
    if not css:
        return []
    tiled = [f"css:{selector}" for selector in css["in_tile"]]
    named = [*([f"testid:{css['testid']}"] if css["testid"] else []), *_by_words(control)]
    own, placed = ([f"css:{selector}" for selector in css[kind]] for kind in ("own", "placed"))
    numbers = cache(partial(_numbers, page))
    kept: list[str] = []

    def keep(candidates: list[str], most: int, until: int, *, alone: bool = True) -> None:
        found = (
            c
            for c in candidates
            if c not in kept and numbers(c)[: 2 if alone else 1] == [control.handle]
        )
        kept.extend(islice(found, max(min(most, until - len(kept)), 0)))

    keep(tiled, 1, 1 if product else 0)
    keep(named, 2 if css["testid"] else 1, _MOST)
    keep(own, 2, _MOST)
    keep(placed, 1, 2)
    keep(tiled, 1, 2)
    # A page may repeat its button, and then the first of them will do.
    keep([*named, *own, *placed], 2, 1 if tiled and kept else 2, alone=False)
    return kept if len(kept) > 1 else [*kept, f"css:{css['by_position']}"]


def _by_words(control: Control) -> list[str]:
    name = control.name
    if prices_in(name) or len(name) > _LONGEST_NAME:
        # Only the words before the price stay the same, and these kinds take a part of a name.
        start = re.split(r"[\d$€£(]", name)[0].strip(" ,-:+\u2013\u2014")[:_LONGEST_NAME]
        is_tick = control.role in ("radio", "checkbox") and control.handle == control.number
        return (
            [f"role:{control.role}:{start}" if is_tick else f"text:{start}"]
            if len(start) > 3
            else []
        )
    if control.handle != control.number:
        return [f"text:{name}"] if name else []
    role = "spinbutton" if control.type == "number" else _ROLES.get(control.role, control.role)
    by_name = [f"role:{role}:{name}", f"role:link:{name}", f"text:{name}"][: 3 if name else 0]
    if not control.is_field:
        return by_name
    by_placeholder = [f"placeholder:{control.placeholder}"] if control.placeholder else []
    return [*by_name[:1], *([f"label:{name}"] if name else []), *by_placeholder]


def _numbers(page: Page, locator: str) -> list[int]:
    script = f"found => found.slice(0, 2).map(e => {READER}.numberOf(e))"
    for exact in (True, False) if locator.startswith(FIT_IN_PART) else (True,):
        with suppress(Error):
            found = in_frame(page.main_frame, locator, exact=exact).filter(visible=True)
            if numbers := found.evaluate_all(script):
                return list(numbers)
    return []
