"""The JSON API."""

from typing import Any

from fastapi import APIRouter, Depends, Request
from fastapi.security import HTTPBearer

from tillproof.core.errors import InputError
from tillproof.core.record import Record
from tillproof.web.api import monitors, runs, work
from tillproof.web.site import Site


class Problem(Record):
    error: str
    hint: str


def router(site: Site) -> APIRouter:
    # The gate checks the token. This puts it into the OpenAPI document.
    token = Depends(HTTPBearer(auto_error=False, description="TILLPROOF_TOKEN, where it is set."))
    refusal: dict[str, Any] = {"model": Problem, "description": "Why it was not done."}
    checks = [token, Depends(_refuse_repeats)]
    api = APIRouter(prefix="/api", dependencies=checks, responses={"4XX": refusal, 503: refusal})
    for part in (runs, monitors, work):
        part.add_routes(api, site)
    return api


async def _refuse_repeats(request: Request) -> None:
    """Only the last would count, and a part of what was asked for would pass for all of it."""
    given = request.query_params
    if name := next((name for name in given if len(given.getlist(name)) > 1), None):
        raise InputError(f"{name:.40}: Give it only once.", "Make one request for each value.")
