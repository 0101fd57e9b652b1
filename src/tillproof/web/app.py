"""Puts the pages, the API and the metrics behind the gate."""

import logging
from urllib.parse import quote

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response

from tillproof import __version__
from tillproof.core.errors import InputError, TillproofError
from tillproof.web import api, metrics, pages
from tillproof.web.gate import Gate
from tillproof.web.refusals import Refused, status_of
from tillproof.web.site import Site

logger = logging.getLogger(__name__)

_FOR_PROGRAMS = ("/api/", "/metrics", "/health", "/openapi.json")
_OTHERS = {404: "There is nothing at this address.", 405: "This address does not take that method."}


def make_app(site: Site) -> FastAPI:
    def refuse(request: Request, error: TillproofError) -> Response:
        status, visitor = status_of(error), getattr(request.state, "visitor", None)
        if status == 503 and not (visitor and visitor.is_operator):  # It names the database.
            logger.error("%s", error)
            error = Refused(503, "The dashboard cannot answer at the moment.", "Try again soon.")
        if request.scope["path"].startswith(_FOR_PROGRAMS):
            body = api.Problem(error=error.message, hint=error.hint).model_dump()
            challenge = {"WWW-Authenticate": "Bearer"} if status == 401 else None
            return JSONResponse(body, status, challenge)
        if status == 401 and visitor and request.method == "GET":
            query = request.scope["query_string"].decode("latin-1")
            way_back = quote(request.scope["path"]) + (f"?{query}" if query else "")
            return RedirectResponse(f"/login?next={quote(way_back, safe='')}", 303)
        return pages.error_page(site, request, status, error)

    async def astray(request: Request, error: HTTPException) -> Response:
        said = _OTHERS.get(error.status_code, "That request cannot be read.")
        return refuse(request, Refused(error.status_code, said))

    async def invalid(request: Request, error: RequestValidationError) -> Response:
        return refuse(request, _mistake(error))

    app = FastAPI(
        title="tillproof",
        version=__version__,
        summary="Stored proofs, scans, repairs and checks, and the work that makes more.",
        docs_url=None,  # Its page and ReDoc's come from a CDN.
        redoc_url=None,
        redirect_slashes=False,
        middleware=[Middleware(Gate, site=site, refuse=refuse)],
        exception_handlers={HTTPException: astray, RequestValidationError: invalid},
    )
    app.include_router(api.router(site))
    app.include_router(metrics.router(site))
    app.include_router(pages.router(site), include_in_schema=False)
    return app


def _mistake(error: RequestValidationError) -> InputError:
    first = error.errors()[0]
    if first["type"] == "json_invalid":
        return InputError(f"The body is not valid JSON, at character {first['loc'][-1] + 1}.")
    faults = (f"{each['loc'][-1]!s:.40}: {each['msg']}." for each in error.errors()[:5])
    is_no_object = tuple(first["loc"]) == ("body",)
    hint = "Send a JSON object, as application/json." if is_no_object else "See /openapi.json."
    return InputError(" ".join(faults), hint)
