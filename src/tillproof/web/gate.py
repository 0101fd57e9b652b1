"""Every request passes here: its Host, its Origin, its size and its visitor."""

import logging
from collections.abc import Callable
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tillproof.core.errors import TillproofError
from tillproof.web.refusals import Refused
from tillproof.web.settings import is_loopback
from tillproof.web.site import Site

logger = logging.getLogger(__name__)

_LARGEST_BODY_BYTES = 64_000
_READING = ("GET", "HEAD")
_NEEDS_NO_LOGIN = ("/login", "/health")
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; form-action 'self'; frame-ancestors 'none'; "
    "base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    # Under no-referrer, a browser sends a form with `Origin: null`.
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Gate:
    def __init__(
        self, app: ASGIApp, site: Site, refuse: Callable[[Request, TillproofError], Response]
    ) -> None:
        self._app, self._site, self._refuse = app, site, refuse
        self._names = {urlsplit(origin).hostname for origin in site.settings.origins}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return
        request, has_begun = Request(scope, receive), False

        async def send_guarded(message: Message) -> None:
            nonlocal has_begun
            if message["type"] == "http.response.start":
                has_begun, headers = True, MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        try:
            self._admit(request)
            await self._app(scope, receive, send_guarded)
        except Exception as error:
            if not isinstance(error, TillproofError):
                logger.exception("The dashboard broke on a %s.", request.method)
            if not has_begun:
                await self._refuse(request, _told(error))(scope, receive, send_guarded)

    def _admit(self, request: Request) -> None:
        self._check_host(request)
        self._check_origin(request)
        if request.method not in _READING:
            _check_size(request)
        request.state.visitor = visitor = self._site.keys.identify(request)
        path = request.scope["path"]
        if not (visitor.may_read or path in _NEEDS_NO_LOGIN or path.startswith("/static/")):
            hint = "Log in, or send the header Authorization: Bearer TOKEN."
            raise Refused(401, "This dashboard needs its token.", hint)

    def _check_host(self, request: Request) -> None:
        """A page elsewhere can point its own name at this machine, but cannot hide that name."""
        try:
            name = urlsplit(f"//{request.headers.get('host', '')}").hostname or ""
        except ValueError:
            name = ""
        # Off loopback it has a token or is public, and a borrowed name gains nothing by either.
        takes_any = not (self._names or self._site.settings.is_on_loopback)
        if not (name and (takes_any or is_loopback(name) or name in self._names)):
            raise Refused(421, "The dashboard does not answer to that name.", "See its --url.")

    def _check_origin(self, request: Request) -> None:
        origin, host = request.headers.get("origin"), request.headers["host"].lower()
        own = (None, f"http://{host}", f"https://{host}", *self._site.settings.origins)
        fetched = request.headers.get("sec-fetch-site", "none")
        is_sent_from_elsewhere = request.method not in _READING and fetched.endswith("-site")
        if origin not in own or is_sent_from_elsewhere:
            hint = "Nothing was done. Behind a proxy, give the dashboard its address with --url."
            raise Refused(403, "That request came from another site.", hint)


def _check_size(request: Request) -> None:
    if "transfer-encoding" in request.headers:
        raise Refused(411, "A request must state its length.")
    if int(request.headers.get("content-length", 0)) > _LARGEST_BODY_BYTES:
        raise Refused(413, f"A request can have {_LARGEST_BODY_BYTES:,} bytes at most.")


def _told(error: Exception) -> TillproofError:
    if isinstance(error, TillproofError):
        return error
    return Refused(500, "The dashboard broke.", "Its log has the cause.")
