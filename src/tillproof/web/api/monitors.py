"""Monitors, and their checks' screenshots."""

from datetime import UTC, datetime
from typing import Annotated, TypeVar

from fastapi import APIRouter, Path, Query, Request
from starlette.responses import Response

from tillproof.core.errors import UnknownError
from tillproof.core.monitoring import MonitorDetail, MonitorList, MonitorSummary
from tillproof.monitor import overview
from tillproof.store.queries import screenshot_of
from tillproof.web.api.runs import file_response
from tillproof.web.site import Site
from tillproof.web.visitors import visitor_of

_Monitor = TypeVar("_Monitor", bound=MonitorSummary)
_WHO_IS_TOLD = {"recipients": (), "deliveries": (), "heartbeat": "", "heartbeat_error": ""}


def add_routes(api: APIRouter, site: Site) -> None:
    @api.get("/monitors")
    def list_monitors(request: Request) -> MonitorList:
        found = overview.list_monitors(site.database, datetime.now(UTC))
        monitors = tuple(_as_shown(request, monitor) for monitor in found.monitors)
        return found.model_copy(update={"monitors": monitors})

    @api.get("/monitors/{name:path}")
    def read_monitor(
        request: Request, name: str, limit: Annotated[int, Query(ge=1, le=1000)] = 20
    ) -> MonitorDetail:
        """With the newest `limit` checks, incidents, deliveries and versions."""
        return _as_shown(request, overview.describe(site.database, name, datetime.now(UTC), limit))

    @api.get("/checks/{check}/screenshot", response_class=Response)
    def read_screenshot(check: Annotated[int, Path(ge=0, lt=2**63)]) -> Response:
        with site.database.reading() as session:
            if picture := screenshot_of(session, check):
                return file_response(picture, "image/jpeg", f"{check}.jpg")
        raise UnknownError(f"Check {check} has no screenshot.")


def _as_shown(request: Request, monitor: _Monitor) -> _Monitor:
    if visitor_of(request).is_operator:
        return monitor
    fields = type(monitor).model_fields
    return monitor.model_copy(update={k: v for k, v in _WHO_IS_TOLD.items() if k in fields})
