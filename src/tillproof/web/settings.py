"""What the operator has chosen. No request can change any of it."""

from dataclasses import dataclass, field
from decimal import Decimal
from ipaddress import ip_address
from urllib.parse import urlsplit

from tillproof.core.errors import InputError
from tillproof.core.hosts import is_local
from tillproof.store.uses import Cap

TOKEN = "TILLPROOF_TOKEN"
ACCESS_CODE = "TILLPROOF_ACCESS_CODE"
SCANS, LIVE_RUNS, QUESTIONS = "scans", "live runs", "questions"
DEFAULT_CAPS = {SCANS: Cap(50, 500), LIVE_RUNS: Cap(20, 200), QUESTIONS: Cap(50, 500)}
_SHORTEST = {TOKEN: 16, ACCESS_CODE: 8}
_MAKE_ONE = 'Make one with: python -c "import secrets; print(secrets.token_urlsafe())"'


@dataclass(frozen=True)
class Settings:
    host: str = "127.0.0.1"
    origins: tuple[str, ...] = ()
    """The addresses under which people reach it, such as a proxy's."""
    token: str | None = field(default=None, repr=False)
    public: bool = False
    access_code: str | None = field(default=None, repr=False)
    caps: dict[str, Cap] = field(default_factory=DEFAULT_CAPS.copy)
    allow_private: bool = False
    """Whether an address from a web user may lead to a private network."""
    model: str | None = None
    max_cost_usd: Decimal = Decimal("0.25")

    def __post_init__(self) -> None:
        for name, secret in ((TOKEN, self.token), (ACCESS_CODE, self.access_code)):
            if secret is not None and len(secret) < _SHORTEST[name]:
                raise InputError(f"{name} needs at least {_SHORTEST[name]} characters.", _MAKE_ONE)
        if self.token and self.token == self.access_code:
            raise InputError(f"{ACCESS_CODE} is the same as {TOKEN}.", _MAKE_ONE)
        names = [urlsplit(origin).hostname or "" for origin in self.origins]
        is_exposed = not self.is_on_loopback or not all(map(is_local, names))
        if is_exposed and not (self.token or self.public):
            message = "A dashboard that other machines can reach needs a token."
            raise InputError(message, f"Set {TOKEN}. {_MAKE_ONE}")

    @property
    def is_on_loopback(self) -> bool:
        return is_loopback(self.host)


def is_loopback(host: str) -> bool:
    """`is_local` also takes the addresses that stand for every interface."""
    try:
        return ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower().rstrip(".") == "localhost"


def origin_of(url: str) -> str:
    """As a browser writes it."""
    try:
        address = urlsplit(url.strip())
        host, port = (address.hostname or "").encode("idna").decode(), address.port
    except ValueError:
        host = ""
    if not host or address.scheme not in ("http", "https") or address.path.strip("/"):
        hint = "Give a scheme and a host, such as https://proof.example.com, with no path."
        raise InputError(f"--url cannot be {url!r:.80}.", hint)
    is_usual = port in (None, 443 if address.scheme == "https" else 80)
    host = f"[{host}]" if ":" in host else host
    return f"{address.scheme}://{host}" + ("" if is_usual else f":{port}")
