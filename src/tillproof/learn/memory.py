"""What a heal keeps of the path that it replaces: the data typed, and what its owner waits for."""

from collections.abc import Sequence

from playwright.sync_api import Page

from tillproof.browser.locating import find
from tillproof.learn.fields import kind_in, kind_of
from tillproof.learn.naming import numbers_of
from tillproof.learn.view import Control
from tillproof.learn.words import spoken
from tillproof.shop.file.schema import Step


class Memory:
    def __init__(self, steps: Sequence[Step] = ()) -> None:
        self._steps = [step for step in steps if step.verb and step.verb != "wait_for"]
        self.has_steps = bool(steps)
        first_click = next(
            (i for i, step in enumerate(steps) if step.click and not step.optional), 0
        )
        self.pages_after_adding = {step.goto for step in steps[first_click:] if step.goto}
        self.unseen = [step for step in steps if step.wait_for and not step.optional]

    def sights_on(self, page: Page) -> list[Step]:
        """The owner's `wait_for` steps are assertions. Each stays, where it is first seen."""
        seen = []
        while self.unseen and find(page, self.unseen[0].wait_for or ()):
            seen.append(self.unseen.pop(0))
        return seen

    def used_on(self, page: Page, *verbs: str) -> dict[int, Step]:
        """The old steps that still find a control here, by its handle."""
        used: dict[int, Step] = {}
        for step in self._steps:
            for locator in getattr(step, step.verb or "") if step.verb in verbs else ():
                # A place in the page says nothing once the page has changed.
                if "body >" not in locator and len(numbers := numbers_of(page, locator)) == 1:
                    used.setdefault(numbers[0], step)
                    break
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
