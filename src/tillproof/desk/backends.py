"""What takes the desk's payments: a twin of its own, or PayPal's sandbox. Never the live site."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from tillproof.core.errors import InputError
from tillproof.desk.gateways import RehearsingPayPal
from tillproof.desk.records import Backend
from tillproof.providers.paypal.gateway import find_merchant_id
from tillproof.providers.paypal.hosts import SANDBOX_HOSTS

if TYPE_CHECKING:
    from tillproof.server import Twin

_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_NEVER_LIVE = "The desk runs on the twin and on the sandbox, and never with real money."


@dataclass(frozen=True)
class Account:
    paypal: RehearsingPayPal
    label: str
    """For every page."""
    origins: tuple[str, ...]
    """Where the owner may be sent to approve."""
    twin: "Twin | None" = None

    def is_own_page(self, address: str) -> bool:
        return address.startswith(tuple(f"{origin}/" for origin in self.origins))


@contextmanager
def open_account(
    backend: Backend, now: Callable[[], datetime], variables: Mapping[str, str] = os.environ
) -> Iterator[Account]:
    if backend == "sandbox":
        account = _sandbox(variables, now)
        with closing(account.paypal):
            yield account
        return
    from tillproof.server import Twin

    with Twin() as twin:
        # Under another name than the desk's it is another site, as PayPal is, and gets no cookie.
        url = twin.url.replace("127.0.0.1", "localhost")
        paypal = RehearsingPayPal(
            twin.client_id, twin.secret, merchant_id=twin.merchant_id, url=url, now=now
        )
        with closing(paypal):
            yield Account(paypal, "Local twin of PayPal", (url,), twin)


def _sandbox(variables: Mapping[str, str], now: Callable[[], datetime]) -> Account:
    def read(name: str) -> str:
        return variables.get(f"PAYPAL_{name}", "").strip()

    if read("ENVIRONMENT").lower() not in ("", "sandbox"):
        raise InputError(f"PAYPAL_ENVIRONMENT is {read('ENVIRONMENT')!r:.40}.", _NEVER_LIVE)
    url = _stand_in(read("API_URL"))
    client_id, secret = read("CLIENT_ID"), read("CLIENT_SECRET") or read("SECRET")
    needed = {"PAYPAL_CLIENT_ID": client_id, "PAYPAL_CLIENT_SECRET": secret}
    if missing := [name for name, value in needed.items() if not value]:
        raise InputError(
            f"PayPal's sandbox needs {' and '.join(missing)} in the environment.",
            "Take them from a sandbox app at developer.paypal.com.",
        )
    merchant = read("MERCHANT_ID") or find_merchant_id(client_id, secret, url=url)
    paypal = RehearsingPayPal(client_id, secret, merchant_id=merchant, url=url, now=now)
    if url:
        return Account(paypal, f"Stand-in for PayPal's sandbox, at {url}", (url,))
    return Account(paypal, "PayPal sandbox", tuple(f"https://{host}" for host in SANDBOX_HOSTS))


def _stand_in(url: str) -> str | None:
    """None for the sandbox itself."""
    with suppress(ValueError):
        address = urlsplit(url)
        if not url or (address.scheme == "https" and address.hostname in SANDBOX_HOSTS):
            return None
        if address.hostname in _LOOPBACK and address.username is None:
            return f"{address.scheme}://{address.netloc}"
    raise InputError("PAYPAL_API_URL names neither the sandbox nor this machine.", _NEVER_LIVE)
