"""What a heal keeps of the path that it replaces: the data typed, and what its owner waits for."""

from collections.abc import Sequence
from contextlib import suppress

from playwright.sync_api import Error, Page

from tillproof.browser.locating import find
from tillproof.learn.page.fields import kind_in, kind_of
from tillproof.learn.page.naming import FIT_IN_PART
from tillproof.learn.page.view import READER, Control, View
from tillproof.learn.page.words import spoken
from tillproof.shop.file.schema import Step


class Memory:
    def __init__(self, steps: Sequence[Step] = ()) -> None:
        self._steps = [step for step in steps if step.verb and step.verb != "wait_for"]
        self.has_steps = bool(steps)
        first_click = next(
            (i for i, step in enumerate(steps) if step.click and not step.optional), 0
        )
        self.pages_after_adding = {step.goto for step in steps[first_click:] if step.goto}
        last_click = max((index for index, step in enumerate(steps) if step.click), default=0)
        self.unseen = [s for s in steps[:last_click] if s.wait_for and not s.optional]
        self.at_the_end = tuple(step for step in steps[last_click:] if step.wait_for)

    def sights_on(self, page: Page) -> list[Step]:
        """The owner's `wait_for` steps are assertions. Each is put where it is first seen."""
        seen = []
        while self.unseen and find(page, self.unseen[0].wait_for or ()):
            seen.append(self.unseen.pop(0))
        return seen

    def used_on(self, page: Page, view: View, *verbs: str) -> dict[int, Step]:
        """The old steps that still find a control here, by its handle."""
        steps = [step for step in self._steps if step.verb in verbs]
        # A place in the page says nothing once the page has changed.
        pairs = [
            (s, each) for s in steps for each in getattr(s, s.verb or "") if "body >" not in each
        ]
        selectors = [
            each.removeprefix("css:") if each.startswith("css:") else "" for _, each in pairs
        ]
        used: dict[int, Step] = {}
        with suppress(Error):
            # Asking Playwright about each locator would take longer than the rest of a heal.
            by_css = page.evaluate(f"{READER}.matching", selectors) if pairs else []
            for (step, locator), selected in zip(pairs, by_css, strict=True):
                found = selected or _named_by(locator, view)
                if len(found) == 1 and step not in used.values():
                    used.setdefault(found[0], step)
        return used

    def value_for(self, field: Control, used: dict[int, Step]) -> str | None:
        """What its owner wrote out for this field, or for one that asked the same."""
        kind = kind_of(field)
        verb = "select" if field.role == "select" else "fill"
        alike = (s for s in self._steps if kind and s.verb == verb and _kind_of_step(s) == kind)
        step = used.get(field.handle) or next(alike, None)
        if step is None or step.verb != verb or step.value is None:
            return None
        if verb == "select":
            offered = (option for option in field.options if not option.disabled)
            return step.value if any(step.value in option[:2] for option in offered) else None
        # Which of the buyer's details a field takes is worked out anew, as fields merge and split.
        return None if kind and step.value.startswith("{buyer.") else step.value


def _kind_of_step(step: Step) -> str:
    names = (locator.rpartition(":")[2] for locator in getattr(step, step.verb or ""))
    return next(filter(None, (kind_in(spoken(name, is_code=True)) for name in names)), "")


def _named_by(locator: str, view: View) -> list[int]:
    kind, _, name = locator.partition(":")
    name = name.partition(":")[2] if kind == "role" else name

    def fits(control: Control) -> bool:
        label = control.placeholder if kind == "placeholder" else control.name
        return label == name or (locator.startswith(FIT_IN_PART) and label.startswith(name))

    return [c.handle for c in view.controls if c.shown and name and kind != "css" and fits(c)]
