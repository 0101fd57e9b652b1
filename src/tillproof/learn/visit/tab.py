"""One visit to a live shop. Discovery, heals and replays all act through it, and so under guard."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from playwright.sync_api import BrowserContext, Dialog, Error, Locator, Page

from tillproof.core.errors import HarnessError
from tillproof.learn.hosts import is_same_site, without_session
from tillproof.learn.page import words
from tillproof.learn.page.view import READER, Control, View, look, reader_script
from tillproof.learn.path import CheckoutPath
from tillproof.learn.visit import safety
from tillproof.learn.visit.barrier import Barrier
from tillproof.learn.visit.order_button import is_the_order_button
from tillproof.learn.visit.safety import Leeway, Refusal
from tillproof.learn.visit.setback import OrderPlaced, Setback
from tillproof.learn.visit.traffic import Traffic
from tillproof.learn.visit.walls import Wall, wall_in_answer, wall_on
from tillproof.learn.visit.watchdog import Watchdog

_Found = TypeVar("_Found")
_POLL_MS = 8
_PATIENT_POLL_MS = 80
_QUIET_S = 0.25
# After this long, a page that keeps reading or moving is taken as it is.
_RESTLESS_S = 3
_GRACE_S = 2
_GESTURE_MS = 4000
_OUR_SIDE = ("ERR_PROXY", "ERR_SOCKS", "ERR_INTERNET_DISCONNECTED", "ERR_NETWORK_CHANGED")


class Tab:
    def __init__(
        self,
        context: BrowserContext,
        barrier: Barrier,
        url: str,
        timeout_s: float,
        *,
        patient: bool,
    ) -> None:
        """A patient tab lets each page come to rest. Any other waits only for work that it sees."""
        self.context, self.barrier, self.url = context, barrier, url
        self.patient, self.timeout_s = patient, timeout_s
        self.traffic = Traffic(context, url, timeout_s)
        self.watchdog = Watchdog(timeout_s + _GRACE_S)
        self.knows_the_buyer = False
        self.path: CheckoutPath | None = None
        """The path that is being replayed or healed."""
        self._seen_as_a_stranger: set[str] = set()
        self._is_removing = False
        context.add_init_script(reader_script())
        self.page = context.new_page()
        self.page.on("dialog", self._answer)
        context.on("page", _close)

    def look(self, *, whole: bool = True) -> View:
        for _ in range(3):
            with self.watchdog.watching(), suppress(Error):
                return look(self.page, whole=whole)
            self.settle()  # The page is on its way to another.
        raise Setback("error-page", "The page never comes to rest, or has crashed.")

    def open(self, url: str) -> None:
        address = without_session(url)
        if not is_same_site(url, self.url) and address not in self._seen_as_a_stranger:
            raise Setback("unsafe-step", "The address is not the shop's, so it was not opened.")
        if self.knows_the_buyer and address not in self._seen_as_a_stranger:
            message = "The address was not opened: with the buyer's details given, it may order."
            raise Setback("unsafe-step", message, healable=True)
        self._seen_as_a_stranger.add(address)
        self.barrier.leeway = Leeway.USUAL
        self.traffic.refusals.clear()
        # A script may send the page elsewhere at the same moment, and then it is asked again.
        for _ in range(2):
            stopped = len(self.barrier.stopped)
            try:
                self.page.goto(url, wait_until="commit", timeout=self.timeout_s * 1000)
                break
            except Error as error:
                if "Timeout" in error.message:
                    message = f"The page did not answer within {self.timeout_s:g} s."
                    raise Setback("unreachable", message) from None
                if self.barrier.stopped[stopped:] or self.traffic.page.failure:
                    break
                self.settle()
        self.settle()
        self.check_the_page(stopped, is_opened=True)

    def go_back(self, url: str) -> None:
        """To a page that this tab has been on. Only its address is asked for, with no form."""
        self._seen_as_a_stranger.add(without_session(url))
        self.open(url)

    def make(self, verb: str, value: str, element: Locator, view: View) -> None:
        """`view` is the page as it was when aimed at the element."""
        control = view.aimed_at
        if self.knows_the_buyer and safety.shows_a_placed_order(view):
            raise OrderPlaced
        ruling = self._judge(verb, value, control, view, known=self.knows_the_buyer)
        if isinstance(ruling, Refusal):
            message = f"“{control.label or control.tag}” was left alone, since {ruling.reason}."
            hint = "If the path's file asks for that, take the step out."
            raise Setback("unsafe-step", message, hint, healable=True)
        if not self.knows_the_buyer:
            self._seen_as_a_stranger.add(without_session(view.url))
        self.knows_the_buyer |= verb == "fill" and safety.tells_who_buys(control)
        with self._allowing(ruling, control) as stopped:
            self._gesture(verb, value, element)
            if verb == "fill":  # What typing sets off is waited for when the field is left.
                return
            self.settle()
            self.check_the_page(stopped if control.is_pressable else None)

    def may_press(self, control: Control, view: View, *, known: bool = False) -> bool:
        ruling = self._judge("click", "", control, view, known=known or self.knows_the_buyer)
        return not isinstance(ruling, Refusal)

    def _judge(
        self, verb: str, value: str, control: Control, view: View, *, known: bool
    ) -> Leeway | Refusal:
        if self.path and is_the_order_button(self.path, control, view):
            return Refusal("it is the path's order button")
        return safety.judge(verb, value, control, view, known=known)

    def settle(self, *, leave_field: bool = False) -> None:
        traffic, patient, shape = self.traffic, self.patient, None
        calm_since = restless_since = time.monotonic()
        deadline = calm_since + 2 * self.timeout_s
        while (now := time.monotonic()) < deadline:
            pulse: dict[str, Any] = {"state": "loading"}
            with self.watchdog.watching(), suppress(Error):
                pulse = (
                    self.page.evaluate(f"how => {READER}?.pulse(how)", [leave_field, patient]) or {}
                )
            if traffic.is_owed or pulse.get("state") == "loading":
                calm_since = restless_since = now
            elif now - restless_since > _RESTLESS_S:
                return
            elif not traffic.is_idle or pulse.get("busy") or pulse.get("state") == "interactive":
                calm_since = now
            elif not patient:
                return
            elif pulse.get("shape") != shape:
                calm_since, shape = now, pulse.get("shape")
            elif now - max(calm_since, traffic.stirred) > _QUIET_S:
                return
            # A slow answer is no reason to keep asking at this rate.
            is_slow = patient or now - traffic.stirred > _QUIET_S
            self.pause(_PATIENT_POLL_MS if is_slow else _POLL_MS)

    def wait(self, find: Callable[[], _Found | None], patience_s: float) -> _Found | None:
        """Time in which the shop is at work does not count, up to its time-out."""
        start = idle_since = time.monotonic()
        pause_ms = _POLL_MS
        while (found := find()) is None:
            now = time.monotonic()
            idle_since = idle_since if not self.traffic.is_owed else now
            is_reading = not self.traffic.is_idle and now - start < 3 * patience_s
            if (now - idle_since >= patience_s and not is_reading) or now - start > self.timeout_s:
                break
            self.pause(pause_ms)
            pause_ms = min(2 * pause_ms, 250)
        return found

    def pause(self, milliseconds: int) -> None:
        """Playwright delivers events only while it is being called."""
        try:
            self.page.wait_for_timeout(milliseconds)
        except Error:
            self.watchdog.check()
            raise HarnessError("The browser ended in the middle of the walk.") from None

    def check_the_page(self, stopped_before: int | None = None, *, is_opened: bool = False) -> None:
        answer = self.traffic.page
        for asked, reason in (
            self.barrier.stopped[stopped_before:] if stopped_before is not None else ()
        ):
            if asked.moves_the_page:
                message = f"The request that followed was stopped, since {reason}."
                raise Setback("unsafe-step", message, healable=True)
        if answer.failure.startswith(_OUR_SIDE) or answer.status == 407:
            message = f"The proxy or the network failed on our side: {answer.failure or 407}."
            raise HarnessError(message, "Check access.proxy, and this machine's connection.")
        if answer.failure:
            raise Setback("unreachable", f"{answer.request} failed with {answer.failure}.")
        if late := self.traffic.unanswered():
            raise Setback("unreachable", f"{late} got no answer within {self.timeout_s:g} s.")
        if answer.status >= 400 or wall_in_answer(answer.status, answer.headers, ""):
            self.check_for_a_wall()
            # A page that is opened by its address may have moved. A form may want another field.
            has_moved = is_opened and answer.status in (404, 410)
            if answer.status not in (400, 422) or is_opened:
                message = f"{answer.request} answered {answer.status}."
                raise Setback("error-page", message, healable=has_moved)

    def check_for_a_wall(self) -> None:
        answer = self.traffic.page
        wall: Wall | None = self.traffic.wall()
        if wall := wall or wall_on(self.look(whole=False), answer.status, answer.headers):
            raise Setback("bot-wall", wall.message, wall.hint)

    def explain(self, setback: Setback) -> Setback:
        """A control that is missing may be the mere sign of a wall, or of the shop's error."""
        if not setback.healable or setback.cause == "unsafe-step":
            return setback
        try:
            if self.knows_the_buyer and safety.shows_a_placed_order(self.look(whole=False)):
                return OrderPlaced()
            self.check_for_a_wall()
            if setback.cause != "error-page":
                self.check_the_page()
        except Setback as cause:
            return cause
        for answer in self.traffic.refusals:
            if answer.status >= 500 and answer.request.method != "GET":
                failure = f"{self.traffic.describe(answer.request)} answered {answer.status}."
                return Setback("error-page", f"{failure} {setback.message}".strip())
        return setback

    def screenshot(self) -> bytes | None:
        with suppress(Error, Setback), self.watchdog.watching():
            height = min(self.page.evaluate("document.documentElement.scrollHeight"), 2400)
            clip: Any = {"x": 0, "y": 0, "width": 1280, "height": max(height, 800)}
            return self.page.screenshot(
                type="jpeg", quality=70, full_page=True, clip=clip, timeout=5000
            )
        return None

    @contextmanager
    def _allowing(self, leeway: Leeway, control: Control) -> Iterator[int]:
        self.barrier.leeway, self.barrier.form_action = leeway, control.action
        self._is_removing = words.REMOVE(control.words, control.marked)
        if control.is_pressable:
            self.traffic.refusals.clear()
        yield len(self.barrier.stopped)
        # The next page's own requests are no part of the address form.
        if leeway is Leeway.ADDRESS:
            self.barrier.leeway = Leeway.USUAL

    def _gesture(self, verb: str, value: str, element: Locator) -> None:
        try:
            match verb:
                case "click":
                    element.click(timeout=_GESTURE_MS)
                case "check":
                    element.check(timeout=_GESTURE_MS)
                case "select":
                    element.select_option(value, timeout=_GESTURE_MS)
                case "press":
                    element.press(value, timeout=_GESTURE_MS)
                case "fill":
                    element.fill(value, timeout=_GESTURE_MS)
        except Error as error:
            if "click action done" in error.message:
                return  # Its page is slow to come, which is waited for next.
            lacks_it = "did not find some options" in error.message
            reason = "it has no such option" if lacks_it else "it does not respond"
            raise Setback(
                "unusable-control", f"Could not {verb}: {reason}.", healable=True
            ) from None

    def _answer(self, dialog: Dialog) -> None:
        """A question to a known buyer may be whether to order."""
        is_harmless = self._is_removing or not self.knows_the_buyer or dialog.type == "beforeunload"
        with suppress(Error):
            dialog.accept() if is_harmless else dialog.dismiss()


def _close(popup: Page) -> None:
    with suppress(Error):
        popup.close()
