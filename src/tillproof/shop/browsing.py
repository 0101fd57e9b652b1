"""A visitor's browser steps, told in the same terms as their plain requests."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from tillproof.browser import cookies
from tillproof.browser.activity import Activity
from tillproof.browser.chromium import Chromium
from tillproof.browser.steps import Gesture
from tillproof.browser.visit import StuckError, Visit, is_cut_off
from tillproof.core.errors import HarnessError
from tillproof.shop.session import Page, Session

_LONGEST_PAUSE_S = 6
_CUT_OFF = (
    "The shop's page cuts the payment popup off, so it never hears of the buyer's approval.",
    "The page's Cross-Origin-Opener-Policy must be same-origin-allow-popups, not same-origin. "
    "In Django, that is the setting SECURE_CROSS_ORIGIN_OPENER_POLICY.",
)


class Browsing:
    def __init__(self, chromium: Chromium, session: Session, *, learns_polls: bool) -> None:
        site, activity = session.site, Activity(chromium.polls, learns=learns_polls)
        self._session = session
        self._visit = Visit(chromium.new_context(), activity, site.own, site.timeout_s)
        self._last_shop_page = site.url
        self._left_open = False
        self._has_moved = False

    @property
    def visit(self) -> Visit:
        return self._visit

    def open(self, url: str) -> tuple[Page, str | None]:
        """The page that came of it, and what went wrong if anything did."""
        # A tab that has shown Chromium's error page may lose the clicks meant for later frames.
        if self._left_open or self._visit.address != self._visit.page.url:
            self._visit.new_tab()
            self._left_open = False
        with self._step() as page:
            status = self._visit.goto(url)
        failed = status is None or status >= 400
        return page, f"The page answered {status or 'nothing'}" if failed else None

    def make(self, gesture: Gesture, *, optional: bool = False) -> tuple[Page, str | None]:
        if self._left_open or self._visit.page.url == "about:blank":
            self.open(self._last_shop_page)
        trouble = None
        with self._step() as page:
            try:
                self._visit.make(gesture, optional=optional)
            except StuckError as stuck:
                trouble = str(stuck)
        return page, trouble

    def reload(self) -> Page:
        return self.open(self._visit.address if not self._left_open else self._last_shop_page)[0]

    def leave_tab_open(self) -> None:
        """What the visitor does next happens in a new tab, while this one waits to be paid."""
        self._left_open = True

    def wait_for_a_window(self, fits: Callable[[str], bool]) -> Page:
        """A page may show a message for a moment before it sends the visitor on."""
        visit = self._visit
        before = {(window, window.url) for window in visit.windows()}

        def opened() -> bool:
            return any(fits(w.url) and (w, w.url) not in before for w in visit.windows())

        with self._step() as page:
            if visit.wait(opened, _LONGEST_PAUSE_S):
                visit.wait_until_quiet()
        return page

    def has_window(self, fits: Callable[[str], bool]) -> bool:
        return any(fits(window.url) for window in self._visit.windows())

    def is_popup(self, fits: Callable[[str], bool]) -> bool:
        """A frame over the shop's page counts as one."""
        windows = self._visit.windows()
        return any(fits(w.url) and (w.parent_frame or w.page.opener()) for w in windows)

    def press_in_window(self, fits: Callable[[str], bool], locator: str) -> tuple[Page, str | None]:
        """Presses a button in the provider's window, and goes on in the tab that it came from."""
        visit = self._visit
        window = next(w for w in reversed(visit.windows()) if fits(w.url))
        tab, opener = window.page, window.page.opener()
        visit.page, self._left_open = opener or tab, False

        def is_left() -> bool:
            # A script hears of the press as it closes the window. A redirect moves the window.
            if window not in visit.windows():
                return True
            by_script = opener or window.parent_frame
            return visit.has_moved(window) and not (by_script and fits(window.url))

        trouble = None
        with self._step() as page:
            try:
                visit.make(Gesture("click", (locator,)), tab)
                visit.wait(is_left, _LONGEST_PAUSE_S)
                visit.wait_until_quiet()
            except StuckError as stuck:
                if is_cut_off(tab):
                    raise HarnessError(*_CUT_OFF) from None
                trouble = str(stuck)
        return page, trouble

    def photograph(self) -> None:
        """Plain requests leave the page as it was, and need no picture."""
        if self._has_moved:
            self._visit.photograph()
        self._has_moved = False

    def close(self, evidence: Path) -> None:
        self._visit.close(evidence)

    @contextmanager
    def _step(self) -> Iterator[Page]:
        visit, page = self._visit, Page()
        self._has_moved = True
        visit.take_news()
        cookies.into_browser(self._session.jar, visit.context)
        yield page
        cookies.out_of_browser(visit.context, self._session.jar)
        page.exchanges, places = visit.take_news()
        page.headers = [{"location": place} for place in places] or [{}]
        page.text, page.url = visit.html(), visit.page.url
        page.cookies = {cookie.name: cookie.value or "" for cookie in self._session.jar}
        if self._session.site.own(page.url):
            self._last_shop_page = page.url
