"""Posts one event to one listener."""

from tillproof.core.hosts import is_local
from tillproof.core.traffic import Message

TIMEOUT_S = 10


class NotPosted(Exception):
    """Why a listener gave no status."""


def check_listener(url: str, *, allow_remote: bool) -> None:
    import httpx2  # Slow to import, and many twins never deliver an event.

    try:
        address = httpx2.URL(url)
        usable = address.scheme in ("http", "https") and address.host
    except (httpx2.InvalidURL, ValueError):
        usable = False
    if not usable or not 0 <= (address.port or 0) <= 65535:
        raise NotPosted(f"{url} is not an http or https address.")
    if not allow_remote and not is_local(address.host):
        raise NotPosted(f"{address.host} is not this machine, and needs --allow-remote-webhooks.")


def post(url: str, message: Message, *, allow_remote: bool) -> int:
    import httpx2

    check_listener(url, allow_remote=allow_remote)
    address = httpx2.URL(url)
    headers = {**message.headers, "Host": address.netloc.decode()}
    local = is_local(address.host)
    if address.host.rstrip(".").endswith(".localhost"):
        # Some resolvers would ask DNS about such a name.
        address = address.copy_with(host="localhost")
    try:
        # No public authority signs for a listener on this machine.
        with (
            httpx2.Client(trust_env=False, verify=not local, timeout=TIMEOUT_S) as client,
            client.stream("POST", address, headers=headers, content=message.body) as response,
        ):
            return response.status_code
    except (httpx2.HTTPError, UnicodeError) as error:
        raise NotPosted(f"No answer: {error or type(error).__name__}") from None
