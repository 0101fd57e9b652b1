"""Fills a template, in the frame that every page has."""

from dataclasses import dataclass
from functools import cache
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, PackageLoader
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from tillproof import __version__
from tillproof.core.durations import written
from tillproof.core.errors import TillproofError
from tillproof.report.html import environment
from tillproof.report.scan.wording import counted
from tillproof.web.pages import addresses, assets, charts, words
from tillproof.web.refusals import status_of
from tillproof.web.site import Site

THEME_COOKIE = "tillproof-theme"
THEMES = ("system", "light", "dark")


@dataclass(frozen=True)
class Refusal:
    """Why a form came back, with what it held. A secret is never sent back."""

    form: str
    error: TillproofError
    typed: str = ""


@cache
def templates() -> Environment:
    own = PackageLoader("tillproof.web.pages")
    pages = environment(own, as_text=words.bounded)
    pages.globals.update(to=addresses, words=words, charts=charts, counted=counted, written=written)
    pages.globals.update(asset=assets.address, version=__version__, THEMES=THEMES)
    pages.filters.update(clip=words.clip, took=words.took, number="{:,}".format, whole=words.whole)
    for name in (*own.list_templates(), "findings.html", "parts.html", "receipt.html"):
        pages.get_template(name)
    return pages


def render(
    site: Site,
    request: Request,
    template: str,
    status: int = 200,
    /,
    refusal: Refusal | None = None,
    **values: Any,
) -> Response:
    visitor, theme = getattr(request.state, "visitor", None), request.cookies.get(THEME_COOKIE)
    status = status_of(refusal.error) if refusal else status
    if refusal and status == 503 and not (visitor and visitor.is_operator):
        raise refusal.error  # It may name the database, so the app words it anew.
    query = request.scope["query_string"].decode("latin-1")
    here = quote(request.scope["path"]) + (f"?{query}" if query else "")
    frame = {
        "visitor": visitor,
        "theme": theme if theme in THEMES else "system",
        "here": here if request.method == "GET" else "/",
        "has_login": bool(site.settings.token),
        "has_model": (site.settings.model or "none").lower() != "none",
        "may_run": bool(visitor) and site.actions.may_start_live_runs(request.state.visitor),
        "refusal": refusal,
    }
    page = templates().get_template(template).render(frame | values)
    return HTMLResponse(page, status)
