"""Writes down several ways to find a control again, and keeps those that Playwright bears out."""

import re
from contextlib import suppress

from playwright.sync_api import Error, Page

from tillproof.browser.locating import in_frame
from tillproof.learn.totals import prices_in
from tillproof.learn.view import READER, Control

_MOST = 4
_LONGEST_NAME = 80
_ROLES = {"select": "combobox"}


def locators_for(page: Page, control: Control, *, in_tile: bool = False) -> list[str]:
    """`in_tile` puts first what names the product, for a page that may list several."""
    css = page.evaluate(f"n => {READER}.selectors(n)", control.handle)
    tiled = [f"css:{selector}" for selector in css["in_tile"]]
    named = [*([f"testid:{css['testid']}"] if css["testid"] else []), *_by_words(control)]
    plain = [f"css:{selector}" for selector in css["plain"]]
    matches: dict[str, list[int]] = {}

    def finds(locator: str, *, alone: bool) -> bool:
        if locator not in matches:
            matches[locator] = _numbers(page, locator)
        found = matches[locator]
        return found == [control.handle] if alone else found[:1] == [control.handle]

    kept: list[str] = []
    tries = [(tiled, 1 if in_tile else 0), (named, 2), (plain, _MOST), (tiled, 2)]
    for candidates, most in tries:
        sound = (c for c in dict.fromkeys(candidates) if c not in kept and finds(c, alone=True))
        for _ in range(min(most, (2 if candidates is tiled and kept else _MOST) - len(kept))):
            kept += [locator] if (locator := next(sound, None)) else []
    # A page may repeat its button, and then the first of them will do.
    if len(kept) < 2 and not (tiled and kept):
        kept += [
            c for c in dict.fromkeys([*named, *plain]) if c not in kept and finds(c, alone=False)
        ][:2]
    if len(kept) < 2:
        kept.append(f"css:{css['by_position']}")
    return kept


def _by_words(control: Control) -> list[str]:
    name = control.name
    if prices_in(name) or len(name) > _LONGEST_NAME:
        # Only the words before the price stay the same, and `text:` takes a part of a name.
        start = re.split(r"[\d$€£(]", name)[0].strip(" -:+\u2013\u2014")[:_LONGEST_NAME]
        return [f"text:{start}"] if len(start) > 5 and control.role in ("button", "link") else []
    if control.handle != control.number:
        return [f"text:{name}"] if name else []
    role = "spinbutton" if control.type == "number" else _ROLES.get(control.role, control.role)
    by_name = [f"role:{role}:{name}", f"role:link:{name}", f"text:{name}"][: 3 if name else 0]
    if not control.is_field:
        return by_name[: 2 if control.tag in ("button", "input", "a") else 3]
    by_placeholder = [f"placeholder:{control.placeholder}"] if control.placeholder else []
    return [
        *by_name[:1],
        *by_placeholder,
        *([f"label:{name}"] if control.type == "password" else []),
    ]


def _numbers(page: Page, locator: str) -> list[int]:
    with suppress(Error):
        found = in_frame(page.main_frame, locator, exact=True).filter(visible=True)
        script = f"found => found.slice(0, 2).map(e => {READER}.numberOf(e))"
        return list(found.evaluate_all(script))
    return []
