"""Sorts the plain port's requests into the controls' and PayPal's."""

import asyncio
import re
from dataclasses import replace
from ipaddress import ip_address

from tillproof.core.hosts import is_local
from tillproof.core.traffic import Request, Response
from tillproof.providers.paypal.hosts import HOSTS, SANDBOX_API_HOST, SANDBOX_SITE_HOST
from tillproof.server import routes
from tillproof.server.controls import Controls
from tillproof.server.links import base_address, with_links_to
from tillproof.wire.conversation import LARGEST_BODY_BYTES, Arrival
from tillproof.wire.switchboard import Switchboard

_API_PATH = re.compile(r"/+v\d/")


class PlainDoor:
    def __init__(self, controls: Controls, switchboard: Switchboard) -> None:
        self._controls = controls
        self._switchboard = switchboard

    async def __call__(self, request: Request, arrival: Arrival) -> Response | None:
        if f"{request.path}/".startswith(routes.PREFIX):
            if reason := _why_refused(request, arrival):
                return routes.refusal(403, reason)
            if arrival.too_large:
                return routes.refusal(
                    413, f"The body is too large. The limit is {LARGEST_BODY_BYTES:,} bytes."
                )
            # A release waits for the shop, which may call the twin before it answers.
            return await asyncio.to_thread(routes.answer, self._controls, request)
        if request.path == "/" and request.host not in HOSTS:
            return Response(302, {"Location": routes.PREFIX})
        base = base_address(request, arrival)
        if request.host not in HOSTS:
            host = SANDBOX_API_HOST if _API_PATH.match(request.path) else SANDBOX_SITE_HOST
            request = replace(request, host=host)
        if arrival.too_large:
            return self._switchboard.too_large(request)
        response = await self._switchboard.handle(request)
        return response and with_links_to(base, response)


def _why_refused(request: Request, arrival: Arrival) -> str | None:
    if not all(end and ip_address(end).is_loopback for end in (arrival.peer, arrival.address)):
        return "The controls answer on loopback only."
    # A page elsewhere can point its own name at loopback, but it cannot hide that name.
    if not is_local(request.host):
        return f"The controls answer under localhost or 127.0.0.1, not under {request.host}."
    own_origin = f"http://{request.headers.get('host')}"
    foreign = request.headers.get("origin", own_origin) != own_origin
    if foreign or request.headers.get("sec-fetch-site", "none") not in ("none", "same-origin"):
        return "The controls refuse requests that another site's page makes."
    # Whoever reaches the API could otherwise register a control route as a listener.
    if "paypal-transmission-id" in request.headers:
        return "The controls are not a webhook listener."
    return None
