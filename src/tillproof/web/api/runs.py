"""Stored runs: lists, counts, whole records and their files."""

import re
from pathlib import PurePosixPath
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import ConfigDict, Field
from starlette.responses import Response

from tillproof.core.archive import Day, Group, RunList, RunSummary, StoredFile, Whole
from tillproof.core.record import Record
from tillproof.report import csv
from tillproof.store import listing, runs
from tillproof.store.listing import Choice, Grouping
from tillproof.web.site import Site


class Exact(Choice):
    """A misspelt filter must not pass for none."""

    model_config = ConfigDict(extra="forbid")


class Page(Exact):
    limit: int = Field(default=50, ge=1, le=1000)
    offset: int = Field(default=0, ge=0, le=10**9)


class Grouped(Exact):
    by: Grouping = "shop"


class StoredRun(RunSummary):
    files: tuple[StoredFile, ...]
    record: Whole
    """A proof's or search's is that of `prove --json`, and likewise for the other kinds."""


class Groups(Record):
    groups: tuple[Group, ...]


class Days(Record):
    days: tuple[Day, ...]


def add_routes(api: APIRouter, site: Site) -> None:
    reading = site.database.reading

    @api.get("/runs")
    def list_runs(page: Annotated[Page, Query()]) -> RunList:
        with reading() as session:
            return listing.chosen(session, page, page.limit, page.offset)

    @api.get("/runs.csv", response_class=Response, responses={200: {"content": {"text/csv": {}}}})
    def export_runs(choice: Annotated[Exact, Query()]) -> Response:
        with reading() as session:
            table = csv.dumps(listing.every(session, choice))
        return Response(table, media_type="text/csv", headers=_download("tillproof-runs.csv"))

    @api.get("/groups")
    def group_runs(grouped: Annotated[Grouped, Query()]) -> Groups:
        with reading() as session:
            return Groups(groups=tuple(listing.groups(session, grouped, grouped.by)))

    @api.get("/days")
    def count_runs_by_day(choice: Annotated[Exact, Query()]) -> Days:
        with reading() as session:
            return Days(days=tuple(listing.days(session, choice)))

    @api.get("/runs/{run}", response_model=StoredRun)
    def read_run(run: str) -> Response:
        with reading() as session:
            summary = runs.summary(session, run)
            files, whole = tuple(runs.files(session, run)), runs.whole(session, summary)
        stored = StoredRun(**dict(summary), files=files, record=whole)
        return Response(stored.model_dump_json(), media_type="application/json")

    @api.get("/runs/{run}/files/{name:path}", response_class=Response)
    def read_file(run: str, name: str) -> Response:
        with reading() as session:
            media_type, content = runs.file(session, run, name)
        return file_response(content, media_type, f"{run}-{PurePosixPath(name).name}")


def file_response(content: bytes, media_type: str, name: str) -> Response:
    """Only a picture is shown in place. Whatever else a shop had a hand in is a download."""
    is_picture = media_type in ("image/jpeg", "image/png")
    return Response(content, media_type=media_type, headers={} if is_picture else _download(name))


def _download(name: str) -> dict[str, str]:
    safe = re.sub("[^A-Za-z0-9.-]", "_", name)
    return {"Content-Disposition": f'attachment; filename="{safe}"'}
