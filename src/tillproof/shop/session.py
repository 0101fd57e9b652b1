"""One visitor's browser, reduced to HTTP: cookies and redirects, and only ever to the shop."""

import re
import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from http.client import HTTPMessage
from http.cookiejar import CookieJar
from types import SimpleNamespace
from typing import Any
from urllib.parse import urljoin, urlsplit
from urllib.request import Request

from tillproof.core.history import Exchange
from tillproof.core.hosts import is_local
from tillproof.shop.transport import Address, Headers, NoReplyError, Problem, Transport

_MOST_REDIRECTS = 10
_LONGEST_PATH = 200
_LONGEST_RETRY_AFTER_S = 65
_BACKOFF_S = (1, 2, 4)
_BROWSER_HEADERS = {
    "Accept-Encoding": "gzip, deflate",
    "Connection": "keep-alive",
    "User-Agent": "Mozilla/5.0 (compatible; tillproof)",
    "Accept": "*/*",
}


@dataclass(frozen=True)
class Site:
    url: str
    timeout_s: float
    pace_s: float = 0
    other_ports: Collection[int] = ()
    """Local ports that belong to the shop too."""

    @cached_property
    def transport(self) -> Transport:
        # A local shop's certificate is self-signed, and loading roots for it would be wasted.
        return Transport(verify=not is_local(urlsplit(self.url).hostname or ""))

    def own(self, url: str) -> str | None:
        """The address as the visitor calls it, or None when it is not the shop's."""
        try:
            home, address = urlsplit(self.url), urlsplit(url)
            host, port = address.hostname or "", address.port
        except ValueError:
            return None
        if address.scheme not in ("http", "https"):
            return None
        local = is_local(host) and is_local(home.hostname or "")
        if (host == home.hostname or local) and port == home.port:
            # localhost and 127.0.0.1 are one shop, and must be one cookie jar.
            return self.rehome(url)
        return url if is_local(host) and port in self.other_ports else None

    def as_own(self, url: str) -> str:
        """A shop that knows only its public name is still the one that is running here."""
        return self.own(url) or self.rehome(url)

    def rehome(self, url: str) -> str:
        """The same path and query, at the shop's own address."""
        home = urlsplit(self.url)
        return urlsplit(url)._replace(scheme=home.scheme, netloc=home.netloc, fragment="").geturl()

    def resolve(self, address: str) -> str | None:
        """The full form of an address from the shop file."""
        if address.lower().startswith(("http://", "https://")):
            return self.own(address)
        base, path = self.url.rstrip("/"), f"/{address.lstrip('/')}"
        prefix = urlsplit(base).path
        # A link saved from a page already has the path under which the shop is mounted.
        return base + (path.removeprefix(prefix) if path.startswith(f"{prefix}/") else path)


@dataclass
class Page:
    """What came of one request and the redirects after it."""

    exchanges: list[Exchange] = field(default_factory=list)
    headers: list[Mapping[str, str]] = field(default_factory=list)
    text: str = ""
    url: str = ""
    cookies: dict[str, str] = field(default_factory=dict)

    @property
    def status(self) -> int | None:
        """The shop's answer to the request itself, wherever it then sent the visitor."""
        return self.exchanges[0].status

    @property
    def everything(self) -> str:
        """The places that the visitor was sent to, and the page that they ended on."""
        names = ("location", "refresh", "hx-redirect")
        places = (hop.get(name) for hop in self.headers for name in names)
        return "\n".join([*filter(None, places), self.text])


@dataclass(frozen=True)
class Outgoing:
    method: str
    url: str
    headers: Mapping[str, str] = field(default_factory=dict)
    body: bytes | None = None


class Session:
    def __init__(self, site: Site) -> None:
        self.site = site
        self.jar = CookieJar()

    def visit(self, request: Outgoing) -> Page:
        page = Page()
        for _ in range(_MOST_REDIRECTS):
            status = self._patiently(request, page)
            location = page.headers[-1].get("location") if status else None
            if not (status and 300 <= status < 400 and location):
                break
            if (url := self.site.own(_joined(request.url, location))) is None:
                break
            if status in (307, 308):
                request = Outgoing(request.method, url, request.headers, request.body)
            else:
                kept = {k: v for k, v in request.headers.items() if k.lower() != "content-type"}
                request = Outgoing("GET", url, kept)
        page.cookies = {cookie.name: cookie.value or "" for cookie in self.jar}
        return page

    def post_as_a_server(self, request: Outgoing) -> Exchange:
        """One request with nothing of a browser's about it, whose redirect is not followed."""
        page = Page()
        self._patiently(request, page, from_a_page=False)
        return page.exchanges[0]

    def _patiently(self, request: Outgoing, page: Page, *, from_a_page: bool = True) -> int | None:
        """A rate limit is no finding, so it is waited out for as long as is reasonable."""
        for backoff_s in (*_BACKOFF_S, None):
            if self.site.pace_s:
                time.sleep(self.site.pace_s)
            status, headers, text, problem = self._send(request, from_a_page=from_a_page)
            asked = headers.get("retry-after", "")
            if status != 429 or backoff_s is None:
                break
            wait_s = int(asked) if re.fullmatch("[0-9]{1,9}", asked) else backoff_s
            if wait_s > _LONGEST_RETRY_AFTER_S:
                break
            time.sleep(wait_s)
        path = urlsplit(request.url).path[:_LONGEST_PATH]
        exchange = Exchange(method=request.method, path=path, status=status, problem=problem)
        page.exchanges.append(exchange)
        page.headers.append(headers)
        page.text, page.url = text, request.url
        return status

    def _send(
        self, request: Outgoing, *, from_a_page: bool
    ) -> tuple[int | None, Mapping[str, str], str, Problem | None]:
        site = self.site
        try:
            address = Address.of(request.url)
            headers = self._headers(request, address, from_a_page=from_a_page)
            reply = site.transport.exchange(
                request.method, address, headers, request.body or b"", site.timeout_s
            )
        except NoReplyError as error:
            if error.head:
                self._keep_cookies(error.head, address)
            return None, {}, "", error.problem
        self._keep_cookies(reply.head, address)
        return reply.status, Headers(reply.head), reply.text, None

    def _headers(self, request: Outgoing, to: Address, *, from_a_page: bool) -> dict[str, str]:
        usual = {"Host": to.netloc, **_BROWSER_HEADERS}
        if from_a_page and request.method != "GET":
            origin = "{0.scheme}://{0.netloc}".format(urlsplit(self.site.url))
            usual |= {"Origin": origin, "Referer": f"{origin}/"}
        if cookies := self._cookies_for(to):
            usual["Cookie"] = cookies
        if request.body or request.method in ("POST", "PUT", "PATCH"):
            usual["Content-Length"] = str(len(request.body or b""))
        if to.authorization:
            usual["Authorization"] = to.authorization
        given = {name.lower() for name in request.headers}
        return {n: v for n, v in usual.items() if n.lower() not in given} | dict(request.headers)

    def _cookies_for(self, to: Address) -> str | None:
        if not self.jar:
            return None
        self.jar.add_cookie_header(request := Request(to.url))
        return request.get_header("Cookie")

    def _keep_cookies(self, head: HTTPMessage, address: Address) -> None:
        if "set-cookie" not in head:
            return
        answer: Any = SimpleNamespace(info=lambda: head)  # All that the jar asks of a response.
        self.jar.extract_cookies(answer, Request(address.url))
        # Browsers treat localhost as secure, and shops rely on it.
        for cookie in self.jar:
            cookie.secure = False


def _joined(base: str, location: str) -> str:
    try:
        return urljoin(base, location)
    except ValueError:
        return ""
