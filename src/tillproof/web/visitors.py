"""Who is asking: the token, the login that stands for it, and the access code."""

import hashlib
import hmac
import threading
import time
from collections import deque
from dataclasses import dataclass

from starlette.requests import Request
from starlette.responses import Response

from tillproof.web.refusals import Refused
from tillproof.web.settings import Settings

_COOKIE = "tillproof-login"
_LOGIN_S = 14 * 24 * 3600
_MOST_WRONG, _WRONG_WITHIN_S = 10, 600
_MOST_WRONG_CODES = 200
_REMEMBERED_WRONG = 10_000


@dataclass(frozen=True)
class Visitor:
    is_operator: bool
    """Needs no access code, and has no caps."""
    may_read: bool
    is_logged_in: bool
    address: str


def visitor_of(request: Request) -> Visitor:
    visitor: Visitor = request.state.visitor
    return visitor


class Keys:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._wrong: deque[tuple[float, str, str]] = deque(maxlen=_REMEMBERED_WRONG)
        self._counting = threading.Lock()

    def identify(self, request: Request) -> Visitor:
        settings, address = self._settings, request.client.host if request.client else ""
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        has_token = bool(settings.token) and scheme.lower() == "bearer"
        if has_token:
            self._check("token", bearer, settings.token, address)
        is_logged_in = self._is_valid(request.cookies.get(_COOKIE, ""))
        is_operator = has_token or is_logged_in or not (settings.token or settings.public)
        return Visitor(is_operator, is_operator or settings.public, is_logged_in, address)

    def log_in(self, request: Request, token: str, response: Response) -> None:
        self._check("token", token, self._settings.token, visitor_of(request).address)
        until = str(int(time.time()) + _LOGIN_S)
        response.set_cookie(
            _COOKIE,
            f"{until}.{self._signature(until)}",
            max_age=_LOGIN_S,
            httponly=True,
            samesite="lax",
            secure=request.headers.get("origin", "").startswith("https:"),
        )

    def log_out(self, response: Response) -> None:
        response.delete_cookie(_COOKIE)

    def check_access_code(self, visitor: Visitor, code: str) -> None:
        if not self._settings.access_code:
            raise Refused(403, "This dashboard does not let visitors start live runs.")
        if not code.strip():
            raise Refused(403, "A live run needs the access code.", "Ask the dashboard's operator.")
        self._check("access code", code, self._settings.access_code, visitor.address)

    def _check(self, name: str, given: str, secret: str | None, address: str) -> None:
        with self._counting:
            since = time.monotonic() - _WRONG_WITHIN_S
            while self._wrong and self._wrong[0][0] < since:
                self._wrong.popleft()
            wrong = [theirs for _, what, theirs in self._wrong if what == name]
            # A code is short enough to be guessed from many addresses together.
            is_besieged = name != "token" and len(wrong) >= _MOST_WRONG_CODES
            if is_besieged or wrong.count(address) >= _MOST_WRONG:
                raise Refused(429, f"The {name} was wrong too often.", "Wait ten minutes.")
            if secret and _same(given.strip(), secret):
                return
            self._wrong.append((time.monotonic(), name, address))
        raise Refused(401 if name == "token" else 403, f"That is not the {name}.")

    def _is_valid(self, cookie: str) -> bool:
        until, _, signature = cookie.partition(".")
        is_signed = bool(self._settings.token) and _same(signature, self._signature(until))
        return is_signed and time.time() < int(until)

    def _signature(self, until: str) -> str:
        """By the token, so that a new token ends every login, and a restart ends none."""
        key = _bytes(self._settings.token or "")
        return hmac.new(key, _bytes(f"login until {until}"), hashlib.sha256).hexdigest()


def _same(given: str, secret: str) -> bool:
    return hmac.compare_digest(_bytes(given), _bytes(secret))


def _bytes(text: str) -> bytes:
    return text.encode(errors="backslashreplace")
