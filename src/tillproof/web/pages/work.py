"""Starts work, and shows it as it goes."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Form
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from tillproof.core.archive import RunSummary
from tillproof.core.errors import TillproofError, UnknownError
from tillproof.core.jobs import Played
from tillproof.core.money import Money
from tillproof.core.results import Run
from tillproof.jobs import board
from tillproof.store import runs
from tillproof.web.pages.home import home_page
from tillproof.web.pages.rendering import Refusal, render
from tillproof.web.pages.run import run_page
from tillproof.web.pages.shelf import Shelf
from tillproof.web.site import Site
from tillproof.web.visitors import visitor_of

Field = Annotated[str, Form()]
_BATCHES = 30


def add_routes(pages: APIRouter, site: Site, shelf: Shelf) -> None:
    def start(
        request: Request, form: str, submit: Callable[[], str], typed: str = "", run: str = ""
    ) -> Response:
        try:
            return RedirectResponse(f"/batches/{submit()}", 303)
        except TillproofError as error:
            refusal = Refusal(form, error, typed)
        if run:
            return run_page(site, shelf, request, run, refusal)
        return home_page(site, request, refusal)

    @pages.post("/demo")
    def demo(request: Request, access_code: Field = "") -> Response:
        return start(request, "demo", lambda: site.actions.demo(visitor_of(request), access_code))

    @pages.post("/proofs")
    def prove(
        request: Request, shop: Field = "", access_code: Field = "", run: Field = ""
    ) -> Response:
        def submit() -> str:
            return site.actions.prove(visitor_of(request), shop, access_code)

        return start(request, "proof", submit, shop, run)

    @pages.post("/scans")
    def scan(request: Request, url: Field = "") -> Response:
        return start(request, "scan", lambda: site.actions.scan(visitor_of(request), url), url)

    @pages.get("/batches")
    def batches(request: Request) -> Response:
        with site.database.reading() as session:
            latest = board.batches(session, _BATCHES)
        return render(site, request, "batches.html", batches=latest, most=_BATCHES)

    @pages.get("/batches/{batch_id}")
    def batch(request: Request, batch_id: str) -> Response:
        stored: dict[str, RunSummary] = {}
        with site.database.reading() as session:
            found = board.batch(session, batch_id)
            for run_id in found.runs:
                with suppress(UnknownError):
                    stored[run_id] = runs.summary(session, run_id)
            # A run also passes when the shop file knows of all its failures.
            passed = (shelf.whole(session, run) for run in stored.values() if run.outcome == "pass")
            spotless = {run.id for run in passed if isinstance(run, Run) and not run.bugs()}
        values = {"batch": found, "stored": stored, "spotless": spotless, "worst": worst}
        return render(site, request, "batch.html", 200, None, **values)

    @pages.post("/batches/{batch_id}/cancel")
    def cancel(request: Request, batch_id: str) -> Response:
        site.actions.cancel(visitor_of(request), batch_id)
        return RedirectResponse(f"/batches/{batch_id}", 303)


def worst(played: Sequence[Played]) -> Money | None:
    """The most that one purchase has lost. A sum would count one bug many times over."""
    sums = [each.at_stake for each in played if each.at_stake and each.at_stake.amount]
    alike = (money for money in sums if money.currency == sums[0].currency)
    return max(alike, key=lambda money: money.amount, default=None)
