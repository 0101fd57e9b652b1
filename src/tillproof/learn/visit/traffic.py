"""Follows a tab's requests: which are worth waiting for, and which went wrong."""

import re
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlsplit

from playwright.sync_api import BrowserContext, ConsoleMessage, Error, Request, Response, WebError

from tillproof.learn.hosts import is_same_site, is_tracker
from tillproof.learn.path import Known
from tillproof.learn.visit.walls import Wall, wall_in_answer

_WAITED_FOR = ("document", "xhr", "fetch", "script")
_PICTURES = ("image", "media", "font")
# A read that takes longer may be a long poll. What needs its answer is waited for by its own step.
_READ_PATIENCE_S = 3
_ROUTING_KEYS = ("route", "action", "controller", "wc-ajax", "main_page", "do", "r", "p", "page")
_ID_OR_HASH = re.compile(r"(?<![A-Za-z0-9])(?=[A-Za-z_]*\d)\w{6,}|(?<![A-Za-z])\d+")
# The first is told better by the request itself, and the others by the barrier.
_ECHO = re.compile(r"Failed to load resource|net::ERR_ABORTED")
_CUT_SHORT = re.compile(r"Failed to fetch$|AbortError|(?:Network Error|Request aborted)$")
_MOST_KEPT = 200


@dataclass(frozen=True)
class Trouble:
    message: str
    step: str
    unmasked: str | None = field(default=None, repr=False)
    """Its signature with any secret in it, by which a path may know it."""


@dataclass
class PageAnswer:
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    failure: str = ""
    request: str = ""


class Traffic:
    def __init__(self, context: BrowserContext, shop_url: str, timeout_s: float) -> None:
        self.shop_url = shop_url
        self.redact: Callable[[str], str] = str
        """An error's signature is saved in the path."""
        self.step = ""
        self.page = PageAnswer()
        self.failed: dict[str, Trouble] = {}
        """By a signature that is the same from one run to the next, as are the errors."""
        self.failed_frames: dict[str, str] = {}
        """By address, with the failure's signature."""
        self.errors: dict[str, Trouble] = {}
        self.refusals: list[Response] = []
        """The shop's error answers to its own scripts, since the last gesture that may send any."""
        self.begun = 0
        self.stirred = time.monotonic()
        self._timeout_s = timeout_s
        self._deadlines: dict[Request, float] = {}
        context.on("request", self._began)
        context.on("response", self._answered)
        context.on("requestfinished", self._ended)
        context.on("requestfailed", self._failed)
        context.on("console", self._logged)
        context.on("weberror", self._thrown)

    @property
    def noise(self) -> Known:
        return Known.model_validate({"requests": list(self.failed), "errors": list(self.errors)})

    @property
    def is_idle(self) -> bool:
        now = time.monotonic()
        return not any(deadline > now for deadline in self._deadlines.values())

    @property
    def is_owed(self) -> bool:
        """Whether the shop has yet to answer a page or a write."""
        now = time.monotonic()
        return any(end > now and self._matters(request) for request, end in self._deadlines.items())

    def unanswered(self) -> str | None:
        now = time.monotonic()
        late = (r for r, end in self._deadlines.items() if end <= now and self._matters(r))
        return next(map(self.describe, late), None)

    def wall(self) -> Wall | None:
        for response in self.refusals:
            text = ""
            with suppress(Error, UnicodeDecodeError):
                text = response.text()[:20_000]
            if wall := wall_in_answer(response.status, response.headers, text):
                return wall
        return None

    def describe(self, request: Request) -> str:
        """Without the query's values, which may be secret, apart from those that name a page."""
        parts = urlsplit(request.url)
        host = "" if is_same_site(request.url, self.shop_url) else parts.hostname or ""
        route = "&".join(f"{k}={v}" for k, v in parse_qsl(parts.query) if k in _ROUTING_KEYS)
        return f"{request.method} {host}{parts.path[:120]}{'?' if route else ''}{route[:80]}"

    def _matters(self, request: Request) -> bool:
        if request.method != "GET":
            return is_same_site(request.url, self.shop_url) or _moves_the_page(request)
        return _moves_the_page(request)

    def _began(self, request: Request) -> None:
        if request.resource_type in _WAITED_FOR and not is_tracker(request.url):
            self.begun += 1
            self.stirred = time.monotonic()
            patience_s = self._timeout_s if self._matters(request) else _READ_PATIENCE_S
            self._deadlines[request] = self.stirred + patience_s

    def _answered(self, response: Response) -> None:
        request = response.request
        if _moves_the_page(request):
            if not 300 <= response.status < 400:
                self.page = PageAnswer(
                    response.status, response.headers, "", self.describe(request)
                )
                # What the page before had asked for is never answered now.
                self._deadlines = {r: end for r, end in self._deadlines.items() if r is request}
            return
        if response.headers.get("content-type", "").startswith("text/event-stream"):
            self._ended(request)
        if response.status >= 400:
            self._note(request, f"answered {response.status}")
            if request.resource_type in ("xhr", "fetch") and is_same_site(
                request.url, self.shop_url
            ):
                self.refusals.append(response)

    def _ended(self, request: Request) -> None:
        if self._deadlines.pop(request, None):
            self.stirred = time.monotonic()

    def _failed(self, request: Request) -> None:
        self._ended(request)
        failure = (request.failure or "").removeprefix("net::")
        if "ERR_ABORTED" in failure:
            return
        if _moves_the_page(request):
            self.page = PageAnswer(0, {}, failure, self.describe(request))
        else:
            self._note(request, f"failed with {failure}")

    def _note(self, request: Request, how: str) -> None:
        described = self.describe(request)
        is_browsers_own = described.endswith("/favicon.ico") or not request.url.startswith("http")
        if is_tracker(request.url) or is_browsers_own or len(self.failed) >= _MOST_KEPT:
            return
        host, slash, rest = described.partition("/")
        # Which pictures a page shows changes from visit to visit.
        rest = f"* ({request.resource_type}s)" if request.resource_type in _PICTURES else rest
        # A request that is known to be refused is news when it comes to crash.
        crashes = " 5xx" if how.startswith("answered 5") else ""
        signature = f"{host}{slash}{_ID_OR_HASH.sub('*', rest)}{crashes}"
        if request.resource_type == "document":
            self.failed_frames[request.url.partition("#")[0]] = signature
        self.failed.setdefault(signature, Trouble(f"{described} {how}.", self.step))

    def _logged(self, message: ConsoleMessage) -> None:
        if message.type == "error" and not is_tracker(message.location.get("url", "")):
            self._complain(message.text)

    def _thrown(self, thrown: WebError) -> None:
        source = re.search(r"https?://[^\s)]+", thrown.error.stack or "")
        if not (source and is_tracker(source[0])):
            self._complain(f"Uncaught {thrown.error.name or 'error'}: {thrown.error.message}")

    def _complain(self, text: str) -> None:
        named = re.findall(r"https?://[^\s'\")]+", text)
        if _ECHO.search(text) or any(map(is_tracker, named)) or len(self.errors) >= _MOST_KEPT:
            return
        line = re.sub(r"(https?://[^\s?'\"]+)\?[^\s'\")]*", r"\1", text.strip().partition("\n")[0])
        shown = self.redact(line)
        signature, unmasked = (_ID_OR_HASH.sub("*", each)[:160] for each in (shown, line))
        # A request that is cut short by the next page, or by us, makes scripts complain. One that
        # really failed is reported as a request.
        if not _CUT_SHORT.search(line):
            self.errors.setdefault(signature, Trouble(shown[:300], self.step, unmasked))


def _moves_the_page(request: Request) -> bool:
    with suppress(Error):
        return request.is_navigation_request() and request.frame.parent_frame is None
    return False
