"""What a browser remembers: the login, and the theme."""

from typing import Annotated

from fastapi import APIRouter, Form, Query
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from tillproof.core.errors import InputError
from tillproof.web.pages.addresses import on_this_site
from tillproof.web.pages.rendering import THEME_COOKIE, THEMES, Refusal, render
from tillproof.web.site import Site
from tillproof.web.visitors import visitor_of

WayBack = Annotated[str, Form(alias="next")]
_YEAR_S = 365 * 24 * 3600


def add_routes(pages: APIRouter, site: Site) -> None:
    @pages.get("/login")
    def form(request: Request, way_back: Annotated[str, Query(alias="next")] = "/") -> Response:
        if visitor_of(request).is_operator:
            return _go(way_back)
        return render(site, request, "login.html", way_back=on_this_site(way_back))

    @pages.post("/login")
    def log_in(
        request: Request, token: Annotated[str, Form()] = "", way_back: WayBack = "/"
    ) -> Response:
        response = _go(way_back)
        try:
            site.keys.log_in(request, token, response)
        except InputError as error:
            refusal = Refusal("login", error)
            return render(
                site, request, "login.html", 200, refusal, way_back=on_this_site(way_back)
            )
        return response

    @pages.post("/logout")
    def log_out() -> Response:
        response = _go("/")
        site.keys.log_out(response)
        return response

    @pages.post("/theme")
    def choose_theme(theme: Annotated[str, Form()] = "", way_back: WayBack = "/") -> Response:
        response = _go(way_back)
        if theme in THEMES:
            response.set_cookie(THEME_COOKIE, theme, _YEAR_S, samesite="lax")
        return response


def _go(address: str) -> Response:
    return RedirectResponse(on_this_site(address), 303)
