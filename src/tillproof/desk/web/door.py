"""Who gets in: this machine's name, the owner's login, and forms from the desk's own pages."""

import secrets
from dataclasses import dataclass, field
from urllib.parse import parse_qsl

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

_LARGEST_FORM_BYTES = 256_000
_MOST_FIELDS = 400

HEADERS = {
    # No form leads to PayPal, not even by a redirect, so its chain of hosts need not be known.
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; img-src 'self'; "
    "form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
    # Under no-referrer, a browser sends a form with `Origin: null`.
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class TurnedAway(Exception):
    def __init__(self, status: int, title: str, advice: str) -> None:
        super().__init__(title)
        self.status, self.title, self.advice = status, title, advice


class Form(dict[str, str]):
    def __missing__(self, _name: str) -> str:
        return ""

    def numbered(self, stem: str) -> list[str]:
        """The values of `stem-0`, `stem-1` and so on."""
        values: list[str] = []
        while (name := f"{stem}-{len(values)}") in self:
            values.append(self[name])
        return values


def _new_secret() -> str:
    return secrets.token_urlsafe(24)


@dataclass(frozen=True, repr=False)
class Door:
    """Its secrets are never stored, so no other process can read them, and a restart ends them."""

    port: int
    key: str = field(default_factory=_new_secret)
    form_token: str = field(default_factory=_new_secret)
    _session: str = field(default_factory=_new_secret)

    @property
    def _cookie(self) -> str:
        return f"tillproof-desk-{self.port}"  # Cookies know no ports, and two desks may run.

    def check_host(self, request: Request) -> None:
        """A page elsewhere can point its own name at this machine, but cannot hide that name."""
        port = "" if self.port == 80 else f":{self.port}"
        if request.headers.get("host", "").lower() not in (f"127.0.0.1{port}", f"localhost{port}"):
            raise TurnedAway(421, "Wrong address", f"The desk answers at 127.0.0.1{port} only.")

    def log_in(self, key: str, response: Response) -> None:
        if not _matches(key, self.key):
            advice = "Each start of the desk prints a new link. Open the latest, from its terminal."
            raise TurnedAway(403, "That link is not valid", advice)
        # A Strict cookie would be left out of the return from PayPal.
        response.set_cookie(self._cookie, self._session, httponly=True, samesite="lax")

    def check_login(self, request: Request) -> None:
        if not _matches(request.cookies.get(self._cookie, ""), self._session):
            advice = "Open the link that tillproof desk printed in its terminal. Nothing is lost."
            raise TurnedAway(403, "You are not logged in", advice)

    async def read_form(self, request: Request) -> Form:
        is_own = request.headers.get("origin") == origin_of(request)
        if not is_own or request.headers.get("sec-fetch-site", "same-origin") != "same-origin":
            raise TurnedAway(403, "That form came from another site", "Nothing was done.")
        form = await _fields(request)
        if not _matches(form["token"], self.form_token):
            advice = "Nothing was done. Open the page anew, and send it from there."
            raise TurnedAway(403, "That form is not from this run of the desk", advice)
        return form


def origin_of(request: Request) -> str:
    return f"http://{request.headers['host'].lower()}"


def _matches(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())


async def _fields(request: Request) -> Form:
    body = b""
    try:
        async for chunk in request.stream():
            if len(body := body + chunk) > _LARGEST_FORM_BYTES:
                advice = f"Nothing was done. Go back and cut it to {_LARGEST_FORM_BYTES:,} bytes."
                raise TurnedAway(413, "That is too long", advice)
        text = body.decode(errors="replace")
        return Form(parse_qsl(text, keep_blank_values=True, max_num_fields=_MOST_FIELDS))
    except (ValueError, ClientDisconnect):
        raise TurnedAway(400, "That form cannot be read", "Nothing was done.") from None
