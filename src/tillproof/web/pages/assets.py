"""The style sheet, the script and the icon, each under an address that changes with it."""

import hashlib
from functools import cache
from importlib.resources import files

from fastapi import APIRouter
from starlette.responses import Response

from tillproof.core.errors import UnknownError

_MEDIA_TYPES = {
    "dashboard.css": "text/css",
    "dashboard.js": "text/javascript",
    "icon.svg": "image/svg+xml",
}


def add_routes(pages: APIRouter) -> None:
    @pages.get("/static/{name}")
    def asset(name: str, v: str = "") -> Response:
        if name not in _MEDIA_TYPES:
            raise UnknownError("There is nothing at this address.")
        keep = "max-age=31536000, immutable" if v == _version(name) else "max-age=300"
        return Response(_content(name), 200, {"Cache-Control": keep}, _MEDIA_TYPES[name])


def address(name: str) -> str:
    return f"/static/{name}?v={_version(name)}"


@cache
def _version(name: str) -> str:
    return hashlib.sha256(_content(name)).hexdigest()[:12]


@cache
def _content(name: str) -> bytes:
    own = (files("tillproof.web.pages") / "static" / name).read_bytes()
    if name.endswith(".css"):
        return (files("tillproof.report.html") / "templates" / "style.css").read_bytes() + own
    return own
