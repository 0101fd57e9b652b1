"""Finds the control that a step names."""

from collections.abc import Sequence
from typing import Any, cast

from playwright.sync_api import Error, Frame, Locator, Page


def find(page: Page, locators: Sequence[str]) -> Locator | None:
    for locator in locators:
        # An exact name wins, so that "Pay" is not "Pay later" while both are there.
        for exact in (True,) if locator.startswith(("css:", "testid:")) else (True, False):
            for frame in page.frames:
                visible = in_frame(frame, locator, exact=exact).filter(visible=True)
                try:
                    if visible.count():
                        return visible.first
                except Error as error:
                    if "selector" in error.message.lower():
                        raise
                    # The frame went away, or is on its way to another page.
    return None


def in_frame(frame: Frame, locator: str, *, exact: bool) -> Locator:
    kind, _, argument = locator.partition(":")
    match kind:
        case "role":
            role, _, name = argument.partition(":")
            return frame.get_by_role(cast(Any, role), name=name or None, exact=exact)
        case "label":
            return frame.get_by_label(argument, exact=exact)
        case "text":
            return frame.get_by_text(argument, exact=exact)
        case "placeholder":
            return frame.get_by_placeholder(argument, exact=exact)
        case "testid":
            return frame.get_by_test_id(argument)
        case _:
            return frame.locator(f"css={argument}")
