"""Access tokens: giving them out and checking them."""

import base64
from dataclasses import dataclass
from datetime import datetime, timedelta
from urllib.parse import parse_qs

from tillproof.core.clock import Clock
from tillproof.core.ids import Ids
from tillproof.core.traffic import Request
from tillproof.providers.paypal.twin.errors import MissingApi, OAuthRefused, Refused
from tillproof.providers.paypal.twin.state import Json

TOKEN_LIFETIME = timedelta(seconds=32400)
_TOKEN_PREFIX = "A21AAtwin"
_SCOPE = (
    "https://uri.paypal.com/services/payments/payment/authcapture "
    "https://uri.paypal.com/services/payments/refund https://api.paypal.com/v1/payments/.* openid"
)


@dataclass(frozen=True)
class _Token:
    value: str
    nonce: str
    expires: datetime


class Tokens:
    def __init__(
        self, clock: Clock, ids: Ids, only: tuple[str, str] | None, *, earlier_tokens: bool
    ) -> None:
        self._clock = clock
        self._ids = ids
        self._only = only
        self._earlier_tokens = earlier_tokens
        self._by_client: dict[tuple[str, bool], _Token] = {}
        self.issued: dict[str, _Token] = {}

    def grant(self, request: Request) -> Json:
        query = request.target.partition("?")[2]
        form = parse_qs(query) | parse_qs(request.body.decode(errors="replace").strip())
        in_form = form.get("client_id", [""])[0], form.get("client_secret", [""])[0]
        client_id, secret = _basic_credentials(request) or in_form
        if secret or "origin" not in request.headers:
            self._check_client((client_id, secret))
        else:
            # A page knows the client id alone.
            self._check_client((client_id, self._only[1] if self._only else "unknown"))
        grant_type = form.get("grant_type", [""])[0]
        if grant_type in ("authorization_code", "refresh_token"):
            raise MissingApi("Log in with PayPal")
        if grant_type != "client_credentials":
            raise OAuthRefused(400, "unsupported_grant_type", "The grant type is not supported.")
        if "id_token" in form.get("response_type", []):
            raise MissingApi("the Vault API")
        now = self._clock.now()
        token = self._by_client.get((client_id, bool(secret)))
        # Asking again gives the same token, with the time that it has left.
        if token is None or token.expires <= now:
            nonce = f"{now:%Y-%m-%dT%H:%M:%SZ}{self._ids.mixed(43)}"
            token = _Token(_TOKEN_PREFIX + self._ids.mixed(88), nonce, now + TOKEN_LIFETIME)
            self._by_client[client_id, bool(secret)] = self.issued[token.value] = token
        return {
            "scope": _SCOPE,
            "access_token": token.value,
            "token_type": "Bearer",
            "app_id": "APP-TWIN0000000000000",
            "expires_in": int((token.expires - now).total_seconds()),
            "nonce": token.nonce,
        }

    def authenticate(self, request: Request) -> None:
        if credentials := _basic_credentials(request):
            self._check_client(credentials)
            return
        scheme, value = _authorization(request)
        if scheme != "bearer" or not value:
            raise Refused(None, 401)
        if token := self.issued.get(value):
            valid = token.expires > self._clock.now()
        else:
            valid = self._earlier_tokens and value.startswith(_TOKEN_PREFIX)
        if not valid:
            raise OAuthRefused(401, "invalid_token", "The access token is unknown or has expired.")

    def _check_client(self, credentials: tuple[str, str]) -> None:
        if not all(credentials) or self._only not in (None, credentials):
            raise OAuthRefused(401, "invalid_client", "Client authentication failed.")


def _authorization(request: Request) -> tuple[str, str]:
    scheme, _, value = request.headers.get("authorization", "").partition(" ")
    return scheme.lower(), value.strip()


def _basic_credentials(request: Request) -> tuple[str, str] | None:
    scheme, encoded = _authorization(request)
    if scheme != "basic":
        return None
    try:
        client_id, _, secret = base64.b64decode(encoded).decode().partition(":")
    except ValueError:
        return "", ""
    return client_id, secret
