"""The JSON API."""

from typing import Any

from fastapi import APIRouter, Depends
from fastapi.security import HTTPBearer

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
    api = APIRouter(prefix="/api", dependencies=[token], responses={"4XX": refusal, 503: refusal})
    for part in (runs, monitors, work):
        part.add_routes(api, site)
    return api
