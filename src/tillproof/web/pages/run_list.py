"""All stored runs: filtered, sorted, grouped and charted."""

from typing import Any, get_args

from fastapi import APIRouter
from pydantic import ValidationError
from starlette.requests import Request
from starlette.responses import Response

from tillproof.core.archive import Kind, Outcome
from tillproof.core.errors import InputError
from tillproof.store import listing
from tillproof.store.listing import Choice, Grouping
from tillproof.web.pages.paging import Paging
from tillproof.web.pages.rendering import Refusal, render
from tillproof.web.site import Site

_PAGE, _MOST_GROUPS = 50, 200
_LABELS = {"q": "Shop, id or summary", "since": "From", "until": "Until", "group": "Group by"}


class _View(Choice):
    group: Grouping | None = None


def add_routes(pages: APIRouter, site: Site) -> None:
    @pages.get("/runs")
    def runs(request: Request) -> Response:
        given = request.query_params
        typed = {name: given[name] for name in _View.model_fields if given.get(name, "").strip()}
        view, refusal = _read(typed)
        found: dict[str, Any] = {"runs": (), "groups": [], "days": [], "paging": None}
        with site.database.reading() as session:
            shops = [group.key for group in listing.groups(session, Choice(), "shop")]
            if not refusal:
                paging = Paging.of(request, listing.chosen(session, view, 0).total, _PAGE)
                found |= {"paging": paging, "days": listing.days(session, view)}
                if view.group:
                    found["groups"] = listing.groups(session, view, view.group, _MOST_GROUPS)
                else:
                    found["runs"] = listing.chosen(session, view, _PAGE, paging.start).runs
        options = {
            "shop": sorted({*shops, *filter(None, [typed.get("shop")])}, key=str.casefold),
            "kind": get_args(Kind),
            "outcome": get_args(Outcome),
            "group": get_args(Grouping),
        }
        return render(
            site,
            request,
            "runs.html",
            200,
            refusal,
            typed=typed,
            view=view,
            options=options,
            **found,
        )


def _read(typed: dict[str, str]) -> tuple[_View, Refusal | None]:
    try:
        view = _View.model_validate(typed)
    except ValidationError as error:
        faults = ((str(each["loc"][0]), each["msg"]) for each in error.errors())
        said = " ".join(f"{_LABELS.get(name, name.capitalize())}: {why}." for name, why in faults)
        return _View(), Refusal("filter", InputError(said))
    if view.since and view.until and view.since > view.until:
        return view, Refusal("filter", InputError("The first day is after the last."))
    return view, None
