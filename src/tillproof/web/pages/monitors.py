"""Monitors: all at a glance, and one in full."""

from datetime import UTC, datetime

from fastapi import APIRouter
from starlette.requests import Request
from starlette.responses import Response

from tillproof.core.errors import ExitCode
from tillproof.monitor import history, overview
from tillproof.store.queries import named
from tillproof.web.pages.paging import Paging
from tillproof.web.pages.rendering import render
from tillproof.web.site import Site

_PAGE, _ENTRIES, _CHARTED, _PICTURES = 25, 20, 100, 6
_WORST_FIRST = (ExitCode.SHOP_AT_FAULT, ExitCode.COULD_NOT_TELL, ExitCode.OK)


def add_routes(pages: APIRouter, site: Site) -> None:
    @pages.get("/monitors")
    def monitors(request: Request) -> Response:
        now = datetime.now(UTC)
        found = overview.list_monitors(site.database, now)
        paging = Paging.of(request, len(found.monitors), _PAGE)
        shown = paging.cut(sorted(found.monitors, key=lambda m: _WORST_FIRST.index(m.exit_code())))
        with site.database.reading() as session:
            uptimes = history.uptimes(session, [each.name for each in shown], now)
        rows = [(each, uptimes[each.name]) for each in shown if each.name in uptimes]
        return render(
            site, request, "monitors.html", rows=rows, paging=paging, runners=found.runners
        )

    @pages.get("/monitors/{monitor:path}")
    def monitor(request: Request, monitor: str, name: str = "") -> Response:
        now, name = datetime.now(UTC), name or monitor
        detail = overview.describe(site.database, name, now, _ENTRIES)
        with site.database.reading() as session:
            row = named(session, name)
            pictured = history.pictured(session, row, _ENTRIES)
            return render(
                site,
                request,
                "monitor.html",
                monitor=detail,
                most=_ENTRIES,
                uptime=history.uptimes(session, [name], now)[name],
                latest=history.latest(session, row, _CHARTED),
                pictured=pictured[:_PICTURES],
                has_picture={check.id for check in pictured},
                heals=history.heals(session, row, _ENTRIES),
            )
