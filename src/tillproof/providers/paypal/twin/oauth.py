"""Access tokens: giving them out and checking them."""

import base64
import json
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import islice
from urllib.parse import parse_qs

from tillproof.core.clock import Clock
from tillproof.core.ids import Ids
from tillproof.core.traffic import Request
from tillproof.providers.paypal.twin.errors import MissingApi, OAuthRefused, Refused
from tillproof.providers.paypal.twin.state import Json

TOKEN_LIFETIME = timedelta(seconds=32400)
CLIENT_TOKEN_LIFETIME = timedelta(minutes=15)
HOSTED_FIELDS_LIFETIME = timedelta(hours=1)
_TOKEN_PREFIX = "A21AAtwin"
_RECENT = 200
_SCOPE = (
    "https://uri.paypal.com/services/payments/payment/authcapture "
    "https://uri.paypal.com/services/payments/refund https://api.paypal.com/v1/payments/.* openid"
)


@dataclass(frozen=True)
class _Token:
    value: str
    nonce: str
    expires: datetime
    public: bool
    """Made for a page, where any buyer can read it."""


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
        self.brief_life: timedelta | None = None
        """What new tokens say of themselves. They are honoured until they are `withdrawn`."""
        self.brief: set[str] = set()
        self.withdrawn: set[str] = set()

    @property
    def in_use(self) -> list[str]:
        """Each client's own, and the latest. Every text of a long search is searched for these."""
        own = (token.value for token in self._by_client.values())
        return list(dict.fromkeys((*own, *islice(reversed(self.issued), _RECENT))))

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
        now, key = self._clock.now(), (client_id, bool(secret))
        token = self._by_client.get(key)
        if "client_token" in form.get("response_type", []):
            token = self._issue(self._web_token(client_id), CLIENT_TOKEN_LIFETIME, public=True)
        elif self.brief_life and secret:
            token = self._issue(self._opaque(), TOKEN_LIFETIME, public=False)
            self.brief.add(token.value)
            token = replace(token, expires=now + self.brief_life)
        # Asking again gives the same token, with the time that it has left.
        elif token is None or token.expires <= now:
            token = self._by_client[key] = self._issue(
                self._opaque(), TOKEN_LIFETIME, public=not secret
            )
        return {
            "scope": _SCOPE,
            "access_token": token.value,
            "token_type": "Bearer",
            "app_id": "APP-TWIN0000000000000",
            "expires_in": int((token.expires - now).total_seconds()),
            "nonce": token.nonce,
        }

    def for_hosted_fields(self) -> Json:
        """The answer to generate-token: an access token for a page, wrapped in JSON and base64."""
        token = self._issue(self._opaque(), HOSTED_FIELDS_LIFETIME, public=True)
        wrapped = json.dumps({"paypal": {"idToken": None, "accessToken": token.value}})
        return {
            "client_token": base64.b64encode(wrapped.encode()).decode(),
            "expires_in": int(HOSTED_FIELDS_LIFETIME.total_seconds()),
        }

    def authenticate(self, request: Request, *, open_to_pages: bool) -> None:
        if credentials := _basic_credentials(request):
            self._check_client(credentials)
            return
        scheme, value = _authorization(request)
        if scheme != "bearer" or not value:
            raise Refused(None, 401)
        if token := self.issued.get(value):
            valid = token.expires > self._clock.now() and value not in self.withdrawn
        else:
            valid = self._earlier_tokens and value.startswith(_TOKEN_PREFIX)
        if not valid:
            raise OAuthRefused(401, "invalid_token", "The access token is unknown or has expired.")
        if token and token.public and not open_to_pages:
            raise Refused("PERMISSION_DENIED", 403)

    def _issue(self, value: str, lifetime: timedelta, *, public: bool) -> _Token:
        now = self._clock.now()
        nonce = f"{now:%Y-%m-%dT%H:%M:%SZ}{self._ids.mixed(43)}"
        self.issued[value] = _Token(value, nonce, now + lifetime, public)
        return self.issued[value]

    def _opaque(self) -> str:
        return _TOKEN_PREFIX + self._ids.mixed(88)

    def _web_token(self, client_id: str) -> str:
        """Shaped like a JWT, since pages read its claims. Its signature is random."""
        expires = self._clock.now() + CLIENT_TOKEN_LIFETIME
        claims = {"client_id": client_id, "exp": int(expires.timestamp())}
        parts = (json.dumps(part).encode() for part in ({"alg": "ES256", "typ": "JWT"}, claims))
        encoded = (base64.urlsafe_b64encode(part).decode().rstrip("=") for part in parts)
        return ".".join((*encoded, self._ids.mixed(86)))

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
