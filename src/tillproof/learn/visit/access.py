"""How a path reaches its shop: the variables that it names, the proxy, and who we say we are."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import ip_address
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote, urlsplit

from tillproof import __version__
from tillproof.core.errors import InputError
from tillproof.core.redaction import Redactor
from tillproof.learn.path import Access, check_address
from tillproof.shop.templates import MissingValueError, fill, names_in

if TYPE_CHECKING:
    from playwright.sync_api import BrowserContext

_PROXY_SCHEMES = ("http", "https", "socks5")
_LOOKUP_MS = 5000


@dataclass(frozen=True)
class Way:
    """An `Access` with its variables looked up."""

    proxy: dict[str, str] | None
    headers: dict[str, str]
    address_lookup: str
    timeout_s: float

    def context_options(self, browser_version: str) -> dict[str, Any]:
        agent = (
            f"Mozilla/5.0 (compatible; tillproof/{__version__}; checkout monitor) "
            f"AppleWebKit/537.36 (KHTML, like Gecko) HeadlessChrome/{browser_version} Safari/537.36"
        )
        return {
            "user_agent": agent,
            "locale": "en-US",
            "viewport": {"width": 1280, "height": 800},
            "reduced_motion": "reduce",
            "accept_downloads": False,
            "service_workers": "block",
            **({"proxy": self.proxy} if self.proxy else {}),
        }


def resolve(access: Access, redact: Redactor) -> Way:
    secret = with_variables(access.secret, "access.secret", redact).strip()
    if not (secret.isascii() and secret.isprintable()):
        raise InputError("The secret holds a character that no header may.", "Keep to ASCII.")
    redact.add([secret])
    if lookup := with_variables(access.address_lookup, "access.address_lookup", redact):
        try:
            check_address(lookup)
        except ValueError as error:
            raise InputError(
                redact(f"The address lookup: {error.args[0]}"), error.args[1]
            ) from None
    proxy = _proxy(with_variables(access.proxy, "access.proxy", redact), redact)
    return Way(proxy, {access.header: secret} if secret else {}, lookup, access.timeout_s)


def with_variables(text: str, place: str, redact: Redactor, **more: str) -> str:
    wanted = (name.removeprefix("env.") for name in names_in(text) if name.startswith("env."))
    values = {f"env.{name}": os.environ[name] for name in wanted if os.environ.get(name)}
    redact.add(values.values())
    try:
        return fill(text, {**more, **values})
    except MissingValueError as missing:
        name = str(missing).partition(" ")[0]
        hint = "Set that variable." if name.startswith("{env.") else f"Write {{{name}}} to keep it."
        raise InputError(f"{place} needs {name}, which is not set.", hint) from None


def outgoing_address(context: "BrowserContext", lookup: str) -> str | None:
    """Asked through the same proxy as the shop. The answer is text or JSON."""
    from playwright.sync_api import Error

    with suppress(Error):
        answer = context.request.get(lookup, timeout=_LOOKUP_MS)
        for word in re.findall(r"[0-9A-Fa-f:.]{3,45}", answer.text()[:2000]) if answer.ok else ():
            with suppress(ValueError):
                return str(ip_address(word))
    return None


def _proxy(address: str, redact: Redactor) -> dict[str, str] | None:
    if not address:
        return None
    with suppress(ValueError):
        parts = urlsplit(address if "://" in address else f"http://{address}")
        if parts.scheme in _PROXY_SCHEMES and parts.hostname and parts.port != 0:
            proxy = {"server": f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"}
            if parts.username is None:
                return proxy
            if parts.scheme == "socks5":
                raise InputError("Chromium cannot log in to a SOCKS proxy.", "Use an HTTP proxy.")
            password = unquote(parts.password or "")
            redact.add([password])
            return {**proxy, "username": unquote(parts.username), "password": password}
    raise InputError("The proxy is not an address.", "Write it as http://HOST:PORT.")
