"""The dashboard's pages. They are rendered here, and need no script to work."""

from fastapi import APIRouter
from starlette.requests import Request
from starlette.responses import Response

from tillproof.core.errors import TillproofError
from tillproof.web.pages import access, asking, assets, home, monitors, run, run_list, work
from tillproof.web.pages.rendering import render, templates
from tillproof.web.pages.shelf import Shelf
from tillproof.web.site import Site


def router(site: Site) -> APIRouter:
    templates()  # So that the first visitor does not wait for them.
    pages, shelf = APIRouter(), Shelf()
    for add_routes in (run.add_routes, work.add_routes):
        add_routes(pages, site, shelf)
    for part in (home, run_list, monitors, asking, access):
        part.add_routes(pages, site)
    assets.add_routes(pages)
    return pages


def error_page(site: Site, request: Request, status: int, error: TillproofError) -> Response:
    """It reads nothing that is stored, and the request may have no visitor yet."""
    return render(site, request, "error.html", status, error=error, status=status)
