"""Points the links in an answer at the plain port, for a client that came in by it."""

import re
from dataclasses import replace

from tillproof.core.traffic import Request, Response
from tillproof.providers.paypal.hosts import HOSTS
from tillproof.wire.conversation import Arrival

# Only links change: other fields may echo the shop's own text.
_LINKED_HOST = rf'(?<="href":")https://(?:{"|".join(map(re.escape, HOSTS))})(?=/)'
_NAME_AND_PORT = re.compile(r"[\w.-]+:\d+", re.ASCII)


def base_address(request: Request, arrival: Arrival) -> str:
    """The name that the client dialled, if its Host header gives one, or else the socket's."""
    named = request.headers.get("host", "")
    if request.host not in HOSTS and _NAME_AND_PORT.fullmatch(named):
        return f"http://{named}"
    return f"http://{arrival.address}:{arrival.port}"


def with_links_to(base: str, response: Response) -> Response:
    """The buyer's pages and the SDKs need no change: their addresses are relative."""
    if "json" not in response.headers.get("Content-Type", ""):
        return response
    return replace(response, body=re.sub(_LINKED_HOST.encode(), base.encode(), response.body))
