"""Knows a path's own order button again, on a page that has lost the signs that gave it away."""

import re
from collections.abc import Sequence
from itertools import takewhile
from urllib.parse import urlsplit

from tillproof.learn.hosts import without_session
from tillproof.learn.page.view import Control, View
from tillproof.learn.path import CheckoutPath


def is_the_order_button(path: CheckoutPath, control: Control, view: View) -> bool:
    """A break may take the methods or the total away, and leave what looks like a harmless step."""
    if not control.is_pressable or not _fits(path.expect.order_button, control):
        return False
    if not any(
        _fits(step.click or (), control) for step in (*path.steps.add, *path.steps.checkout)
    ):
        return True
    # Earlier steps have a button of the same name, so it is known by its page or by its form.
    at_the_end = takewhile(lambda step: step.verb != "click", reversed(path.steps.checkout))
    typed = [step.fill for step in at_the_end if step.fill]
    is_its_form = any(_fits(locators, f) for locators in typed for f in view.fields_of(control))
    return is_its_form or page_of(view) == path.expect.page


def page_of(view: View) -> str:
    return urlsplit(without_session(view.url))._replace(scheme="", netloc="").geturl()


def _fits(locators: Sequence[str], control: Control) -> bool:
    def fits(locator: str) -> bool:
        kind, _, rest = locator.partition(":")
        if kind != "css":
            name = rest.partition(":")[2] if kind == "role" else rest
            return name in (control.name, control.placeholder) and bool(name)
        found = re.fullmatch(r"#([\w-]+)|\w+\[name='([^']+)'\].*", rest)
        return bool(found and (found[1] in control.marks.split()[:1] or found[2] == control.key))

    return any(map(fits, locators))
