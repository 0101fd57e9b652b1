"""What an API's handlers are given and give back, and request-id replay."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Protocol, TypeVar, cast

from tillproof.core.clock import Clock
from tillproof.core.faults import Outcome
from tillproof.core.traffic import Request
from tillproof.providers.paypal.hosts import domain_of
from tillproof.providers.paypal.operations import plain_path
from tillproof.providers.paypal.twin.errors import Refused
from tillproof.providers.paypal.twin.ledger import Ledger
from tillproof.providers.paypal.twin.state import Checkout, Json

_Made = TypeVar("_Made")


@dataclass(frozen=True)
class Retention:
    """How long an API remembers a request id, and how long the id may be."""

    lifetime: timedelta
    longest: int


class Replays:
    """Remembers what each request id made. Errors are not remembered."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._made: dict[tuple[str, str], tuple[datetime, object]] = {}

    def once(
        self, request: Request, retention: Retention, make: Callable[[], _Made]
    ) -> tuple[_Made, bool]:
        """What the request made, now or earlier, and whether it is a replay.

        The body plays no part: PayPal answers a changed body with the first result.
        """
        request_id = request.headers.get("paypal-request-id")
        if not request_id:
            return make(), False
        if len(request_id) > retention.longest:
            raise Refused("INVALID_STRING_LENGTH", 400, "PayPal-Request-Id", location="header")
        key, now = (plain_path(request), request_id), self._clock.now()
        if key in self._made and now < self._made[key][0]:
            return cast(_Made, self._made[key][1]), True
        made = make()
        self._made[key] = (now + retention.lifetime, made)
        return made, False


class Linker(Protocol):
    def link(self, rel: str, method: str, path: str, site: str = "api") -> Json: ...


@dataclass(frozen=True)
class Links:
    """Writes links as PayPal does for a caller of `host`."""

    host: str

    def link(self, rel: str, method: str, path: str, site: str = "api") -> Json:
        href = f"https://{site}.{domain_of(self.host)}{path}"
        return {"href": href, "rel": rel, "method": method}


@dataclass(frozen=True)
class ApiCall:
    request: Request
    resource_id: str
    outcome: Outcome | None
    ledger: Ledger
    replays: Replays

    @property
    def now(self) -> datetime:
        return self.ledger.clock.now()

    @property
    def wants_everything(self) -> bool:
        return "return=representation" in self.request.headers.get("prefer", "").lower()

    def link(self, rel: str, method: str, path: str, site: str = "api") -> Json:
        return Links(self.request.host).link(rel, method, path, site)


@dataclass(frozen=True)
class Reply:
    status: int
    body: Json | None = None
    checkout: Checkout | None = None
    code: str | None = None
    """For the history, where a 200 means no."""


Handler = Callable[[ApiCall], Reply]


def timestamp(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
