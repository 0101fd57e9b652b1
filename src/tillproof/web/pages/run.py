"""The page of one stored run, of any kind, and those of its scenarios."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import PurePosixPath
from typing import Any

from fastapi import APIRouter
from sqlalchemy.orm import Session
from starlette.requests import Request
from starlette.responses import Response

from tillproof.core.archive import RunSummary
from tillproof.core.checking import Check
from tillproof.core.errors import UnknownError
from tillproof.core.jobs import RegisteredShop
from tillproof.core.repair import Repair
from tillproof.core.results import Run
from tillproof.core.scanning import Scan, Severity
from tillproof.jobs import board
from tillproof.report.html.bugs import bugs_of, last_output, rows_of
from tillproof.report.html.pictures import Exhibits
from tillproof.report.scan import wording
from tillproof.store import runs
from tillproof.web.pages import addresses, repair, words
from tillproof.web.pages.paging import Paging
from tillproof.web.pages.rendering import Refusal, render
from tillproof.web.pages.shelf import Shelf
from tillproof.web.site import Site

_MOST_BUGS, _SCENARIOS, _FINDINGS = 60, 200, 100
_PICTURES_IN_A_RECEIPT, _MOST_FILES = 2, 40
_STANDINGS = ("fail", "known", "inconclusive", "skipped", "pass")


def add_routes(pages: APIRouter, site: Site, shelf: Shelf) -> None:
    def proof(run_id: str) -> tuple[RunSummary, Run]:
        with site.database.reading() as session:
            summary = runs.summary(session, run_id)
            whole = shelf.whole(session, summary)
        if not isinstance(whole, Run):
            raise UnknownError(f"A {summary.kind} has no scenarios of its own.")
        return summary, whole

    @pages.get("/runs/{run_id}")
    def run(request: Request, run_id: str) -> Response:
        return run_page(site, shelf, request, run_id)

    @pages.get("/runs/{run_id}/scenarios")
    def scenarios(request: Request, run_id: str, only: str = "") -> Response:
        summary, whole = proof(run_id)
        standings = [words.standing(result) for result in whole.results]
        counts, only = Counter(standings), only if only in standings else ""
        chosen = [r for r, its in zip(whole.results, standings, strict=True) if only in ("", its)]
        paging = Paging.of(request, len(chosen), _SCENARIOS)
        with site.database.reading() as session:
            registered = _registered(session, summary)
        return render(
            site,
            request,
            "scenarios.html",
            summary=summary,
            run=whole,
            registered=registered,
            results=paging.cut(chosen),
            paging=paging,
            only=only,
            counts={standing: counts[standing] for standing in _STANDINGS if counts[standing]},
        )

    @pages.get("/runs/{run_id}/scenarios/{scenario:path}")
    def scenario(request: Request, run_id: str, scenario: str, name: str = "") -> Response:
        (summary, whole), name = proof(run_id), name or scenario
        at = next((at for at, r in enumerate(whole.results) if r.scenario == name), None)
        if at is None:
            raise UnknownError(f"Run {run_id!r:.80} has no scenario {name!r:.80}.")
        result = whole.results[at]
        return render(
            site,
            request,
            "scenario.html",
            summary=summary,
            result=result,
            previous=whole.results[max(at - 1, 0) : at],
            following=whole.results[at + 1 : at + 2],
            rows=rows_of(result, result.violations),
            output=last_output(result),
            exhibits=_exhibits(run_id, _MOST_FILES, result.evidence),
        )


def run_page(
    site: Site, shelf: Shelf, request: Request, run_id: str, refusal: Refusal | None = None
) -> Response:
    with site.database.reading() as session:
        summary = runs.summary(session, run_id)
        match whole := shelf.whole(session, summary):
            case Run():
                template, values = "proof.html", _of_proof(summary, whole)
                values["registered"] = _registered(session, summary)
            case Scan():
                template, values = "scan.html", _of_scan(request, whole)
            case Repair():
                template, values = "repair.html", repair.values(session, shelf, whole)
            case Check():
                is_pictured = any(f.name == runs.SCREENSHOT for f in runs.files(session, run_id))
                picture = addresses.file(run_id, runs.SCREENSHOT) if is_pictured else None
                template, values = "check.html", {"check": whole, "picture": picture}
    return render(site, request, template, refusal=refusal, summary=summary, **values)


def _registered(session: Session, run: RunSummary) -> list[RegisteredShop]:
    """A repair's proofs are of a changed copy, which cannot be run again."""
    return [shop for shop in board.shops(session) if shop.shop == run.shop and not run.part_of]


def _of_proof(summary: RunSummary, run: Run) -> dict[str, Any]:
    counted, exhibit = run.digest(), partial(_exhibits, summary.id, _PICTURES_IN_A_RECEIPT)
    return {
        "run": run,
        "digest": counted,
        "bugs": bugs_of(counted, exhibit, room=0, most=_MOST_BUGS),
        "link": partial(addresses.scenario, summary.id),
    }


def _exhibits(run_id: str, most: int, evidence: Sequence[str]) -> Exhibits:
    pictures = [name for name in evidence if name.endswith((".jpg", ".png"))]
    traces = [name for name in evidence if name.endswith(".zip")][:_MOST_FILES]
    return Exhibits(
        [addresses.file(run_id, name) for name in pictures[-most:]],
        max(len(pictures) - most, 0),
        [(PurePosixPath(name).name, addresses.file(run_id, name)) for name in traces],
    )


def _of_scan(request: Request, scan: Scan) -> dict[str, Any]:
    by_severity = {level.value: found for level in Severity if (found := scan.having(level))}
    only = request.query_params.get("only", "")
    chosen = by_severity.get(only) or [each for found in by_severity.values() for each in found]
    paging = Paging.of(request, len(chosen), _FINDINGS)
    return {
        "scan": scan,
        "wording": wording,
        "found": paging.cut(chosen),
        "paging": paging,
        "only": only if only in by_severity else "",
        "counts": {level: len(found) for level, found in by_severity.items()},
        "rules": {entry.id: entry for entry in scan.rules},
    }
