"""A visitor's browser steps, told in the same terms as their plain requests."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from tillproof.browser import cookies
from tillproof.browser.chromium import Chromium
from tillproof.browser.steps import Gesture
from tillproof.browser.visit import StuckError, Visit
from tillproof.shop.session import Page, Session

_LONGEST_PAUSE_S = 6


class Browsing:
    def __init__(self, chromium: Chromium, session: Session) -> None:
        site = session.site
        self._session = session
        self._visit = Visit(chromium.new_context(), site.own, site.timeout_s)
        self._last_shop_page = site.url
        self._left_open = False

    def open(self, url: str) -> tuple[Page, str | None]:
        """The page that came of it, and what went wrong if anything did."""
        if self._left_open:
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
        return self.open(self._visit.page.url if not self._left_open else self._last_shop_page)[0]

    def leave_tab_open(self) -> None:
        """What the visitor does next happens in a new tab, while this one waits to be paid."""
        self._left_open = True

    def wait_for_a_window(self, fits: Callable[[str], bool]) -> Page:
        """A page may show a message for a moment before it sends the visitor on."""
        visit = self._visit
        before = {(tab, tab.url) for tab in visit.tabs()}

        def opened() -> bool:
            return any(fits(tab.url) and (tab, tab.url) not in before for tab in visit.tabs())

        with self._step() as page:
            if visit.wait(opened, _LONGEST_PAUSE_S):
                visit.wait_until_quiet()
        return page

    def has_window(self, fits: Callable[[str], bool]) -> bool:
        return any(fits(tab.url) for tab in self._visit.tabs())

    def is_popup(self, fits: Callable[[str], bool]) -> bool:
        return any(fits(tab.url) and tab.opener() for tab in self._visit.tabs())

    def press_in_window(self, fits: Callable[[str], bool], locator: str) -> tuple[Page, str | None]:
        """Presses a button in the provider's window, and goes on in the tab that it came from."""
        window = next(tab for tab in reversed(self._visit.tabs()) if fits(tab.url))
        self._visit.page, self._left_open = window.opener() or window, False
        trouble = None
        with self._step() as page:
            try:
                self._visit.make(Gesture("click", (locator,)), window)
            except StuckError as stuck:
                trouble = str(stuck)
        return page, trouble

    def photograph(self) -> None:
        self._visit.photograph()

    def close(self, evidence: Path) -> None:
        self._visit.close(evidence)

    @contextmanager
    def _step(self) -> Iterator[Page]:
        visit, page = self._visit, Page()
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
