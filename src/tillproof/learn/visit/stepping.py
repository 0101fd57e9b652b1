"""Takes one written step in a tab: finds its control, clears what covers it, and acts."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urljoin

from playwright.sync_api import Error, Frame, Locator

from tillproof.browser.locating import find, in_frame
from tillproof.core.errors import InputError
from tillproof.learn.hosts import origin_of, provider_of, without_session
from tillproof.learn.page import words
from tillproof.learn.page.naming import FIT_IN_PART
from tillproof.learn.page.view import READER, Control, View, look, view_of
from tillproof.learn.path import Known
from tillproof.learn.visit import safety
from tillproof.learn.visit.setback import Setback, stuck
from tillproof.learn.visit.tab import Tab
from tillproof.shop.file.schema import Step
from tillproof.shop.templates import fill, fill_url

_PATIENCE_S = {False: 1.5, True: 4}
_LATE_REQUEST_S = 1
_MOST_OVERLAYS = 4


@dataclass(frozen=True)
class Aim:
    frame: Frame
    view: View

    @property
    def element(self) -> Locator:
        return self.frame.locator(f"css={self.view.pin}")

    @property
    def control(self) -> Control:
        return self.view.aimed_at


def describe(step: Step) -> str:
    return f"{step.verb} {getattr(step, step.verb)[0]}" if step.verb else f"goto {step.goto}"


class Stepper:
    def __init__(self, tab: Tab, values: Mapping[str, str], known: Known) -> None:
        self.tab, self.known = tab, known
        self.values = dict(values)
        self.notes: list[str] = []
        self.pages: list[View] = []
        """Each page as it was when something on it was pressed."""
        self._typed = False
        self._begun_before_click: int | None = None
        self._closed: set[tuple[str, ...]] = set()

    @property
    def patience_s(self) -> float:
        return _PATIENCE_S[self.tab.patient]

    def take(self, step: Step) -> None:
        self.tab.traffic.step = describe(step)
        if step.verb is None:
            self._go_to(urljoin(self.tab.url, fill_url(step.goto or "", self.values)))
            return
        locators = getattr(step, step.verb)
        if step.verb != "fill":
            self.finish_typing()
        if step.verb == "wait_for":
            seen = self.tab.wait(lambda: find(self.tab.page, locators), 0 if step.optional else 10)
            if seen is None and not step.optional:
                raise Setback("missing-control", "It never appears.")
            return
        for is_last_try in (False, True):
            if (aim := self.reach(locators, optional=step.optional)) is None:
                return
            try:
                self._use(step, aim)
                return
            except Setback as setback:
                if is_last_try or setback.cause != "unusable-control":
                    raise
                # A script may draw the control anew just then, or open a dialog over it.
                if not (_is_gone(aim) or self._is_covered(locators)):
                    raise

    def _is_covered(self, locators: Sequence[str]) -> bool:
        aim = self.aim(locators)
        return aim is not None and aim.view.covered

    def _use(self, step: Step, aim: Aim) -> None:
        assert step.verb is not None
        locators = getattr(step, step.verb)
        value = fill(step.value or "", self.values)
        if step.verb == "select":
            self._check_the_option(aim, locators, value)
        self._typed = step.verb == "fill"
        self.pages += [aim.view] if step.verb == "click" else []
        self._begun_before_click = self.tab.traffic.begun if step.verb == "click" else None
        if step.optional or safety.dismisses(aim.control):
            self._begun_before_click = None
        self.tab.make(step.verb, value, aim.element, aim.view)

    def finish_typing(self) -> None:
        """Leaves the field, as a person does, and waits for what that sets off."""
        if self._typed:
            self.tab.settle(leave_field=True)
        self._typed = False

    def aim(self, locators: Sequence[str]) -> Aim | None:
        """A locator that finds one thing wins over an earlier one that finds several."""
        with self.tab.watchdog.watching(), suppress(Error):
            if answer := self.tab.page.evaluate(f"it => {READER}.aimByLocator(it)", locators[0]):
                return Aim(self.tab.page.main_frame, view_of(answer))
        loose = [each for each in locators if len(locators) == 1 or each.startswith(FIT_IN_PART)]
        several = None
        for locator, exact in [
            *((each, True) for each in locators),
            *((each, False) for each in loose),
        ]:
            found = in_frame(self.tab.page.main_frame, locator, exact=exact).filter(visible=True)
            try:
                with self.tab.watchdog.watching():
                    answer = found.evaluate_all(f"found => {READER}.aimAt(found)")
            except Error as error:
                if "selector" in error.message.lower() or "role" in error.message.lower():
                    raise InputError(f"{locator!r} is not a valid locator.") from None
                return None  # The page is on its way to another.
            if answer is not None:
                aim = Aim(self.tab.page.main_frame, view_of(answer))
                if aim.view.matches == 1:
                    return aim
                several = several or aim
        return several

    def aim_at(self, control: Control, frame: Frame | None = None) -> Aim | None:
        frame = frame or self.tab.page.main_frame
        with self.tab.watchdog.watching(), suppress(Error):
            if answer := frame.evaluate(f"n => {READER}.aimAtNumber(n)", control.handle):
                return Aim(frame, view_of(answer))
        return None

    def is_newly_broken(self, url: str) -> bool:
        signature = self.tab.traffic.failed_frames.get(url.partition("#")[0])
        return signature is not None and signature not in self.known.requests

    def reach(self, locators: Sequence[str], *, optional: bool = False) -> Aim | None:
        seen: Aim | None = None

        def usable() -> Aim | None:
            nonlocal seen
            seen = self.aim(locators)
            if seen and not seen.view.covered:
                return None if seen.control.disabled else seen
            if not optional and self.clear_an_overlay():
                return usable()
            return None

        if (aim := self.tab.wait(usable, 0 if optional else self.patience_s)) or optional:
            return aim
        if seen is None:
            raise stuck("Nothing on the page fits it.")
        state = (
            "disabled" if seen.control.disabled else "covered by something that cannot be closed"
        )
        message = f"“{seen.control.label or locators[0]}” is {state}."
        raise Setback("unusable-control", message, healable=True)

    def clear_an_overlay(self) -> bool:
        """Closes the banner or dialog that lies on top, if there is one."""
        for frame in self.tab.page.frames if len(self._closed) < _MOST_OVERLAYS else ():
            with suppress(Error):
                if self._clear_in(frame):
                    return True
        return False

    def _clear_in(self, frame: Frame) -> bool:
        is_inner = frame.parent_frame is not None
        if is_inner and (provider_of(frame.url) or origin_of(frame.url) == origin_of(self.tab.url)):
            return False
        if is_inner and not (frame.url.startswith("http") and frame.frame_element().is_visible()):
            return False
        with self.tab.watchdog.watching():
            view = look(frame, whole=False)
        # Consent managers fill a frame of their own, in which nothing lies over anything.
        for control in view.controls if is_inner and words.COOKIES(view.words) else ():
            control.overlay, control.on_top = view.text, True
        closer = best_closer(view, known=self.tab.knows_the_buyer)
        if closer is None or (mark := (view.url, closer.overlay, closer.label)) in self._closed:
            return False
        self._closed.add(mark)
        aim = self.aim_at(closer, frame)
        if aim is None or aim.control.identity != closer.identity:
            return False
        view.target = closer.number
        with suppress(Setback):
            self.tab.make("click", "", aim.element, view)
        self.notes.append(f"A banner or dialog was closed with “{closer.label or '×'}”.")
        return True

    def _check_the_option(self, aim: Aim, locators: Sequence[str], value: str) -> None:
        def offered(found: Aim | None) -> Aim | None:
            options = found.control.options if found else ()
            return found if any(value in o[:2] and not o.disabled for o in options) else None

        if not offered(aim) and not self.tab.wait(
            lambda: offered(self.aim(locators)), self.patience_s
        ):
            raise Setback("unusable-control", f"“{value}” cannot be chosen.", healable=True)

    def await_the_click(self) -> None:
        """For before a `goto`, which would cut off a request that the click has yet to send."""
        traffic, begun = self.tab.traffic, self._begun_before_click
        if begun is None:
            return
        if traffic.begun == begun:
            self.tab.wait(lambda: traffic.begun > begun or None, _LATE_REQUEST_S)
            self.tab.settle()
        if traffic.refusals and not (failure := self.tab.explain(stuck(""))).healable:
            raise failure

    def _go_to(self, url: str) -> None:
        self.finish_typing()
        was_led_there = self._begun_before_click is not None
        self._begun_before_click = None
        if not was_led_there or without_session(self.tab.page.url) != without_session(url):
            self.tab.open(url)


def _is_gone(aim: Aim) -> bool:
    with suppress(Error):
        return not aim.element.count()
    return True


def best_closer(view: View, *, known: bool) -> Control | None:
    def rank(control: Control) -> int:
        # Refusing cookies keeps some shops from loading their payment scripts.
        if safety.is_about_cookies(control) and words.ACCEPT(control.words):
            return 0 if not words.CLOSE(control.words) else 1
        return 3 if words.ACCEPT(control.words) else 2

    closers = (c for c in view.controls if c.on_top and not c.disabled and safety.dismisses(c))
    return min(
        (c for c in closers if safety.may_press(c, view, known=known)), key=rank, default=None
    )
