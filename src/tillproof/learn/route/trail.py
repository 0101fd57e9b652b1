"""The steps that a walk has taken. Each is written first, and then taken as in a replay."""

from collections.abc import Callable
from contextlib import suppress
from urllib.parse import urlsplit

from playwright.sync_api import Error

from tillproof.learn.hosts import origin_of, without_session
from tillproof.learn.page.naming import locators_for
from tillproof.learn.page.view import Control, View
from tillproof.learn.path import literal as literal
from tillproof.learn.route.memory import Memory
from tillproof.learn.visit import safety
from tillproof.learn.visit.setback import OrderPlaced, stuck
from tillproof.learn.visit.stepping import Stepper, best_closer, describe
from tillproof.shop.file.schema import Step


class Trail:
    def __init__(self, stepper: Stepper, memory: Memory, tell: Callable[[str], None]) -> None:
        self.stepper, self.tab, self.memory, self.tell = stepper, stepper.tab, memory, tell
        self.steps: list[Step] = []

    def cut(self) -> tuple[Step, ...]:
        """Ends one stage of the path."""
        steps, self.steps = self.steps, []
        return tuple(steps)

    def look(self) -> View:
        view = self.tab.look()
        if self.tab.knows_the_buyer and safety.shows_a_placed_order(view):
            raise OrderPlaced
        self.steps += self.memory.sights_on(self.tab.page)
        return view

    def go_to(self, url: str, *, is_there: bool = False) -> None:
        step = Step(goto=self.written(url))
        if not is_there:
            self.stepper.take(step)
        self.steps.append(step)

    def written(self, url: str) -> str:
        url = without_session(url).replace("{", "%7B")
        if origin_of(url) != origin_of(self.tab.url) or urlsplit(url).path.startswith("//"):
            return url
        return urlsplit(url)._replace(scheme="", netloc="").geturl() or "/"

    def use(
        self,
        control: Control,
        value: str | None = None,
        *,
        product: str = "",
        optional: bool = False,
    ) -> None:
        """`value` may hold placeholders. `product` says which of several the control is for."""
        verb = {"textbox": "fill", "select": "select"}.get(control.role, "click")
        if control.role in ("radio", "checkbox") and control.handle == control.number:
            verb = "check" if control.tag == "input" else "click"
        locators = self.locators(control, product)
        step = Step.model_validate({verb: locators, "value": value})
        self.tell(describe(step))
        self.stepper.take(step)
        if verb == "fill":  # A field that had to be filled again is filled once in a replay.
            self.steps = self._without_last(step)
        self.steps.append(step.model_copy(update={"optional": True}) if optional else step)

    def locators(self, control: Control, product: str = "") -> list[str]:
        for _ in range(2):
            with suppress(Error):
                if locators := locators_for(self.tab.page, control, product):
                    return locators
            self.tab.settle()
            control = self.tab.look().twin_of(control) or control
        raise stuck(f"“{control.label}” went away before it could be used.")

    def used_before(self, view: View, *verbs: str) -> dict[int, Step]:
        return self.memory.used_on(self.tab.page, view, *verbs)

    def accept_cookies(self, view: View) -> View:
        closer = best_closer(view, known=self.tab.knows_the_buyer)
        if closer is None or not safety.is_about_cookies(closer):
            return view
        self.use(closer, optional=True)
        return self.look()

    def _without_last(self, step: Step) -> list[Step]:
        for index in reversed(range(len(self.steps))):
            if self.steps[index].fill == step.fill:
                return self.steps[:index] + self.steps[index + 1 :]
            if self.steps[index].click or self.steps[index].goto:
                break
        return self.steps
